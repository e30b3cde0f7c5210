package types

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/combo-flows/combo/faults/source"
)

// Show returns a value as a model or a person reads it: a string bare, and
// anything else as JSON indented by two spaces.
func Show(value any, t *Type) string {
	if text, ok := value.(string); ok {
		return text
	}
	return string(Marshal(value, t, "  "))
}

// Marshal returns a value as JSON with no HTML escaping, on one line when indent
// is empty. Fields come in the order of t, then any others by name. t may be nil.
func Marshal(value any, t *Type, indent string) []byte {
	w := newJSONWriter()
	w.value(value, t)
	if indent == "" {
		return w.Bytes()
	}
	var indented bytes.Buffer
	_ = json.Indent(&indented, w.Bytes(), "", indent) // what the writer wrote is valid
	return indented.Bytes()
}

// jsonWriter writes JSON whose keys are in an order of the caller's choosing.
type jsonWriter struct {
	*bytes.Buffer
	encoder *json.Encoder
}

func newJSONWriter() jsonWriter {
	buffer := new(bytes.Buffer)
	encoder := source.JSONEncoder(buffer, "")
	return jsonWriter{buffer, encoder}
}

func (w jsonWriter) plain(value any) {
	if err := w.encoder.Encode(value); err != nil {
		w.WriteString("null")
		return
	}
	w.Truncate(w.Len() - len("\n"))
}

// key starts the next member of the object being written.
func (w jsonWriter) key(name string) {
	if !bytes.HasSuffix(w.Bytes(), []byte("{")) {
		w.WriteByte(',')
	}
	w.plain(name)
	w.WriteByte(':')
}

func (w jsonWriter) value(value any, t *Type) {
	if t == nil {
		w.plain(value)
		return
	}
	switch value := value.(type) {
	case []any:
		w.WriteByte('[')
		for i, item := range value {
			if i > 0 {
				w.WriteByte(',')
			}
			w.value(item, t.Elem)
		}
		w.WriteByte(']')
	case map[string]any:
		w.object(value, t)
	default:
		w.plain(value)
	}
}

func (w jsonWriter) object(object map[string]any, t *Type) {
	w.WriteByte('{')
	written := 0
	for _, field := range t.Fields {
		if value, ok := object[field.Name]; ok {
			w.key(field.Name)
			w.value(value, field.Type)
			written++
		}
	}
	if written < len(object) {
		for _, name := range slices.Sorted(maps.Keys(object)) {
			if _, typed := t.Field(name); !typed {
				w.key(name)
				w.plain(object[name])
			}
		}
	}
	w.WriteByte('}')
}
