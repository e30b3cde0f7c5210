package types

import (
	"encoding/json"
	"fmt"
	"strings"
)

// ElementStep is the step into a list's elements in a path such as "rows.[].files".
const ElementStep = "[]"

// JSONSchema returns the type as a closed JSON Schema, with fields in written order.
//
// listLimits gives, by dotted path from t ("" is t itself), the most items that
// a list should hold. A limit is described and not enforced, so that a list that
// is too long fails where it is used.
func (t *Type) JSONSchema(listLimits map[string]int) json.RawMessage {
	w := newJSONWriter()
	w.schema(t, nil, listLimits)
	return w.Bytes()
}

func (w jsonWriter) schema(t *Type, path []string, listLimits map[string]int) {
	w.WriteByte('{')
	w.key("type")
	description := t.Description
	switch t.Kind {
	case KindList:
		w.plain("array")
		w.key("items")
		w.schema(t.Elem, append(path, ElementStep), listLimits)
		if limit, ok := listLimits[strings.Join(path, ".")]; ok {
			description = strings.TrimSpace(fmt.Sprintf("%s\nHolds at most %d items.", description, limit))
		}
	case KindObject:
		w.plain("object")
		w.properties(t, path, listLimits)
	case KindEnum:
		w.plain("string")
		w.key("enum")
		w.plain(t.Values)
	case KindText:
		w.plain("string")
	case KindString, KindNumber, KindBoolean:
		w.plain(t.Kind)
	}
	if description != "" {
		w.key("description")
		w.plain(description)
	}
	w.WriteByte('}')
}

func (w jsonWriter) properties(t *Type, path []string, listLimits map[string]int) {
	required := []string{}
	w.key("properties")
	w.WriteByte('{')
	for _, field := range t.Fields {
		w.key(field.Name)
		w.schema(field.Type, append(path, field.Name), listLimits)
		if !field.Optional {
			required = append(required, field.Name)
		}
	}
	w.WriteByte('}')
	w.key("required")
	w.plain(required)
	w.key("additionalProperties")
	w.plain(false)
}
