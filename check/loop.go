package check

import (
	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
)

// loopNode holds the two sides of its carry, each nil when absent.
type loopNode struct{ first, next *syntax.Value }

func (l *loopNode) read(f *file, n *node) {
	f.readLedger(n)
	f.readOwn(n, "carry", func(carry syntax.Pair) {
		values, guessed := findings.Table{What: "a carry", Keys: Language().Carry}.Read(f.Report, carry.Value, n.at("carry"))
		values = append(values, guessed...)
		l.first, l.next = values.Get("first"), values.Get("next")
	})
	f.readBody(n, "do")
}

func (f *file) readLedger(n *node) {
	f.readOwn(n, "ledger", func(ledger syntax.Pair) {
		ref := findings.Ref{
			Role:    findings.Node,
			Name:    ledger.Value.Str(),
			Span:    ledger.Value.StrSpan(f.File),
			Choices: findings.Choices(findings.Node, n.id),
		}
		if ref.Name == n.id {
			ref.Decl = n.decl
		} else if n.id != "" {
			fault := f.Add(faults.KeyType, n.at("ledger"), ref.Span, "a ledger is named after its node, so this must be `%s`", syntax.Clip(n.id))
			fault.Fix = faults.Replace("Change to `"+n.id+"`", ledger.Value.Span, syntax.Scalar(n.id))
		}
		f.Record(ref)
	})
}

func (*loopNode) output(f *file, n *node) *types.Type {
	return types.Object(types.Required("converged", types.Boolean), types.Required("stop", types.LoopStop),
		types.Required("iterations", types.Number), types.Required("last", f.iterationType(n)))
}

// iterationType returns the type of one iteration: each node of the body, as it ended.
func (f *file) iterationType(loop *node) *types.Type {
	var fields []types.Field
	for _, n := range loop.sequences[0].nodes {
		field := types.Field{Name: n.id, IsNode: true, Decl: n.decl}
		if !f.quiet[n.id] {
			field.Type = f.endedType(n)
		}
		fields = append(fields, field)
	}
	return types.Object(fields...)
}

// carryType returns what a carry's sides share, or the type of `first` when
// they share nothing. Inside a draft, a carry that is not settled has the type of its `first`.
func (f *file) carryType(loop *node) *types.Type {
	l, _ := loop.kind.(*loopNode)
	return f.remembered(loop, carryAspect, func() *types.Type {
		first := f.before(loop).typeOfAddress(l.first.Str())
		if first.Partial() || f.draft != nil {
			return first
		}
		var next *types.Type
		f.inDraft(loop, func() { next = f.afterBody(loop).typeOfAddress(l.next.Str()) })
		if next.Partial() {
			return first
		}
		if shared := f.Types.Shared(first, next); shared != nil {
			return shared
		}
		return first
	})
}

func (l *loopNode) resolve(f *file, n *node, body resolved) (flow.Spec, effects) {
	spec := &flow.Loop{Max: n.count("max"), Ledger: n.hasLedger(), Do: body.sequences[0]}
	spec.Until = f.afterBody(n).condition(n.values.Get("loop"), n.at("loop"))
	spec.GiveUp = f.afterBody(n).condition(n.values.Get("give-up"), n.at("give-up"))
	if n.values.Get("carry") != nil {
		spec.Carry = l.resolveCarry(f, n)
	}
	return spec, effects{}
}

func (l *loopNode) resolveCarry(f *file, n *node) *flow.Carry {
	carry := &flow.Carry{First: f.before(n).address(l.first, n.at("carry.first")), Type: f.carryType(n)}
	f.inDraft(n, func() { carry.Next = f.afterBody(n).address(l.next, n.at("carry.next")) })
	first, next := carry.First, carry.Next
	if first != nil && next != nil && !first.Type.Partial() && !next.Type.Partial() && f.Types.Shared(first.Type, next.Type) == nil {
		fault := f.Add(faults.CarryMismatch, n.at("carry"), next.Written.Span,
			"the two sides of the carry share nothing: `%s` is %s", syntax.Clip(next.Text), next.Type.Noun())
		fault.Hint = "a carry holds only what both sides have"
		findings.Relate(fault, first.Written, "this is "+first.Type.Noun())
	}
	return carry
}
