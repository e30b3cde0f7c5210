package types

import "strings"

// String returns the type in the short notation, cut to about a line.
func (t *Type) String() string { return t.Brief(120) }

// Brief returns the type in the short notation. Past about width bytes, what is
// left of each list of fields or values is written "…".
func (t *Type) Brief(width int) string {
	var out strings.Builder
	t.write(&out, width)
	return out.String()
}

func (t *Type) write(out *strings.Builder, width int) {
	switch {
	case t == nil:
		out.WriteString("unknown")
	case t == Question:
		out.WriteString("Question")
	case t == FailureKind && out.Len() > 0:
		out.WriteString("Kind")
	default:
		t.writeShape(out, width)
	}
}

func (t *Type) writeShape(out *strings.Builder, width int) {
	switch t.Kind {
	case KindList:
		if out.Len() > width {
			out.WriteString("[…]")
			return
		}
		out.WriteByte('[')
		t.Elem.write(out, width)
		out.WriteByte(']')
	case KindEnum:
		t.writeNames(out, width, " | ")
	case KindObject:
		out.WriteString("{ ")
		t.writeNames(out, width, ", ")
		out.WriteString(" }")
	case KindText, KindString, KindNumber, KindBoolean:
		out.WriteString(string(t.Kind))
	}
}

func (t *Type) writeNames(out *strings.Builder, width int, separator string) {
	for i := range t.names() {
		if i > 0 {
			out.WriteString(separator)
		}
		if out.Len() > width {
			out.WriteString("…")
			return
		}
		out.WriteString(t.name(i))
		if t.Kind == KindObject {
			if t.Fields[i].Optional {
				out.WriteByte('?')
			}
			out.WriteString(": ")
			t.Fields[i].Type.write(out, width)
		}
	}
}

// Noun returns the type as a message names it: "a number", "the list [string]".
func (t *Type) Noun() string {
	switch t.Kind {
	case KindText:
		return "text"
	case KindEnum, KindList, KindObject:
		return "the " + string(t.Kind) + " " + t.Brief(60)
	case KindString, KindNumber, KindBoolean:
		// The kind is the whole type.
	}
	return "a " + string(t.Kind)
}
