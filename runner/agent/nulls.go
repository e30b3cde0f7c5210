package agent

import (
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// dropOptionalNulls deletes from a value, at any depth, each null field that its schemas declare and
// do not require. It is for a JSON Schema what [types.Type.Accept] does for a flow's type.
func dropOptionalNulls(root keywords, schemas []keywords, value any) {
	switch value := value.(type) {
	case []any:
		schemas = applying(root, schemas, nil)
		for i, item := range value {
			dropOptionalNulls(root, itemSchemas(schemas, i), item)
		}
	case map[string]any:
		schemas = applying(root, schemas, value)
		for name, field := range value {
			declares := func(k keywords) bool { return k.named("properties").has(name) }
			requires := func(k keywords) bool { return k.requires(name) }
			if field == nil && slices.ContainsFunc(schemas, declares) && !slices.ContainsFunc(schemas, requires) {
				delete(value, name)
				continue
			}
			dropOptionalNulls(root, fieldSchemas(schemas, name), field)
		}
	}
}

// applying returns the schemas together with those that they refer to, combine or offer as alternatives.
// For an object, it leaves out the alternatives that are plainly for another: a field may be optional in only one.
func applying(root keywords, schemas []keywords, object map[string]any) []keywords {
	all := slices.Clone(schemas)
	// References may form a ring.
	followed := map[string]bool{}
	for i := 0; i < len(all); i++ {
		schema := all[i]
		if ref, ok := schema["$ref"].(string); ok && !followed[ref] {
			followed[ref] = true
			all = append(all, root.resolve(ref))
		}
		for _, part := range schema.list("allOf") {
			all = append(all, asKeywords(part))
		}
		for _, listed := range slices.Concat(schema.list("anyOf"), schema.list("oneOf")) {
			alternative := asKeywords(listed)
			ref, _ := alternative["$ref"].(string)
			if object == nil || alternative.suits(object) && root.resolve(ref).suits(object) {
				all = append(all, alternative)
			}
		}
	}
	return all
}

// resolve returns the part of the schema that a reference such as "#/$defs/row" points to, or nil.
func (k keywords) resolve(ref string) keywords {
	ref, err := url.PathUnescape(ref)
	steps := strings.Split(ref, "/")
	if err != nil || steps[0] != "#" {
		return nil
	}
	var part any = map[string]any(k)
	for _, step := range steps[1:] {
		list, _ := part.([]any)
		if i, err := strconv.Atoi(step); err == nil && 0 <= i && i < len(list) {
			part = list[i]
			continue
		}
		part = asKeywords(part)[pointerEscapes.Replace(step)]
	}
	return asKeywords(part)
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// suits reports whether an object has the fields that the schema requires, and the values that it fixes.
// Those are what tell one alternative from another.
func (k keywords) suits(object map[string]any) bool {
	for _, required := range k.list("required") {
		name, _ := required.(string)
		if _, given := object[name]; !given {
			return false
		}
	}
	for name, value := range object {
		field := k.named("properties").named(name)
		allowed := field.list("enum")
		if field.has("const") {
			allowed = []any{field["const"]}
		}
		isValue := func(one any) bool { return reflect.DeepEqual(one, value) }
		if value != nil && allowed != nil && !slices.ContainsFunc(allowed, isValue) {
			return false
		}
	}
	return true
}

func itemSchemas(schemas []keywords, i int) []keywords {
	items := make([]keywords, len(schemas))
	for j, schema := range schemas {
		items[j] = schema.named("items")
		if prefix := schema.list("prefixItems"); i < len(prefix) {
			items[j] = asKeywords(prefix[i])
		}
	}
	return items
}

func fieldSchemas(schemas []keywords, name string) []keywords {
	fields := make([]keywords, len(schemas))
	for i, schema := range schemas {
		fields[i] = schema.named("additionalProperties")
		if properties := schema.named("properties"); properties.has(name) {
			fields[i] = properties.named(name)
		}
	}
	return fields
}
