package cond

import (
	"slices"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults/source"
)

// This file types the parts that build a value, which only an expression has.

// noItem is the type of the items of `[]`, until it meets a list that has some.
var noItem = &types.Type{Kind: types.KindEnum}

func (t *typer) refuseEmpty(e *Expr) {
	t.mistyped(e, "nothing says what this empty list is a list of").Hint = "use `[]` beside another list, as in `a.ok ? a.output : []`"
}

// holdsNoItem reports whether a type has a list whose items are still unknown.
func holdsNoItem(t *types.Type, seen map[*types.Type]bool) bool {
	if t == nil || seen[t] {
		return false
	}
	seen[t] = true
	inField := func(field types.Field) bool { return holdsNoItem(field.Type, seen) }
	return t == noItem || holdsNoItem(t.Elem, seen) || slices.ContainsFunc(t.Fields, inField)
}

// operand types a part that is passed on. One with a mistake anywhere in its type has none.
func (t *typer) operand(e *Expr) *types.Type {
	if t.typeOf(e) != nil && e.Type.Partial() {
		t.quiet = true
		return nil
	}
	return e.Type
}

func (t *typer) anyList(e *Expr) *types.Type {
	if len(e.Args) == 0 && t.empty == nil {
		t.empty = e
	}
	elem := noItem
	for _, item := range e.Args {
		if t.operand(item) == nil || elem == nil {
			elem = nil
			continue
		}
		both := t.union(elem, item.Type)
		if both == nil {
			t.mistyped(item, "the items of a list have one type, and this is %s after %s", item.Type.Noun(), elem.Noun())
		}
		elem = both
	}
	if elem == nil {
		return nil
	}
	return types.List(elem)
}

func (t *typer) filter(e *Expr) *types.Type {
	if !t.macro(e) {
		return nil
	}
	return e.Args[0].Type
}

func (t *typer) mapped(e *Expr) *types.Type {
	if !t.walk(e, func(body *Expr) bool { return t.operand(body) != nil }) {
		return nil
	}
	return types.List(e.Args[1].Type)
}

func (t *typer) flatten(lists *Expr) *types.Type {
	list := t.element(lists, "`flatten` takes")
	if list != nil && list.Kind != types.KindList {
		t.unfit(lists, "`flatten` takes a list of lists")
		return nil
	}
	return list
}

func (t *typer) join(list, between *Expr) *types.Type {
	item := t.element(list, "`join` takes")
	separator := t.operand(between)
	switch {
	case item == nil || separator == nil:
	case !item.IsString():
		t.unfit(list, "`join` takes a list of strings")
	case !separator.IsString():
		t.unfit(between, "`join` puts a string between the items")
	default:
		return stringOf(item, separator)
	}
	return nil
}

func (t *typer) toString(of *Expr) *types.Type {
	switch {
	case t.operand(of) == nil:
		return nil
	case of.Type.Kind == types.KindList || of.Type.Kind == types.KindObject:
		t.unfit(of, "`string` takes a number, a boolean or a string")
		return nil
	}
	return stringOf(of.Type)
}

// stringOf returns the type of a string that is made of values of these types. What cannot be tested stays so.
func stringOf(parts ...*types.Type) *types.Type {
	switch {
	case slices.ContainsFunc(parts, func(part *types.Type) bool { return part.Kind == types.KindText }):
		return types.Text
	case slices.ContainsFunc(parts, func(part *types.Type) bool { return part.Free }):
		return types.FreeString
	}
	return types.String
}

func (t *typer) object(e *Expr) *types.Type {
	if len(e.Args) == 0 {
		t.mistyped(e, "an object needs a field")
		return nil
	}
	fields := make([]types.Field, len(e.Args))
	for i, value := range e.Args {
		fields[i] = t.declare(e.Keys[i], t.place(e.keys[i]), t.operand(value))
	}
	if object := types.Object(fields...); !object.Partial() {
		return object
	}
	return nil
}

// declare records the name of a field, at its span in the file.
func (t *typer) declare(name string, span source.Span, of *types.Type) types.Field {
	field := types.Field{Name: name, Type: of, Decl: t.File.At(span)}
	t.Record(findings.Ref{Role: findings.Field, Name: name, Span: span, Decl: field.Decl, Type: of})
	return field
}

func (t *typer) either(e *Expr) *types.Type {
	sound := t.boolean(e.Args[0], "the test of `?`")
	yes := t.operand(e.Args[1])
	no := t.operand(e.Args[2])
	if !sound || yes == nil || no == nil {
		return nil
	}
	both := t.union(yes, no)
	if both == nil {
		fault := t.mistyped(e, "the two sides of `:` must have one type, and are %s and %s", yes.Noun(), no.Noun())
		t.offerOutput(fault, e.Args[2])
		t.offerOutput(fault, e.Args[1])
	}
	return both
}

func (t *typer) sum(e *Expr) *types.Type {
	left := t.operand(e.Args[0])
	right := t.operand(e.Args[1])
	if left == nil || right == nil {
		return nil
	}
	if left.IsString() && right.IsString() {
		return stringOf(left, right)
	}
	if both := t.union(left, right); both != nil && (both.Kind == types.KindNumber || both.Kind == types.KindList) {
		return both
	}
	fault := t.mistyped(e, "`+` takes two strings, two numbers or two lists of one type, not %s and %s", left.Noun(), right.Noun())
	if left.IsString() || right.IsString() {
		fault.Hint = "`string(x)` makes a string of a number or a boolean"
	}
	t.offerOutput(fault, e.Args[1])
	t.offerOutput(fault, e.Args[0])
	return nil
}

// union returns the type that holds the values of both, or nil. Neither may be partial.
func (t *typer) union(a, b *types.Type) *types.Type {
	switch {
	case a == b || b == noItem:
		return a
	case a == noItem:
		return b
	case a.Kind == types.KindEnum && types.Same(a, b):
		return a
	case a.IsString() && b.IsString():
		return stringOf(a, b)
	case a.Kind != b.Kind:
		return nil
	case a.Kind != types.KindList && a.Kind != types.KindObject:
		return a
	}
	if t.unions == nil {
		t.unions = map[[2]*types.Type]*types.Type{}
	}
	pair := [2]*types.Type{a, b}
	if _, known := t.unions[pair]; !known {
		t.unions[pair] = t.unionOfParts(a, b)
	}
	return t.unions[pair]
}

func (t *typer) unionOfParts(a, b *types.Type) *types.Type {
	if a.Kind == types.KindList {
		if elem := t.union(a.Elem, b.Elem); elem != nil {
			return types.List(elem)
		}
		return nil
	}
	if len(a.Fields) != len(b.Fields) {
		return nil
	}
	fields := slices.Clone(a.Fields)
	for i := range fields {
		field := &fields[i]
		other, found := b.Field(field.Name)
		if !found {
			return nil
		}
		field.Optional = field.Optional || other.Optional
		field.Type = t.union(field.Type, other.Type)
		if field.Type == nil {
			return nil
		}
	}
	return types.Object(fields...)
}
