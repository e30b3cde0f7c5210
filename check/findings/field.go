package findings

import (
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// Selection is the step from a value to one of its fields, in an address or a condition.
type Selection struct {
	// Of is the text before the dot, and Type is its type.
	Of   string
	Type *types.Type
	Name string
	Span source.Span
	// At places a fault. Unknown is its code for a field that the object lacks,
	// and NotObject for a field of anything else.
	At                 string
	Unknown, NotObject faults.Code
}

// Select records a field and returns its type, or adds a fault and returns false.
func (r *Report) Select(s Selection) (*types.Type, bool) {
	if s.OfDiff() {
		return r.selectOfDiff(s)
	}
	field, found := s.Type.Field(s.Name)
	of := s.Type
	ref := FieldRef(field)
	ref.Name = s.Name
	ref.Span = s.Span
	ref.Choices = func() []Choice { return fieldChoices(of) }
	r.Record(ref)
	switch {
	case found:
	case of.Kind == types.KindObject:
		fault := r.Add(s.Unknown, s.At, s.Span, "`%s` has no field `%s`", syntax.Clip(s.Of), syntax.Clip(s.Name))
		if output, _ := of.Field("output"); output.Type != nil && hasField(output.Type, s.Name) {
			fault.Hint = "it is under the output: `" + syntax.Clip(s.Of) + ".output." + s.Name + "`"
			fault.Fix = faults.Replace("Read it under `output`", s.Span, "output."+s.Name)
		} else {
			r.Suggest(fault, ref)
		}
	default:
		fault := r.Add(s.NotObject, s.At, s.Span, "`%s` is %s, which has no fields", syntax.Clip(s.Of), of.Noun())
		switch of.Kind {
		case types.KindText:
			fault.Hint = "text is read whole; give the node an `output:` schema to get fields"
		case types.KindList:
			fault.Hint = "read a list's items with `map-from`, or with `all` and `exists` in a condition"
		case types.KindString, types.KindNumber, types.KindBoolean, types.KindEnum, types.KindObject:
			// The message says all that there is to say.
		}
	}
	return field.Type, found
}

// RecordValue records a place that writes one of an enum's values. The enum may be nil.
func (r *Report) RecordValue(enum *types.Type, value string, span source.Span) {
	if enum != nil {
		ref := ValueRef(enum, value)
		ref.Span = span
		r.Record(ref)
	}
}

// ValueRef returns what one of an enum's values means, with no Span yet.
func ValueRef(enum *types.Type, value string) Ref {
	return Ref{Role: EnumValue, Name: value, Decl: enum.Decl, Type: enum}
}

// FieldRef returns what a field's name means, with no Span yet.
func FieldRef(field types.Field) Ref {
	return Ref{Role: fieldRole(field), Name: field.Name, Decl: field.Decl, Type: field.Type, Optional: field.Optional, Doc: fieldDoc(field)}
}

func hasField(t *types.Type, name string) bool {
	_, found := t.Field(name)
	return found
}

func fieldRole(field types.Field) Role {
	if field.IsNode {
		return Node
	}
	return Field
}

func fieldDoc(field types.Field) string {
	if field.Type == nil {
		return ""
	}
	return field.Type.Description
}

func fieldChoices(t *types.Type) []Choice {
	choices := make([]Choice, len(t.Fields))
	for i, field := range t.Fields {
		choices[i] = Choice{
			Role:     fieldRole(field),
			Name:     field.Name,
			Type:     field.Type,
			Doc:      fieldDoc(field),
			Optional: field.Optional,
			Builtin:  field.Decl.File == nil,
		}
	}
	return choices
}
