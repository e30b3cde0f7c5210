package ide

import (
	"strings"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults/styled"
)

// page is Markdown being built, a paragraph at a time.
type page []string

func (p *page) add(markdown string) {
	if markdown != "" {
		*p = append(*p, markdown)
	}
}

// facts adds a list, given as a label and then a value for each item. It leaves out the items with no value.
func (p *page) facts(labelsAndValues ...string) {
	var items []string
	for i := 0; i < len(labelsAndValues); i += 2 {
		if value := labelsAndValues[i+1]; value != "" {
			items = append(items, "- "+labelsAndValues[i]+": "+value)
		}
	}
	p.add(strings.Join(items, "\n"))
}

func (p page) String() string { return strings.Join(p, "\n\n") }

// plain returns Markdown that shows a user's text as it is, on one line.
func plain(text string) string {
	var out strings.Builder
	for _, r := range styled.Escape(styled.OneLine(text)) {
		if strings.ContainsRune("\\`*_[]<>&#!|~", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// ticks returns a run of at least least backticks that text does not hold.
func ticks(text string, least int) string {
	run := strings.Repeat("`", least)
	for strings.Contains(text, run) {
		run += run
	}
	return run
}

// code returns a user's text as a code span, or nothing for no text.
func code(text string) string {
	text = styled.EscapeLine(text)
	if strings.Contains(text, "`") {
		text = " " + text + " "
	} else if text == "" {
		return ""
	}
	return ticks(text, 1) + text + ticks(text, 1)
}

func codes(names []string) string {
	spans := make([]string, len(names))
	for i, name := range names {
		spans[i] = code(name)
	}
	return strings.Join(spans, ", ")
}

// block returns a user's text as a code block.
func block(language, text string) string {
	return ticks(text, 3) + language + "\n" + styled.Escape(text) + "\n" + ticks(text, 3)
}

// docOf returns a name's documentation as Markdown. For some roles a user wrote it.
func docOf(role findings.Role, doc string) string {
	switch role {
	case findings.Agent, findings.Flow, findings.Skill, findings.Field, findings.Node:
		return plain(doc)
	default:
		return doc
	}
}

// declaration writes `name: type` as YAML, with a line for each field of a type that is too wide for one.
func declaration(name string, t *types.Type) string {
	const width, mostLines = 72, 30
	var lines []string
	var write func(indent, name string, t *types.Type)
	write = func(indent, name string, t *types.Type) {
		line := indent + name + ": " + t.Brief(4*width)
		object, dash := t, ""
		if t != nil && t.Kind == types.KindList {
			object, dash = t.Elem, "- "
		}
		if len(line) <= width || object == nil || object.Kind != types.KindObject || len(lines)+len(object.Fields) > mostLines {
			lines = append(lines, line)
			return
		}
		lines = append(lines, indent+name+":")
		for _, field := range object.Fields {
			write(strings.Repeat(" ", len(indent))+"  "+dash, optional(field.Name, field.Optional), field.Type)
			dash = strings.Repeat(" ", len(dash))
		}
	}
	write("", name, t)
	return block("yaml", strings.Join(lines, "\n"))
}

func optional(name string, isOptional bool) string {
	if isOptional {
		return name + "?"
	}
	return name
}
