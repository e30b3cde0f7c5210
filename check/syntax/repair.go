package syntax

import (
	"slices"
	"strings"

	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// Marker is put at an editor's cursor, so that there is a name there even before one is typed.
const Marker = "qCursorq"

// Repair is one guess at what a half-typed line will become.
type Repair struct {
	// Text is the whole file, with the Marker at the offset At.
	Text string
	At   int
	// Opener is what the guess put before the word at the cursor, and the user has yet to type.
	Opener string
}

// Repairs returns guesses at the line of YAML that holds a cursor, the likeliest
// first. Any of them may fail to parse.
func Repairs(file *source.File, cursor int) []Repair {
	l := lineAt(file, cursor)
	if endsClosed(l.before) {
		return nil
	}
	lead, word := l.word()
	if strings.HasSuffix(lead, "/") && !strings.Contains(l.before+l.after, ":") {
		// This may be a key that is a path.
		return append([]Repair{l.with(l.before, closers(l.before)+": x")}, l.valueRepairs()...)
	}
	if strings.Trim(lead, " -") != "" {
		return l.valueRepairs()
	}
	asIs, asKey := l.with(l.before, l.after), l.with(l.before, ": x")
	switch {
	case strings.TrimSpace(l.after) != "" || strings.Contains(lead, "-"):
		return []Repair{asIs, asKey}
	case word == "-":
		return nil
	}
	asItem := l.with(lead+"- "+word, "")
	asItem.Opener = "- "
	return []Repair{asKey, asIs, asItem}
}

// ProseRepair returns the guess at a line of the body, which closes the backticks that the cursor is in.
func ProseRepair(file *source.File, cursor int) Repair {
	l := lineAt(file, cursor)
	if strings.Count(l.before, "`")%2 == 1 {
		return l.with(l.before, "`")
	}
	return l.with(l.before, l.after)
}

// typedLine is a line, split at a cursor.
type typedLine struct {
	file          *source.File
	span          source.Span
	before, after string
}

func lineAt(file *source.File, cursor int) typedLine {
	span := file.Line(file.LineOf(cursor))
	cursor = min(cursor, span.End)
	return typedLine{file, span, file.Text[span.Start:cursor], file.Text[cursor:span.End]}
}

// word splits what is before the cursor at the start of its last word.
func (l typedLine) word() (lead, word string) {
	start := len(l.before)
	for start > 0 && (IsNameByte(l.before[start-1]) || l.before[start-1] == '-') {
		start--
	}
	return l.before[:start], l.before[start:]
}

func (l typedLine) with(before, after string) Repair {
	text := l.file.Text
	return Repair{Text: text[:l.span.Start] + before + Marker + after + text[l.span.End:], At: l.span.Start + len(before)}
}

func (l typedLine) valueRepairs() []Repair {
	// A `!` that starts a condition would be read as a tag. A space keeps every offset.
	l.before = strings.Replace(l.before, ": !", ":  ", 1)
	var repairs []Repair
	if lead, word := l.word(); strings.HasSuffix(lead, "== ") || strings.HasSuffix(lead, "!= ") {
		quote := `"`
		if strings.HasPrefix(closers(lead), quote) {
			quote = "'"
		}
		literal := l.with(lead+quote+word, quote+closers(lead))
		literal.Opener = quote
		repairs = append(repairs, literal)
	}
	asIs, closed := l.with(l.before, l.after), l.with(l.before, closers(l.before))
	rest := strings.TrimSpace(l.after)
	if dangles := strings.TrimRight(rest, "&|=<>!.") != rest; !dangles && closers(l.before+l.after) == "" {
		return slices.Compact(slices.Concat(repairs, []Repair{asIs, closed}, l.asList()))
	}
	return append(repairs, closed, asIs)
}

// asList guesses that a value that is at most one word so far will be a list.
func (l typedLine) asList() []Repair {
	lead, word := l.word()
	if !strings.HasSuffix(lead, ": ") || strings.TrimSpace(l.after) != "" {
		return nil
	}
	list := l.with(lead+"["+word, "]")
	list.Opener = "["
	return []Repair{list}
}

// endsClosed reports whether text ends in a quote or a bracket that closes, which no name can follow.
func endsClosed(text string) bool {
	if text == "" || strings.HasSuffix(text, `\"`) {
		return false
	}
	return len(closers(text)) < len(closers(text[:len(text)-1]))
}

// closers returns what closes the brackets and quotes that text leaves open, in YAML or in a condition.
func closers(text string) string {
	var open []byte
	for i := range len(text) {
		c := text[i]
		switch opener := strings.IndexByte(`([{"'`, c); {
		case len(open) > 0 && open[len(open)-1] == c:
			open = open[:len(open)-1]
		case c == '\'' && i > 0 && IsNameByte(text[i-1]):
		case opener >= 0:
			open = append(open, `)]}"'`[opener])
		}
	}
	slices.Reverse(open)
	return string(open)
}

// Mend returns the text of a file without the cause of the fault that kept it from
// parsing, or false. It blanks a value or a line, or closes the frontmatter, so
// the rest of the file stays where it is.
func Mend(fault faults.Fault) (string, bool) {
	file := fault.File
	line := file.LineOf(fault.Span.Start)
	switch {
	case fault.Code == faults.YAMLSyntax:
		l := splitLine(file, line)
		cause := source.Span{Start: l.value.Start, End: l.content.End}
		if cause.Start == cause.End || fault.Span.Start < cause.Start {
			cause = l.indent.To(l.content)
		}
		return file.Text[:cause.Start] + strings.Repeat(" ", cause.End-cause.Start) + file.Text[cause.End:], true
	case fault.Message == neverClosed:
		return file.Text + "\n---\n", true
	}
	return "", false
}
