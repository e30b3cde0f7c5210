package external

import (
	"bytes"
	"encoding/json"
	"slices"
)

// strictSchema rewrites a closed schema for OpenAI's strict mode, which wants
// every field required. An optional field may be null instead, which an answer
// reads as absent. Fields keep their order, since a model writes them in it.
func strictSchema(schema json.RawMessage, optional bool) (json.RawMessage, error) {
	var keywords map[string]json.RawMessage
	err := json.Unmarshal(schema, &keywords)
	if err == nil && keywords["items"] != nil {
		keywords["items"], err = strictSchema(keywords["items"], false)
	}
	if err == nil && keywords["properties"] != nil {
		err = requireAll(keywords)
	}
	if err != nil {
		return nil, err
	}
	if optional {
		return json.Marshal(map[string][]any{"anyOf": {keywords, map[string]string{"type": "null"}}})
	}
	return json.Marshal(keywords)
}

func requireAll(keywords map[string]json.RawMessage) error {
	var required []string
	_ = json.Unmarshal(keywords["required"], &required) // With no such list, every field is optional.
	fields := json.NewDecoder(bytes.NewReader(keywords["properties"]))
	_, err := fields.Token()
	var names, members [][]byte
	for err == nil && fields.More() {
		var field json.RawMessage
		token, _ := fields.Token() // Decode meets the same error.
		name, _ := token.(string)
		if err = fields.Decode(&field); err == nil {
			field, err = strictSchema(field, !slices.Contains(required, name))
		}
		quoted, _ := json.Marshal(name) // Strings always encode.
		names, members = append(names, quoted), append(members, slices.Concat(quoted, []byte(":"), field))
	}
	keywords["required"] = slices.Concat([]byte("["), bytes.Join(names, []byte(",")), []byte("]"))
	keywords["properties"] = slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
	return err
}
