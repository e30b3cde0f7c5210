package needs

import (
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/runner/sites"
)

// Slot is a kind of value that a run holds.
type Slot int

// The slots. Input belongs to no site.
const (
	Ended    Slot = iota // a node's Ended
	Previous             // a loop's `previous`
	Carry                // a loop's carry
	Ledger               // the open obligations of a loop or of a map's item
	Items                // the list that a map read
	Input                // the run's input
)

type variable struct {
	slot Slot
	site *sites.Site
}

// Analysis holds the need of every value of a flow.
type Analysis struct {
	// Hopeful is set when only the ways to success are wanted.
	Hopeful bool
	needs   map[variable]*Need
	done    map[demand]bool
	// ledgerReads holds the blocks whose ledger each node decides by.
	ledgerReads map[*sites.Site][]*sites.Site
	// Doubts says, by node, why trying the values that the needs call for may not be enough.
	Doubts map[*sites.Site]string
}

// probe is one way in which one decision looks at a value. With nothing set, it only needs the value to be there.
type probe struct {
	by              *sites.Site
	value, length   *domain
	witness, anyMix bool
	// limit is the `max` of a map that reads the list.
	limit int
}

type demand struct {
	variable
	path string
	*probe
}

// Of analyses a flow.
func Of(tree *sites.Tree, hopeful bool) *Analysis {
	a := &Analysis{Hopeful: hopeful, needs: map[variable]*Need{}, done: map[demand]bool{}, ledgerReads: map[*sites.Site][]*sites.Site{}, Doubts: map[*sites.Site]string{}}
	for _, site := range tree.All {
		a.decisionsOf(tree, site)
	}
	return a
}

// Need returns the need of a slot of a site.
func (a *Analysis) Need(slot Slot, site *sites.Site) *Need { return a.needs[variable{slot, site}] }

// decisionsOf follows each read of a node that can change how the run goes.
func (a *Analysis) decisionsOf(tree *sites.Tree, site *sites.Site) {
	start, end := reader{site, site.Index, false}, reader{site, site.End, true}
	switch spec := site.Spec.(type) {
	case *flow.Agent:
		p := &probe{by: site}
		if spec.Verdict != "" {
			p.value = &domain{ordered: true} // Who raises an obligation matters, so every agent is tried.
		}
		a.address(start, spec.From, nil, p)
	case *flow.Choice:
		for _, c := range spec.Cases {
			a.condition(start, c.When)
		}
	case *flow.Map:
		p := &probe{by: site, witness: true, limit: spec.Max, anyMix: slices.ContainsFunc(tree.All[site.Index:site.End], func(s *sites.Site) bool { return writesLedgerOutside(s, site) })}
		a.demand(variable{Items, site}, nil, p, site.End)
	case *flow.Loop:
		a.condition(end, spec.Until)
		a.condition(end, spec.GiveUp)
		if spec.Carry != nil {
			a.demand(variable{Carry, site}, nil, &probe{by: site}, 0)
		}
	case *flow.Commit:
		a.address(start, spec.Message, nil, &probe{by: site, value: &domain{message: true}})
	case *flow.Ask:
		a.address(start, spec.From, nil, &probe{by: site})
	case *flow.Call:
		a.address(start, spec.Input, nil, &probe{by: site})
	}
}

// reader is a place from which names are read: the start of a node, or the end of a loop's iteration.
type reader struct {
	site  *sites.Site
	index int
	// inside is set when the node's own body is in scope.
	inside bool
}

// until returns how long a value that is held directly under owner must last for the reader.
func (r reader) until(owner *sites.Site) int {
	if block := r.repeater(owner); block != nil {
		return block.End
	}
	return r.index
}

// rereads reports whether the reader can meet one value of a name more than once.
func (r reader) rereads(name string) bool {
	if named := r.site.Named(name); named != nil && len(named.Under) == 0 {
		return r.repeater(named.Parent) != nil
	}
	return r.repeater(nil) != nil
}

// repeater returns the outermost block between owner and the reader that comes round again, or nil.
func (r reader) repeater(owner *sites.Site) (outermost *sites.Site) {
	block := r.site
	if !r.inside {
		block = block.Parent
	}
	for ; block != nil && block != owner; block = block.Parent {
		if kind := block.Kind(); kind == flow.KindLoop || kind == flow.KindMap {
			outermost = block
		}
	}
	return outermost
}

func (a *Analysis) address(r reader, address *flow.Address, rest []string, p *probe) {
	if address != nil {
		a.name(r, r.site, address.Name, slices.Concat(address.Fields, rest), p)
	}
}

// name follows a name, as it is known at site, to the variable that holds its value.
func (a *Analysis) name(r reader, site *sites.Site, name string, path []string, p *probe) {
	switch named := site.Named(name); {
	case name == "input":
		a.input(r, site.Call(), path, p)
	case name == "item":
		for site = site.Parent; site.Kind() != flow.KindMap; {
			site = site.Parent
		}
		a.demand(variable{Items, site}, slices.Concat([]string{types.ElementStep}, path), p, site.End)
	case named == nil:
		if p.looks() {
			a.doubt(p, "it reads `diff`, which is always empty here")
		}
	case !named.Holds(site):
		a.demand(variable{Ended, named}, path, p, r.until(named.Parent))
	case len(path) > 0:
		slot := map[string]Slot{"previous": Previous, "carry": Carry, "ledger": Ledger}[path[0]]
		if slot == Ledger {
			a.ledgerReads[site] = append(a.ledgerReads[site], named)
		}
		a.demand(variable{slot, named}, path[1:], p, r.until(named))
	}
}

// input follows the input of a flow to what its caller gave. call is nil for the run's own.
func (a *Analysis) input(r reader, call *sites.Site, path []string, p *probe) {
	if call == nil {
		a.demand(variable{Input, nil}, path, p, r.until(nil))
		return
	}
	spec := call.Spec.(*flow.Call)
	if spec.Flow.Input.Kind == types.KindString && !spec.Input.Type.IsString() {
		if p.looks() {
			a.doubt(p, "it compares the JSON text of a value")
		}
		return
	}
	a.name(r, call, spec.Input.Name, slices.Concat(spec.Input.Fields, path), p)
}

func (p *probe) looks() bool { return p.value != nil || p.length != nil }

func (a *Analysis) doubt(p *probe, why string) { a.Doubts[p.by] = why }

// demand notes that a probe looks at a path in a variable, and so at wherever that comes from.
func (a *Analysis) demand(v variable, path []string, p *probe, until int) {
	if a.needs[v] == nil {
		a.needs[v] = &Need{}
	}
	n := a.needs[v].at(path, until)
	key := demand{v, strings.Join(path, "."), p}
	if a.done[key] {
		return
	}
	a.done[key] = true
	if p.value != nil {
		n.value = join(n.value, p.value)
	}
	if p.length != nil {
		n.length = join(n.length, p.length)
	}
	if p.witness {
		n.witnesses, n.anyMix = n.witnesses+1, n.anyMix || p.anyMix
	}
	if p.limit > 0 {
		n.limits, n.atLimit = append(n.limits, p.limit), !a.Hopeful
	}
	a.source(v, path, p)
}

// Learn adds the scalars of a given value to what the others are compared with.
func (n *Need) Learn(value any) {
	if n == nil {
		return
	}
	switch v := value.(type) {
	case map[string]any:
		for _, f := range n.fields {
			f.Learn(v[f.name])
		}
	case []any:
		n.length.learn(float64(len(v)))
		for _, element := range v {
			n.Elem().Learn(element)
		}
	default:
		n.value.learn(value)
	}
}

// learn adds a value that cannot be chosen, if others are compared with it. d may be nil.
func (d *domain) learn(value any) {
	if d != nil && d.root().related {
		d.root().literals = append(d.root().literals, value)
	}
}
