package check

import (
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/types"
)

type requireNode struct{}

func (requireNode) read(*file, *node) {}

func (requireNode) output(*file, *node) *types.Type { return types.Boolean }

func (requireNode) resolve(f *file, n *node, _ resolved) (flow.Spec, effects) {
	holds := f.before(n).condition(n.values.Get("require"), n.at("require"))
	return &flow.Require{Holds: holds, Message: n.str("message"), Reads: f.reads(n)}, effects{}
}
