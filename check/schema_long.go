package check

import (
	"slices"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
)

// longKey introduces the long notation, a subset of JSON Schema that stops at its first problem.
const longKey = "json-schema"

// keywords gives each keyword the one type that it belongs to, or none for any.
var schemaKeywords = [...]struct{ name, owner string }{
	{"type", ""}, {"description", ""}, {"properties", "object"}, {"required", "object"}, {"items", "array"}, {"enum", "string"},
}

var longTypes = []string{"string", "number", "boolean", "array", "object"}

func (r schemaReader) wrapped(v *syntax.Value, at string, depth int) *types.Type {
	for _, pair := range v.Pairs {
		if pair.Key.Text != longKey {
			r.invalid(at, pair.Key.Span, "`%s` stands alone in its mapping, so `%s` cannot be beside it", longKey, syntax.Clip(pair.Key.Text))
			return nil
		}
	}
	before := len(r.Faults)
	t := r.long(v.Pairs[0], schemaPlace(at, longKey), depth)
	if len(r.Faults) > before {
		r.offerTidying(r.Faults[before], v.Pairs[0].Value)
	}
	return t
}

func (r schemaReader) long(entry syntax.Pair, at string, depth int) *types.Type {
	v := entry.Value
	if v.Kind != syntax.Map {
		r.invalid(at, spanOf(entry), "a JSON Schema is a mapping such as `{ type: string }`, not %s", v.Noun())
		return nil
	}
	if !r.knownKeywords(v, at) || !r.validType(entry, at) || !r.keywordsOfType(v, at) {
		return nil
	}
	description, described := v.Pair("description")
	if described && description.Value.Kind != syntax.String {
		r.invalid(schemaPlace(at, "description"), spanOf(description), "`description` takes a string, not %s", description.Value.Noun())
		return nil
	}
	t := r.longType(entry, at, depth)
	if t != nil && described {
		return t.Described(description.Value.Str())
	}
	return t
}

func (r schemaReader) knownKeywords(v *syntax.Value, at string) bool {
	var names []string
	for _, keyword := range schemaKeywords {
		names = append(names, keyword.name)
	}
	for _, pair := range v.Pairs {
		ref := findings.Ref{
			Role:    findings.Key,
			Name:    pair.Key.Text,
			Span:    pair.Key.StrSpan(r.File),
			Choices: findings.Choices(findings.Key, names...),
		}
		r.Record(ref)
		if slices.Contains(names, ref.Name) {
			continue
		}
		fault := r.invalid(at, pair.Key.Span, "`%s` is not among the JSON Schema keywords that a flow may use", syntax.Clip(ref.Name))
		if isConstraint(ref.Name) {
			r.offerRemoval(fault, v, pair)
		} else {
			r.Suggest(fault, ref)
		}
		return false
	}
	return true
}

func (r schemaReader) validType(entry syntax.Pair, at string) bool {
	pair, found := entry.Value.Pair("type")
	if !found {
		fault := r.invalid(schemaPlace(at, "type"), entry.Key.Span, "a JSON Schema needs `type`")
		fault.Hint = "write " + findings.Alternatives(longTypes, "`")
		for _, keyword := range schemaKeywords {
			if added := "type: " + keyword.owner; keyword.owner != "" && entry.Value.Get(keyword.name) != nil {
				fault.Fix = &faults.Fix{Title: "Add `" + added + "`", Edits: []faults.Edit{syntax.AddPair(r.File, entry.Value, added)}}
			}
		}
		return false
	}
	ref := findings.Ref{
		Role:    findings.TypeName,
		Name:    pair.Value.Text,
		Span:    spanOf(pair),
		Choices: findings.Choices(findings.TypeName, longTypes...),
	}
	r.Record(ref)
	if !slices.Contains(longTypes, pair.Value.Str()) {
		r.Suggest(r.invalid(schemaPlace(at, "type"), ref.Span, "%s is not a type that a flow may use", pair.Value.Noun()), ref)
		return false
	}
	return true
}

func (r schemaReader) keywordsOfType(v *syntax.Value, at string) bool {
	for _, keyword := range schemaKeywords {
		if pair, found := v.Pair(keyword.name); found && keyword.owner != "" && keyword.owner != v.Get("type").Str() {
			r.invalid(at, pair.Key.Span, "`%s` goes with `type: %s`", keyword.name, keyword.owner)
			return false
		}
	}
	return true
}

func (r schemaReader) longType(entry syntax.Pair, at string, depth int) *types.Type {
	v := entry.Value
	name := v.Get("type").Str()
	if enum, found := v.Pair("enum"); found {
		return r.longEnum(enum, schemaPlace(at, "enum"))
	}
	if t := namedType(name); t != nil || r.tooDeep(v, depth) {
		return t
	}
	if name == "object" {
		return r.longObject(v, at, depth)
	}
	items, found := v.Pair("items")
	if !found {
		r.invalid(at, v.Get("type").Span, "an array needs `items`, the schema of what it holds")
		return nil
	}
	if elem := r.long(items, schemaPlace(at, "items"), depth+1); elem != nil {
		return types.List(elem)
	}
	return nil
}

func (r schemaReader) longEnum(enum syntax.Pair, at string) *types.Type {
	if len(enum.Value.Items) < 2 {
		r.invalid(at, spanOf(enum), "`enum` takes a list of two or more strings")
		return nil
	}
	values := make([]string, len(enum.Value.Items))
	for i, item := range enum.Value.Items {
		values[i] = item.Str()
	}
	t := r.enumOf(values, enum.Value.Span, at)
	for _, item := range enum.Value.Items {
		r.RecordValue(t, item.Str(), item.StrSpan(r.File))
	}
	return t
}

func (r schemaReader) longObject(v *syntax.Value, at string, depth int) *types.Type {
	properties, found := v.Pair("properties")
	if !found || len(properties.Value.Pairs) == 0 {
		if !found {
			properties, _ = v.Pair("type")
		}
		r.invalid(schemaPlace(at, "properties"), spanOf(properties), "an object needs `properties`, a mapping of one field or more")
		return nil
	}
	required, ok := r.required(v, properties.Value, schemaPlace(at, "required"))
	if !ok {
		return nil
	}
	var fields []types.Field
	for _, pair := range properties.Value.Pairs {
		name, fieldAt := pair.Key.Text, schemaPlace(at, "properties."+pair.Key.Text)
		if !syntax.IsName(name) {
			r.badFieldName(fieldAt, pair.Key, name)
			return nil
		}
		field := r.declare(types.Field{Name: name, Optional: required[name] == nil}, pair.Key, r.long(pair, fieldAt, depth+1))
		if field.Type == nil {
			return nil
		}
		if mention := required[name]; mention != nil {
			r.Record(findings.Ref{Role: findings.Field, Name: name, Span: mention.StrSpan(r.File), Decl: field.Decl, Type: field.Type})
		}
		fields = append(fields, field)
	}
	return types.Object(fields...)
}

// required returns where `required` names each property, which is nil for an optional one.
func (r schemaReader) required(v, properties *syntax.Value, at string) (map[string]*syntax.Value, bool) {
	mentions := make(map[string]*syntax.Value, len(properties.Pairs))
	for _, pair := range properties.Pairs {
		mentions[pair.Key.Text] = nil
	}
	required, found := v.Pair("required")
	if !found {
		return mentions, true
	}
	if required.Value.Kind != syntax.List {
		r.invalid(at, spanOf(required), "`required` takes a list of properties, not %s", required.Value.Noun())
		return nil, false
	}
	for _, item := range required.Value.Items {
		if _, isProperty := mentions[item.Str()]; !isProperty || item.Kind != syntax.String {
			r.invalid(at, item.Span, "`required` holds %s, which is not one of the properties", item.Noun())
			return nil, false
		}
		mentions[item.Str()] = item
	}
	return mentions, true
}
