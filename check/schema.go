package check

import (
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// readSchema returns the type that an entry's value writes, or nil after adding its
// faults under the place at.
func readSchema(r *findings.Report, entry syntax.Pair, at string) *types.Type {
	rd := schemaReader{Report: r, reported: map[string]bool{}}
	if t := rd.short(entry, at+".", 0); !t.Partial() {
		return t
	}
	return nil
}

type schemaReader struct {
	*findings.Report
	// reported holds the places that have their one fault.
	reported map[string]bool
}

// invalid adds a fault. The root's place ends in a dot, which joins any step to it.
func (r schemaReader) invalid(at string, span source.Span, format string, args ...any) *faults.Fault {
	defer r.Mute(r.reported[at])()
	r.reported[at] = true
	return r.Add(faults.SchemaInvalid, strings.TrimSuffix(at, "."), span, format, args...)
}

func schemaPlace(at, name string) string { return strings.TrimSuffix(at, ".") + "." + name }

// spanOf returns an entry's value, or its key when nothing follows it.
func spanOf(entry syntax.Pair) source.Span {
	if entry.Value.Span.Start == entry.Value.Span.End {
		return entry.Key.Span
	}
	return entry.Value.Span
}

// tooDeep reports whether a list or an object inside depth others is past the limit.
func (r schemaReader) tooDeep(v *syntax.Value, depth int) bool {
	if depth >= syntax.MaxNesting {
		r.Exceed(v.Span, "a schema is nested more than %d deep", syntax.MaxNesting)
	}
	return r.Limit != nil
}

const notation = "write `string`, `number`, `boolean`, `Question`, `a | b`, `[T]` or `{ field: T }`"

func (r schemaReader) short(entry syntax.Pair, at string, depth int) *types.Type {
	switch v := entry.Value; {
	case v.Kind == syntax.String && strings.Contains(v.Text, "|"):
		return r.enum(v, at)
	case v.Kind == syntax.String:
		return r.named(v, at)
	case v.Kind == syntax.Map && v.Get(longKey) != nil:
		return r.wrapped(v, at, depth)
	case isBareJSONSchema(v):
		r.unwrapped(v, at)
	case v.Kind == syntax.List && len(v.Items) != 1:
		r.invalid(at, v.Span, "a list holds exactly one schema, that of its items").Hint = "for one of a few values, write `a | b`"
	case v.Kind != syntax.List && len(v.Pairs) == 0:
		r.invalid(at, spanOf(entry), "%s is not a schema", v.Noun()).Hint = notation
	case r.tooDeep(v, depth):
	case v.Kind == syntax.List:
		return types.List(r.short(syntax.Pair{Key: v, Value: v.Items[0]}, at+types.ElementStep, depth+1))
	default:
		return r.object(v, at, depth)
	}
	return nil
}

func namedType(name string) *types.Type {
	switch name {
	case "string":
		return types.String
	case "number":
		return types.Number
	case "boolean":
		return types.Boolean
	case "Question":
		return types.Question
	}
	return nil
}

func (r schemaReader) named(v *syntax.Value, at string) *types.Type {
	name := v.Str()
	t := namedType(name)
	if t != nil && !r.Recording {
		return t
	}
	ref := findings.Ref{
		Role: findings.TypeName, Name: name, Span: v.StrSpan(r.File), Type: t,
		Choices: findings.Choices(findings.TypeName, "string", "number", "boolean", "Question"),
	}
	r.Record(ref)
	if t == nil {
		fault := r.invalid(at, v.Span, "`%s` is not a type", syntax.Clip(name))
		if meant := otherSpelling(name); meant != "" {
			fault.Hint = "write `" + meant + "`"
			fault.Fix = faults.ChangeTo(v.Span, meant)
		} else {
			fault.Hint = notation
			r.Suggest(fault, ref)
		}
	}
	return t
}

// otherSpelling returns our spelling of a type that other languages name differently.
func otherSpelling(name string) string {
	if elem, ok := strings.CutSuffix(name, "[]"); ok && namedType(elem) != nil {
		return "[" + elem + "]"
	}
	switch strings.ToLower(name) {
	case "text", "str":
		return "string"
	case "integer", "int", "float", "double":
		return "number"
	case "bool":
		return "boolean"
	}
	return ""
}

func (r schemaReader) enum(v *syntax.Value, at string) *types.Type {
	values := strings.Split(v.Text, "|")
	for i := range values {
		values[i] = strings.TrimSpace(values[i])
	}
	if !slices.ContainsFunc(values, func(value string) bool { return namedType(value) == nil }) {
		r.invalid(at, v.Span, "there are no unions of types: `a | b` lists the values of an enum").Hint =
			"use one type, or an object with optional fields"
		return nil
	}
	t := r.enumOf(values, v.Span, at)
	if t != nil && r.Recording {
		offsets, from := v.Offsets(r.File), 0
		for _, value := range values {
			from += strings.Index(v.Text[from:], value)
			r.RecordValue(t, value, offsets.Span(from, from+len(value)))
			from += len(value)
		}
	}
	return t
}

func (r schemaReader) enumOf(values []string, span source.Span, at string) *types.Type {
	seen := make(map[string]bool, len(values))
	for _, value := range values {
		switch {
		case value == "":
			r.invalid(at, span, "each value of an enum is a string that is not blank")
			return nil
		case seen[value]:
			r.invalid(at, span, "the enum has the value %q twice", syntax.Clip(value))
			return nil
		}
		seen[value] = true
	}
	return types.Enum(r.File.At(span), values...)
}

func (r schemaReader) object(v *syntax.Value, at string, depth int) *types.Type {
	fields := make([]types.Field, 0, len(v.Pairs))
	seen := make(map[string]bool, len(v.Pairs))
	for _, pair := range v.Pairs {
		name, optional := strings.CutSuffix(pair.Key.Text, "?")
		field := types.Field{Name: name, Optional: optional}
		switch {
		case !syntax.IsName(name):
			r.badFieldName(schemaPlace(at, name), pair.Key, name)
		case seen[name]:
			r.invalid(schemaPlace(at, name), pair.Key.Span, "the field `%s` is given twice, as required and as optional", syntax.Clip(name))
		default:
			field = r.declare(field, pair.Key, r.short(pair, schemaPlace(at, name), depth+1))
		}
		seen[name] = true
		fields = append(fields, field)
	}
	return types.Object(fields...)
}

func (r schemaReader) badFieldName(at string, key *syntax.Value, name string) {
	r.invalid(at, key.Span, "`%s` cannot name a field", syntax.Clip(name)).Hint = "use " + syntax.NameRule
}

func (r schemaReader) declare(field types.Field, key *syntax.Value, t *types.Type) types.Field {
	field.Type = t
	field.Decl = r.File.At(key.Offsets(r.File).Span(0, len(field.Name)))
	r.Record(findings.Ref{Role: findings.Field, Name: field.Name, Span: field.Decl.Span, Decl: field.Decl, Type: t, Optional: field.Optional})
	return field
}
