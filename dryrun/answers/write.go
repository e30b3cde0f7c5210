package answers

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
)

// MarshalJSON returns the set as a mapping, with its keys in order.
func (s *Set) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, e := range s.Entries {
		if i > 0 {
			out = append(out, ',')
		}
		data, t := e.data()
		out = fmt.Appendf(out, "%s:%s", types.Marshal(e.Key, nil, ""), types.Marshal(data, t, ""))
	}
	return append(out, '}'), nil
}

func (e *Entry) data() (any, *types.Type) {
	if !e.List {
		return e.Answers[0].Data, TypeOf(e.Site)
	}
	list := make([]any, len(e.Answers))
	for i, answer := range e.Answers {
		list[i] = answer.Data
	}
	return list, types.List(TypeOf(e.Site))
}

// YAML returns the set as whole lines of YAML, each starting with indent.
func (s *Set) YAML(indent string) string {
	const widest = 80
	if len(s.Entries) == 0 {
		return indent + "{}\n"
	}
	var out strings.Builder
	for _, e := range s.Entries {
		out.WriteString(indent + Key(e.Key) + ":")
		if line := Inline(e.data()); !e.List || len(line) <= widest {
			out.WriteString(" " + line + "\n")
			continue
		}
		out.WriteByte('\n')
		for _, answer := range e.Answers {
			out.WriteString(indent + "  - " + Inline(answer.Data, TypeOf(e.Site)) + "\n")
		}
	}
	return out.String()
}

// Key returns a node path or a visit path as a YAML key.
func Key(path string) string {
	if strings.Contains(path, "/") && !strings.ContainsAny(path, "#[") {
		return path
	}
	return syntax.Scalar(path)
}

// Inline returns a value as one line of YAML, with fields in the order of t, which may be nil.
func Inline(value any, t *types.Type) string {
	if t == nil {
		t = &types.Type{}
	}
	var parts []string
	switch v := value.(type) {
	case string:
		return syntax.Scalar(v)
	case []any:
		for _, item := range v {
			parts = append(parts, Inline(item, t.Elem))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, name := range fieldOrder(v, t) {
			field, _ := t.Field(name)
			parts = append(parts, " "+syntax.Scalar(name)+": "+Inline(v[name], field.Type))
		}
		if parts != nil {
			return "{" + strings.Join(parts, ",") + " }"
		}
	}
	return string(types.Marshal(value, nil, ""))
}

func fieldOrder(object map[string]any, t *types.Type) []string {
	var names []string
	for _, field := range t.Fields {
		if _, present := object[field.Name]; present {
			names = append(names, field.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if _, known := t.Field(name); !known {
			names = append(names, name)
		}
	}
	return names
}
