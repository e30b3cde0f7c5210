package agent

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// A strict schema is one that every backend can hold a model to, OpenAI's strict mode being the narrowest:
// each object is closed and requires all of its properties, and each array has `items`.

// StrictSchema returns the answer's schema with each object closed and all of its fields required.
// An optional field may be null instead, which [Answer.Accept] reads as absent.
func (a *Answer) StrictSchema() json.RawMessage { return rewriteSchemas(a.Schema, makeStrict) }

func makeStrict(schema *members) {
	// Strict mode has no `oneOf`. An answer that fits two alternatives is still refused when it is judged.
	if i := schema.index("oneOf"); i >= 0 && schema.get("anyOf") == nil {
		(*schema)[i].name = "anyOf"
	}
	if schema.get("properties") == nil {
		return
	}
	var required []string
	_ = json.Unmarshal(schema.get("required"), &required) // With no such list, every field is optional.
	fields := readMembers(schema.get("properties"))
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.name
		if !slices.Contains(required, field.name) {
			fields[i].value = fmt.Appendf(nil, `{"anyOf":[%s,{"type":"null"}]}`, field.value)
		}
	}
	schema.set("properties", fields.encode())
	schema.set("required", encodeStrings(names))
	schema.set("additionalProperties", json.RawMessage("false"))
}

// SubmitStrict is [SubmitSchema] for a schema that must be strict as it is written.
func SubmitStrict(schema json.RawMessage) (*Answer, error) {
	var root any
	if err := json.Unmarshal(schema, &root); err != nil {
		return nil, err
	}
	if err := checkStrict(asKeywords(root), "schema"); err != nil {
		return nil, fmt.Errorf("the schema is not strict: %w", err)
	}
	return SubmitSchema(schema)
}

func checkStrict(schema keywords, path string) error {
	if !schema.saysType() {
		return fmt.Errorf("%s must be a JSON Schema with a `type`", path)
	}
	if schema.allows("array") && !schema.has("items") {
		return fmt.Errorf("%s needs `items`", path)
	}
	if schema.allows("object") || schema.has("properties") {
		if err := checkClosed(schema, path); err != nil {
			return err
		}
	}
	inner := innerSchemas(schema)
	for _, name := range slices.Sorted(maps.Keys(inner)) {
		if err := checkStrict(inner[name], path+"."+name); err != nil {
			return err
		}
	}
	return nil
}

func checkClosed(object keywords, path string) error {
	if object["additionalProperties"] != false {
		return fmt.Errorf("%s needs `additionalProperties: false`", path)
	}
	if object["patternProperties"] != nil {
		return fmt.Errorf("%s cannot have `patternProperties`", path)
	}
	properties := object.named("properties")
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if !object.requires(name) {
			return fmt.Errorf("%s.required lacks %q; an optional value has a type such as [\"string\", \"null\"]", path, name)
		}
	}
	for _, required := range object.list("required") {
		if name := fmt.Sprint(required); !properties.has(name) {
			return fmt.Errorf("%s.required has %q, which is none of its properties", path, name)
		}
	}
	return nil
}

// innerSchemas returns the schemas of a value's parts and alternatives, by their paths.
func innerSchemas(schema keywords) map[string]keywords {
	inner := map[string]keywords{}
	if schema.has("items") && schema["items"] != false {
		inner["items"] = schema.named("items")
	}
	for _, keyword := range mapsOfSchemas {
		for name, one := range schema.named(keyword) {
			inner[keyword+"."+name] = asKeywords(one)
		}
	}
	for _, keyword := range listsOfSchemas {
		for i, one := range schema.list(keyword) {
			inner[fmt.Sprintf("%s[%d]", keyword, i)] = asKeywords(one)
		}
	}
	return inner
}
