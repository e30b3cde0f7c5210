package cond

import (
	"slices"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// side is one side of a comparison: a part, or the items of a part that is a list.
type side struct {
	*Expr
	typ *types.Type
	// literals are the string literals that it is made of, or nil when it is anything else.
	literals []*Expr
}

func isStringLiteral(e *Expr) bool { return e.Op == Literal && e.Type == types.String }

func whole(e *Expr) side {
	if isStringLiteral(e) {
		return side{e, e.Type, []*Expr{e}}
	}
	return side{e, e.Type, nil}
}

func items(list *Expr, elem *types.Type) side {
	if list.Op == List && !slices.ContainsFunc(list.Args, func(e *Expr) bool { return !isStringLiteral(e) }) {
		return side{list, elem, list.Args}
	}
	return side{list, elem, nil}
}

func (t *typer) comparison(e *Expr) bool {
	before := len(t.Faults)
	sound := t.sidesCompare(e)
	if !sound {
		t.explainBareWords(e, t.Faults[before:])
	}
	return sound
}

func (t *typer) sidesCompare(e *Expr) bool {
	t.value(e.Args[0])
	left, right := whole(e.Args[0]), side{}
	if e.Op == In {
		right = items(e.Args[1], t.element(e.Args[1], "`in` looks in"))
	} else {
		t.value(e.Args[1])
		right = whole(e.Args[1])
	}
	switch {
	case left.typ == nil || right.typ == nil:
		return false
	case e.Op == Equal || e.Op == NotEqual || e.Op == In:
		return t.equatable(e, left, right)
	case left.typ.Kind != right.typ.Kind || left.typ.Kind != types.KindNumber && left.typ.Kind != types.KindString:
		t.mistyped(e, "`%s` orders two numbers or two strings, not %s and %s", e.Op, left.typ.Noun(), right.typ.Noun())
		return false
	default:
		return t.matchable(left, right) && t.matchable(right, left)
	}
}

func (t *typer) list(e *Expr) *types.Type {
	if t.isExpression {
		return t.anyList(e)
	}
	if len(e.Args) == 0 {
		t.mistyped(e, "an empty list has no type").Hint = "test for an empty list with `size(x) == 0`"
		return nil
	}
	sound := true
	for _, item := range e.Args {
		sound = t.value(item) != nil && sound
	}
	for _, item := range e.Args[1:] {
		sound = sound && t.equatable(e, whole(e.Args[0]), whole(item))
	}
	if !sound {
		return nil
	}
	return types.List(e.Args[0].Type)
}

// equatable reports whether two sides can ever be equal. It adds one fault at most.
func (t *typer) equatable(e *Expr, a, b side) bool {
	unequal := func(s side) bool {
		return s.typ.Kind == types.KindList || s.typ.Kind == types.KindObject || s.typ.Kind == types.KindText
	}
	switch {
	case unequal(a) || unequal(b):
		t.mistyped(e, "%s cannot be compared with %s", a.typ.Noun(), b.typ.Noun()).Hint =
			"only strings, numbers, booleans and enums compare"
	case a.typ.Kind != b.typ.Kind && (!a.typ.IsString() || !b.typ.IsString()):
		t.mistyped(e, "%s is never equal to %s", a.typ.Noun(), b.typ.Noun())
	case a.typ.Kind == types.KindEnum && b.typ.Kind == types.KindEnum && !t.Types.Overlap(a.typ, b.typ):
		t.mistyped(e, "%s and %s have no value in common", a.typ.Noun(), b.typ.Noun())
	default:
		return t.matchable(a, b) && t.matchable(b, a)
	}
	return false
}

// matchable reports whether a value can be expected to match the literals on the other side.
func (t *typer) matchable(value, other side) bool {
	if other.literals != nil && value.typ.Free {
		t.Add(faults.ConditionFreeString, t.at, t.place(other.whole),
			"%s is whatever a model offered or a person typed, so it cannot be tested against fixed words", quoted(value.Expr)).Hint =
			"test `answered` or `custom`, or give the card literal `options`"
		return false
	}
	if value.typ.Kind != types.KindEnum {
		return true
	}
	sound := true
	for _, literal := range other.literals {
		name, _ := literal.Value.(string)
		ref := findings.Ref{
			Role: findings.EnumValue, Name: name, Type: value.typ, Choices: findings.Choices(findings.EnumValue, value.typ.Values...),
			Span: t.place(source.Span{Start: literal.whole.Start + 1, End: literal.whole.End - 1}),
		}
		if value.typ.Has(name) {
			ref.Decl = value.typ.Decl
		} else if sound {
			sound = false
			fault := t.Add(faults.ConditionEnumValue, t.at, t.place(literal.whole),
				"%q is not a value of %s", syntax.Clip(name), syntax.Clip(value.Text))
			findings.Relate(fault, value.typ.Decl, "its values")
			t.Suggest(fault, ref)
		}
		t.Record(ref)
	}
	return sound
}
