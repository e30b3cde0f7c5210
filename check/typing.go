package check

import (
	"slices"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/types"
)

// typing remembers the types worked out so far. They are worked out on demand,
// because `previous` lets a node read one that comes after it, and each only
// once, so that nesting does not multiply the work.
//
// The file has a settled typing. A loop's `carry.next` is typed in a draft, in
// which the carry still has the type of `first`, and which is then thrown away.
type typing struct {
	// loop is the loop that a draft is for.
	loop  *node
	known map[aspectOf]*types.Type
	// pending holds the maps whose item, and the values whose output, is being worked out, outermost first.
	pending []*node
}

// aspect is one of the types that a node has.
type aspect int

const (
	outputAspect aspect = iota
	endedAspect
	blockAspect
	itemAspect
	carryAspect
)

type aspectOf struct {
	node   *node
	aspect aspect
}

func (f *file) typing() *typing {
	if f.draft != nil {
		return f.draft
	}
	return &f.settled
}

func (f *file) remembered(n *node, a aspect, compute func() *types.Type) *types.Type {
	key, current := aspectOf{n, a}, f.typing()
	if t, known := current.known[key]; known {
		return t
	}
	if t, known := f.settled.known[key]; known && f.draft != nil && !n.within(f.draft.loop) {
		return t
	}
	t := compute()
	if current.known == nil {
		current.known = map[aspectOf]*types.Type{}
	}
	current.known[key] = t
	return t
}

// inDraft runs work while the carry of loop has the type of its `first`.
func (f *file) inDraft(loop *node, work func()) {
	f.draft = &typing{loop: loop}
	work()
	f.draft = nil
}

// outputOf returns the type of a node's output. n is nil for an empty sequence.
func (f *file) outputOf(n *node) *types.Type {
	if n == nil || n.kind == nil {
		return nil
	}
	return f.remembered(n, outputAspect, func() *types.Type { return n.kind.output(f, n) })
}

func (f *file) endedType(n *node) *types.Type {
	return f.remembered(n, endedAspect, func() *types.Type { return types.Ended(f.outputOf(n)) })
}

// blockType returns what the nodes inside a block read under its id, or nil if it lends nothing.
func (f *file) blockType(block *node) *types.Type {
	if !block.lends() {
		return nil
	}
	return f.remembered(block, blockAspect, func() *types.Type {
		var fields []types.Field
		if block.is(flow.KindLoop) {
			fields = append(fields, types.Optional("previous", f.iterationType(block)))
		}
		if block.values.Get("carry") != nil {
			fields = append(fields, types.Required("carry", f.carryType(block)))
		}
		if block.hasLedger() {
			fields = append(fields, types.Required("ledger", types.Ledger))
		}
		return types.Object(fields...)
	})
}

// itemType returns the type of a map's items. It is nil when the list is
// mistaken, as when its type depends on the map's own.
func (f *file) itemType(m *node) *types.Type {
	from := m.values.Get("map-from")
	if from == nil && m.values.Get("map") != nil {
		return types.String
	}
	current := f.typing()
	if i := slices.Index(current.pending, m); i >= 0 {
		for _, member := range current.pending[i:] {
			if spec, ok := member.kind.(*mapNode); ok && f.draft == nil {
				spec.circular = true
			}
		}
		return nil
	}
	return f.remembered(m, itemAspect, func() *types.Type {
		current.pending = append(current.pending, m)
		list := f.before(m).typeOfAddress(from.Str())
		current.pending = current.pending[:len(current.pending)-1]
		if spec, _ := m.kind.(*mapNode); list == nil || spec.circular {
			return nil
		}
		return list.Elem
	})
}

// typeOfAddress returns the type at an address, or nil for any mistake. It reports
// nothing, and works out no more than the address leads to.
func (s scope) typeOfAddress(text string) *types.Type {
	b, fields, found := s.follow(text)
	if !found {
		return nil
	}
	var t *types.Type
	switch {
	case b.root == flow.RootDiff && slices.Equal(fields, []string{findings.OwnField}):
		return types.Text
	case b.root != flow.RootBlock:
		t = s.f.typeOfBinding(b)
	case len(fields) == 0 || fields[0] == "previous":
		t = s.f.blockType(b.node)
	case fields[0] == "carry" && b.node.values.Get("carry") != nil:
		t, fields = s.f.carryType(b.node), fields[1:]
	case fields[0] == "ledger" && b.node.hasLedger():
		t, fields = types.Ledger, fields[1:]
	}
	for _, name := range fields {
		if t == nil {
			break
		}
		field, _ := t.Field(name)
		t = field.Type
	}
	return t
}

// follow returns the innermost node that an address passes through, and the fields left after it.
func (s scope) follow(text string) (b binding, fields []string, found bool) {
	name, fields := splitAddress(text)
	b, found = s.lookup(name)
	if !found || s.f.quiet[name] {
		return b, nil, false
	}
	if b.root == flow.RootNode && len(fields) == 0 {
		return b, []string{"output"}, true
	}
	for b.root == flow.RootNode || b.root == flow.RootBlock {
		inner, rest := s.f.inside(b, fields)
		if inner == nil {
			return b, fields, !s.f.quiet[b.node.id]
		}
		b, fields = binding{flow.RootNode, inner}, rest
	}
	return b, fields, true
}

// inside returns the node of a block that some fields lead to, and the fields after that.
func (f *file) inside(b binding, fields []string) (*node, []string) {
	bodyNode := func(id string) *node {
		if n := f.byID[id]; n != nil && n.parent() == b.node && b.node.is(flow.KindLoop) {
			return n
		}
		return nil
	}
	branches, isParallel := b.node.kind.(*parallelNode)
	switch {
	case b.root == flow.RootBlock && len(fields) > 1 && fields[0] == "previous":
		return bodyNode(fields[1]), fields[2:]
	case b.root == flow.RootBlock || len(fields) < 3 || fields[0] != "output":
	case isParallel && fields[2] == "output":
		if branch := branches.byName[fields[1]]; branch != nil {
			return branch.last(), fields[2:]
		}
	case fields[1] == "last":
		return bodyNode(fields[2]), fields[3:]
	}
	return nil, nil
}
