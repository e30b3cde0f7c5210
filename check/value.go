package check

import (
	"slices"

	"github.com/combo-flows/combo/check/cond"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
)

type valueNode struct {
	// circular is set when its type depends on itself, as it can through a loop's `previous`.
	circular bool
}

func (*valueNode) read(*file, *node) {}

func (v *valueNode) output(f *file, n *node) *types.Type {
	written, current := n.values.Get("value"), f.typing()
	if written == nil {
		return nil
	}
	if slices.Contains(current.pending, n) {
		v.circular = v.circular || f.draft == nil
		return nil
	}
	defer f.Mute(true)()
	current.pending = append(current.pending, n)
	t := cond.TypeOfExpression(f.File, written, f.before(n), f.before(n).typeOfAddress)
	current.pending = current.pending[:len(current.pending)-1]
	if v.circular {
		return nil
	}
	return t
}

func (v *valueNode) resolve(f *file, n *node, _ resolved) (flow.Spec, effects) {
	written := n.values.Get("value")
	if v.circular {
		fault := f.Add(faults.ConditionType, n.at("value"), written.Span, "the type of `%s` depends on its own value", syntax.Clip(n.id))
		fault.Hint = "give the loop a `carry` whose `next` is this node, and read that"
	}
	defer f.Mute(v.circular)()
	expression := f.before(n).expression(written, n.at("value"))
	return &flow.Value{Expression: expression, Diffs: f.diffsOf(expression)}, effects{}
}

// expression checks the expression in a YAML value. It returns nil when there is none, or when it is mistaken or quiet.
func (s scope) expression(v *syntax.Value, at string) *cond.Expression {
	if v == nil {
		return nil
	}
	s.f.noteExpressions(v)
	expression := cond.CheckExpression(s.f.Report, v, s, at)
	if expression == nil {
		s.f.unresolved++
	}
	return expression
}

// noteExpressions keeps the strings in v, which an editor treats as it does conditions.
func (f *file) noteExpressions(v *syntax.Value) {
	if v.Kind == syntax.String {
		f.conditions = append(f.conditions, v)
	}
	for _, pair := range v.Pairs {
		f.noteExpressions(pair.Value)
	}
}

// diffsOf returns an address for each read of the tree's changes in an expression, which may be nil.
func (f *file) diffsOf(expression *cond.Expression) (addresses []*flow.Address) {
	if expression == nil {
		return nil
	}
	for _, diff := range expression.Diffs {
		name, fields := splitAddress(diff.Address)
		addresses = append(addresses, &flow.Address{
			Text: diff.Address, Root: flow.RootDiff, Name: name, Fields: fields, Type: types.Text, Written: f.File.At(diff.Span),
		})
	}
	return addresses
}
