package answers

import (
	"fmt"
	"maps"
	"reflect"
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
func (s *Set) YAML(indent string) string { return writer{}.set(s, indent) }

// Brief is YAML for a person to read: it writes a run of like items once, as `31 × item`.
func (s *Set) Brief(indent string) string { return writer{brief: true}.set(s, indent) }

type writer struct{ brief bool }

func (w writer) set(s *Set, indent string) string {
	const widest = 80
	if len(s.Entries) == 0 {
		return indent + "{}\n"
	}
	var out strings.Builder
	for _, e := range s.Entries {
		out.WriteString(indent + Key(e.Key) + ":")
		data, t := e.data()
		items, _ := data.([]any)
		if line := w.inline(data, t); !e.List || len(line) <= widest {
			out.WriteString(" " + line + "\n")
			continue
		}
		out.WriteByte('\n')
		for _, item := range w.items(items, t.Elem) {
			out.WriteString(indent + "  - " + item + "\n")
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
func Inline(value any, t *types.Type) string { return writer{}.inline(value, t) }

// Brief is Inline for a person to read, as [Set.Brief] is.
func Brief(value any, t *types.Type) string { return writer{brief: true}.inline(value, t) }

func (w writer) inline(value any, t *types.Type) string {
	if t == nil {
		t = &types.Type{}
	}
	var parts []string
	switch v := value.(type) {
	case string:
		return syntax.Scalar(v)
	case []any:
		return "[" + strings.Join(w.items(v, t.Elem), ", ") + "]"
	case map[string]any:
		for _, name := range fieldOrder(v, t) {
			field, _ := t.Field(name)
			parts = append(parts, " "+syntax.Scalar(name)+": "+w.inline(v[name], field.Type))
		}
		if parts != nil {
			return "{" + strings.Join(parts, ",") + " }"
		}
	}
	return string(types.Marshal(value, nil, ""))
}

func (w writer) items(list []any, elem *types.Type) (parts []string) {
	const mostRepeated = 3
	for len(list) > 0 {
		text, count := w.inline(list[0], elem), 1
		for w.brief && count < len(list) && reflect.DeepEqual(list[count], list[0]) {
			count++
		}
		if count > mostRepeated {
			parts = append(parts, fmt.Sprintf("%d × %s", count, text))
		} else {
			parts = append(parts, slices.Repeat([]string{text}, count)...)
		}
		list = list[count:]
	}
	return parts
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
