package check

import (
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/types"
)

// shown is what a subagent has been given. An address maps to true when it was given whole, and to false when only a part was.
type shown map[string]bool

func (s shown) add(address string) {
	s[address] = true
	for i := range len(address) {
		if address[i] == '.' && !s[address[:i]] {
			s[address[:i]] = false
		}
	}
}

// touches reports whether anything given holds an address or is part of it.
func (s shown) touches(address string) bool {
	for i := range len(address) {
		if address[i] == '.' && s[address[:i]] {
			return true
		}
	}
	_, found := s[address]
	return found
}

// read adds an address that a node reads. An item or a carry is also known by the address that it came from.
func (s shown) read(f *file, reader *node, address *flow.Address) {
	s.add(address.Text)
	b, _ := f.before(reader).lookup(address.Name)
	_, inCarry := under("carry", address.Fields)
	isItem, isCarry := b.root == flow.RootItem, b.root == flow.RootBlock && inCarry
	if !isItem && !isCarry {
		return
	}
	for _, origin := range b.node.checked.Addresses() {
		if isItem && origin.Key == "map-from" || isCarry && origin.Key == "carry.first" {
			s.read(f, b.node, origin.Address)
		}
	}
}

// shownTo returns what the turn of an agent node has before it: one set for each subagent that may take the turn.
// It must be called once for each such node, in file order.
func (w *warner) shownTo(n *node, spec *flow.Agent) []shown {
	sets := []shown{{}}
	if spec.Memory != "" {
		sets = w.memoriesOf(spec)
	}
	for _, s := range sets {
		for _, address := range spec.Reads {
			s.read(w.f, n, address)
		}
		if spec.Verdict != "" {
			// A verdict's turn lists the open obligations.
			s.add(spec.Verdict + ".ledger")
		}
		// A subagent that remembers has its own answer in its later turns.
		s.add(n.id)
	}
	return sets
}

func (w *warner) memoriesOf(spec *flow.Agent) []shown {
	var scope *node
	if spec.Memory != flow.FlowScope {
		scope = w.f.byID[spec.Memory]
	}
	var sets []shown
	for _, agent := range spec.Agents {
		key := memoryKey{agent.Name, scope}
		if w.remembered[key] == nil {
			w.remembered[key] = shown{}
		}
		sets = append(sets, w.remembered[key])
	}
	return sets
}

// namesOwnField reports whether an address starts with a field or an enum's value of what a node reads or gives.
// The prompt then probably means that one.
func namesOwnField(n *node, spec *flow.Agent, address string) bool {
	name, _, _ := strings.Cut(address, ".")
	// A type's unfolded size can be exponential.
	budget := 200
	var has func(t *types.Type) bool
	has = func(t *types.Type) bool {
		budget--
		if t == nil {
			return false
		}
		if t.Kind == types.KindEnum {
			return t.Has(name)
		}
		_, found := t.Field(name)
		for i := 0; !found && i < len(t.Fields) && budget > 0; i++ {
			found = has(t.Fields[i].Type)
		}
		return found || t.Elem != nil && has(t.Elem)
	}
	reads := spec.Reads[:min(len(spec.Reads), budget)]
	return has(n.checked.Type) || slices.ContainsFunc(reads, func(read *flow.Address) bool { return has(read.Type) })
}
