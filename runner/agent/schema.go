package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
)

// A JSON Schema is held in two ways. As [keywords] it is decoded, which suits reading it. As [members] it
// keeps its order, which suits rewriting it, since a model writes an object's fields in the order of its schema.

var (
	// listsOfSchemas and mapsOfSchemas are the keywords under which, beside `items`, a schema holds others.
	listsOfSchemas = []string{"anyOf", "oneOf", "allOf", "prefixItems"}
	mapsOfSchemas  = []string{"properties", "$defs", "definitions"}
)

// keywords is a decoded schema. It is nil for `true` and `false`, which say nothing about a value's parts.
type keywords map[string]any

func decodeSchema(schema json.RawMessage) (keywords, error) {
	var root keywords
	if json.Unmarshal(schema, &root) != nil || root == nil {
		return nil, errors.New("the schema is not a JSON object")
	}
	return root, nil
}

func asKeywords(schema any) keywords {
	k, _ := schema.(map[string]any)
	return k
}

func (k keywords) has(keyword string) bool {
	_, ok := k[keyword]
	return ok
}

// list returns a keyword's value if it is a list, and named if it is an object.
func (k keywords) list(keyword string) []any {
	list, _ := k[keyword].([]any)
	return list
}

func (k keywords) named(keyword string) keywords { return asKeywords(k[keyword]) }

// saysType reports whether the schema says, itself or through others, what kind of value it takes.
func (k keywords) saysType() bool {
	return slices.ContainsFunc([]string{"type", "enum", "const", "$ref", "anyOf", "oneOf", "allOf"}, k.has)
}

// allows reports whether `type` names the kind.
func (k keywords) allows(kind string) bool {
	return k["type"] == kind || slices.Contains(k.list("type"), any(kind))
}

func (k keywords) requires(field string) bool { return slices.Contains(k.list("required"), any(field)) }

// members is a JSON object in the order in which it was written.
type members []member

type member struct {
	name  string
	value json.RawMessage
}

// readMembers returns nil for anything but an object with members.
func readMembers(object json.RawMessage) members {
	decoder := json.NewDecoder(bytes.NewReader(object))
	opening, _ := decoder.Token()
	if opening != json.Delim('{') {
		return nil
	}
	var all members
	for decoder.More() {
		token, _ := decoder.Token() // Decode meets the same error.
		name, _ := token.(string)
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			return nil
		}
		all.set(name, value)
	}
	return all
}

func (m members) index(name string) int {
	return slices.IndexFunc(m, func(one member) bool { return one.name == name })
}

// get returns nil when there is no such member.
func (m members) get(name string) json.RawMessage {
	if i := m.index(name); i >= 0 {
		return m[i].value
	}
	return nil
}

func (m *members) set(name string, value json.RawMessage) {
	if i := m.index(name); i >= 0 {
		(*m)[i].value = value
		return
	}
	*m = append(*m, member{name, value})
}

func (m *members) remove(name string) {
	*m = slices.DeleteFunc(*m, func(one member) bool { return one.name == name })
}

func (m members) encode() json.RawMessage {
	parts := make([][]byte, len(m))
	for i, one := range m {
		parts[i] = slices.Concat(encodeStrings(one.name), []byte(":"), one.value)
	}
	return slices.Concat([]byte("{"), bytes.Join(parts, []byte(",")), []byte("}"))
}

func encodeStrings[T string | []string](value T) json.RawMessage {
	encoded, _ := json.Marshal(value) // Strings always encode.
	return encoded
}

// rewriteSchemas returns a schema after change has been applied to each one inside it, and then to itself.
func rewriteSchemas(schema json.RawMessage, change func(*members)) json.RawMessage {
	all := readMembers(schema)
	if all == nil {
		return schema
	}
	for i, keyword := range all {
		switch {
		case keyword.name == "items":
			all[i].value = rewriteSchemas(keyword.value, change)
		case slices.Contains(mapsOfSchemas, keyword.name):
			named := readMembers(keyword.value)
			for j := range named {
				named[j].value = rewriteSchemas(named[j].value, change)
			}
			all[i].value = named.encode()
		case slices.Contains(listsOfSchemas, keyword.name):
			var listed []json.RawMessage
			_ = json.Unmarshal(keyword.value, &listed) // The schema has compiled, so this is a list.
			for j := range listed {
				listed[j] = rewriteSchemas(listed[j], change)
			}
			all[i].value, _ = json.Marshal(listed) // Each item is JSON.
		}
	}
	change(&all)
	return all.encode()
}
