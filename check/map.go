package check

import (
	"cmp"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
)

type mapNode struct {
	// circular is set when the type of its list depends on its own.
	circular bool
}

func (*mapNode) read(f *file, n *node) {
	f.readLedger(n)
	f.readBody(n, "do")
}

func (*mapNode) output(f *file, n *node) *types.Type {
	return types.List(f.branchType(n, n.sequences[0], types.Required("item", f.itemType(n))))
}

func (m *mapNode) resolve(f *file, n *node, body resolved) (flow.Spec, effects) {
	spec := &flow.Map{
		Fork: n.fork(), Max: cmp.Or(n.count("max"), len(n.items("map"))), Concurrency: max(n.count("concurrency"), 1),
		Ledger: n.hasLedger(), Do: body.sequences[0],
	}
	for _, item := range n.items("map") {
		spec.Items = append(spec.Items, item.Str())
	}
	if from := n.values.Get("map-from"); m.circular {
		fault := f.Add(faults.InvalidAddress, n.at("map-from"), from.Span,
			"the type of `%s` depends on this map's own items", syntax.Clip(from.Str()))
		fault.Hint = "give the loop a `carry`, and walk that"
	}
	restore := f.Mute(m.circular)
	spec.From = f.typedAddress(n, "map-from", "a list", func(t *types.Type) bool { return t.Kind == types.KindList })
	restore()
	if spec.Concurrency == 1 {
		return spec, effects{}
	}
	if spec.LandEach {
		f.refuseLandEach(n)
	}
	return spec, f.requireCopies(n, "concurrency", "items", body.effects)
}
