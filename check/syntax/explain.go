package syntax

import (
	"fmt"
	"strings"

	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// explain turns yaml.v3's error on a line of the file into a fault that names the likely cause.
func explain(file *source.File, part source.Span, line int, err error) *faults.Fault {
	problem := problemOf(err)
	l := splitLine(file, min(line, file.LineOf(max(part.End-1, part.Start))))
	if strings.Contains(problem, "exceeded max depth") {
		return tooDeep(file.At(l.content))
	}
	causes := []func(string) *faults.Fault{l.tabs, l.foreign, l.tag, l.oddSpace, l.unclosed, l.quoteOpenedAbove, l.needsQuotes, l.noColon}
	for _, cause := range causes {
		if fault := cause(problem); fault != nil {
			return fault
		}
	}
	if strings.Contains(problem, "did not find expected") || strings.Contains(problem, "not allowed in this context") {
		return l.fault(l.content, "this line does not fit the lines above it", "line it up with the other keys or items of its block")
	}
	return l.fault(l.content, "this is not valid YAML: "+problem, "")
}

// badLine is a line that YAML refused, split as `indent - key: value # comment`.
type badLine struct {
	file                   *source.File
	indent, content, value source.Span
}

func splitLine(file *source.File, line int) badLine {
	span := file.Line(line)
	text := strings.TrimRight(file.Text[span.Start:span.End], " \t")
	end := span.Start + len(text)
	rest := strings.TrimLeft(text, " \t")
	l := badLine{file: file, content: source.Span{Start: end - len(rest), End: end}}
	l.indent = source.Span{Start: span.Start, End: l.content.Start}
	for strings.HasPrefix(rest, "- ") {
		rest = strings.TrimLeft(rest[1:], " ")
	}
	if key, value, found := strings.Cut(rest, ": "); found && !strings.ContainsAny(key, "{[\"'") {
		rest = strings.TrimLeft(value, " ")
	}
	l.value = valueToLineEnd(file, end-len(rest))
	return l
}

// valueToLineEnd returns the text from start to the end of its line or to a comment outside quotes.
func valueToLineEnd(file *source.File, start int) source.Span {
	text := file.Text[start:file.Line(file.LineOf(start)).End]
	quoted := false
	for i := range len(text) {
		quoted = quoted != (text[i] == '"')
		if !quoted && strings.HasPrefix(text[i:], " #") {
			text = text[:i]
			break
		}
	}
	return source.Span{Start: start, End: start + len(strings.TrimRight(text, " \t"))}
}

func (l badLine) text(span source.Span) string { return l.file.At(span).Text() }

func (l badLine) fault(span source.Span, message, hint string) *faults.Fault {
	return &faults.Fault{Code: faults.YAMLSyntax, Location: l.file.At(span), Message: message, Hint: hint}
}

func (l badLine) tabs(problem string) *faults.Fault {
	if !strings.Contains(l.text(l.indent), "\t") || strings.Contains(problem, "escape") {
		return nil
	}
	return l.fault(l.indent, "this line is indented with a tab, which YAML does not allow", "indent with spaces")
}

// foreign finds what is often pasted in with YAML or JSON. A `//` reads as text, so the line after it is the one refused.
func (l badLine) foreign(string) *faults.Fault {
	if strings.HasPrefix(l.text(l.content), "```") {
		return l.fault(l.content, "this is a Markdown code fence, not YAML", "remove it, and the one that closes it")
	}
	for _, at := range []badLine{splitLine(l.file, max(l.file.LineOf(l.content.Start)-1, 1)), l} {
		if strings.HasPrefix(at.text(at.content), "//") {
			return at.fault(at.content, "YAML and JSON have no `//` comments", "start a comment with `#`")
		}
	}
	return nil
}

func (l badLine) oddSpace(string) *faults.Fault {
	const noBreakSpace = "\u00a0"
	key, _, _ := strings.Cut(l.text(l.content), ": ")
	i := strings.Index(key, noBreakSpace)
	if i < 0 {
		return nil
	}
	span := source.Span{Start: l.content.Start + i, End: l.content.Start + i + len(noBreakSpace)}
	return l.fault(span, "this is a no-break space, which YAML does not take for a space", "type a plain space")
}

func (l badLine) tag(string) *faults.Fault {
	if strings.HasPrefix(l.text(l.value), "!") {
		return tagFault(l.file, l.value.Start)
	}
	if i := strings.Index(l.text(l.value), ": !"); i >= 0 && strings.HasPrefix(l.text(l.value), "{") {
		return tagFault(l.file, l.value.Start+i+len(": "))
	}
	return nil
}

func tagFault(file *source.File, start int) *faults.Fault {
	l := badLine{file: file, value: valueToLineEnd(file, start)}
	before := file.Text[file.Line(file.LineOf(start)).Start:start]
	if strings.ContainsAny(before, "{[") {
		l.value.End = start + len(strings.TrimRight(inlineValue(l.text(l.value)), " "))
	}
	return l.quoteValue("YAML reads a `!` at the start of a value as a tag, and drops it")
}

// inlineValue cuts text at the comma or bracket that ends it inside an inline collection.
func inlineValue(text string) string {
	depth := 0
	for i, r := range text {
		switch {
		case r == '(' || r == '[':
			depth++
		case depth == 0 && (r == ',' || r == ']' || r == '}'):
			return text[:i]
		case r == ')' || r == ']':
			depth--
		}
	}
	return text
}

func (l badLine) unclosed(problem string) *faults.Fault {
	value := l.text(l.value)
	switch {
	case strings.Contains(problem, "unexpected end of stream") || strings.Contains(problem, "unexpected document indicator"):
		return l.fault(l.value, "a quote is opened and never closed", "")
	case strings.Count(value, "[") > strings.Count(value, "]") && strings.HasPrefix(value, "["):
		return l.fault(l.value, "this list is never closed", "add the `]`")
	case strings.Count(value, "{") > strings.Count(value, "}") && strings.HasPrefix(value, "{"):
		return l.fault(l.value, "this mapping is never closed", "add the `}`")
	case strings.HasPrefix(value, "{") && (strings.Contains(value, ":[") || strings.Contains(value, ":{")):
		fault := l.fault(l.value, "a key's colon needs a space after it", "")
		fault.Fix = faults.Replace("Add the spaces", l.value, strings.NewReplacer(":[", ": [", ":{", ": {").Replace(value))
		return fault
	case strings.Contains(problem, "expected ',' or"):
		return l.fault(l.value, "a comma or a closing bracket is missing here, or just above",
			"inside [ ] and { }, quote a value that holds a bracket, a comma or `: `")
	}
	return nil
}

// quoteOpenedAbove finds a quote on an earlier line that a quote on this one closed by mistake.
func (l badLine) quoteOpenedAbove(string) *faults.Fault {
	for _, quote := range []string{`"`, "'"} {
		before := strings.LastIndex(l.file.Text[:l.content.Start], quote)
		if before < 0 || !strings.Contains(l.text(l.content), quote) {
			continue
		}
		if above := splitLine(l.file, l.file.LineOf(before)); above.value.Start == before {
			return above.fault(above.value, "a quote is opened and not closed on its line", "")
		}
	}
	return nil
}

func (l badLine) needsQuotes(problem string) *faults.Fault {
	value := l.text(l.value)
	switch {
	case value == "" || l.value == l.content || value[0] == '{':
		return nil
	case strings.Contains(problem, "unknown escape"):
		return l.fault(l.value, "inside double quotes, YAML reads a backslash as an escape", "use single quotes, or write `\\\\`")
	case strings.ContainsAny(value[:1], "@`%*&") && strings.Contains(value, " "), strings.ContainsAny(value[:1], "@`%"):
		return l.quoteValue(fmt.Sprintf("an unquoted value cannot start with %s", value[:1]))
	case strings.ContainsAny(value[:1], `"'[`):
		if _, _, err := decode("key: "+value, -1); err != nil {
			return l.quoteValue(fmt.Sprintf("a value that starts with %s ends where that is closed, and this one goes on", value[:1]))
		}
	case strings.Contains(value, ": ") || strings.HasSuffix(value, ":") && strings.Contains(l.text(l.content), ": "):
		return l.quoteValue("an unquoted value cannot hold `: `, which starts a mapping")
	}
	return nil
}

func (l badLine) noColon(problem string) *faults.Fault {
	if !strings.Contains(problem, "expected ':'") {
		return nil
	}
	return l.fault(l.content, "this line is neither `key: value` nor a `- ` item", "a key needs a colon and then a space")
}

func (l badLine) quoteValue(message string) *faults.Fault {
	fault := l.fault(l.value, message, "quote the whole value")
	fault.Fix = faults.Replace("Quote the value", l.value, Quote(l.text(l.value)))
	return fault
}
