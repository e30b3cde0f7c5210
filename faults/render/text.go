// Package render writes faults for their readers: excerpts for a terminal,
// SARIF for code scanning, and annotations for GitHub Actions.
package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/faults/styled"
)

// Text draws each fault over the source that it concerns, with a blank line after each.
func Text(list []faults.Fault) []styled.Line {
	var lines []styled.Line
	for _, fault := range list {
		lines = append(append(lines, draw(fault)...), nil)
	}
	return lines
}

// Brief returns a fault on one line: where it is, its code and its message.
func Brief(fault faults.Fault) styled.Line {
	var line styled.Line
	if fault.File != nil {
		line = line.Add(styled.Faint, Place(fault.Location)+": ")
	}
	return line.Add(styleOf(fault.Code), string(fault.Code)).Add(styled.Plain, ": "+sentence(fault))
}

func styleOf(code faults.Code) styled.Style {
	if code.IsWarning() {
		return styled.Warning
	}
	return styled.Bad
}

// sentence is the message and its hint, for a reader who gets no excerpt.
func sentence(fault faults.Fault) string {
	if fault.Hint == "" {
		return fault.Message
	}
	return fault.Message + "; " + fault.Hint
}

// mark is some text to underline, and what to say about it.
type mark struct {
	source.Location
	label   string
	primary bool
}

func draw(fault faults.Fault) []styled.Line {
	marks := []mark{{fault.Location, fault.Hint, true}}
	if fault.Hint == "" && fault.Fix != nil {
		marks[0].label = fault.Fix.Title
	}
	for _, related := range fault.Related {
		marks = append(marks, mark{related.Location, related.Message, false})
	}
	e := excerpt{gutter: gutterOf(marks), style: styleOf(fault.Code)}
	e.lines = append(e.lines, styled.New(e.style, fault.Code.Severity()+"["+string(fault.Code)+"]").Add(styled.Strong, ": "+fault.Message))
	for len(marks) > 0 {
		file := marks[0].File
		elsewhere := func(m mark) bool { return m.File != file }
		e.file(slices.DeleteFunc(slices.Clone(marks), elsewhere))
		marks = slices.DeleteFunc(marks, func(m mark) bool { return !elsewhere(m) })
	}
	return e.lines
}

func gutterOf(marks []mark) int {
	last := 10
	for _, m := range marks {
		if m.File != nil {
			last = max(last, m.File.LineOf(m.Span.End))
		}
	}
	return len(strconv.Itoa(last))
}

// Place returns where a location starts, as "file:line:column".
func Place(l source.Location) string {
	at := l.File.Position(l.Span.Start)
	return fmt.Sprintf("%s:%d:%d", faults.PathOf(l.File), at.Line, at.Column)
}

// excerpt is the drawing of one fault.
type excerpt struct {
	lines []styled.Line
	// gutter is the width of the line numbers.
	gutter int
	// style is that of the code and of the offending text.
	style styled.Style
	// shown is the last source line drawn, which the next mark may share.
	shown string
}

// file draws marks that are all in one file, or all in none, under the place of the first.
func (e *excerpt) file(marks []mark) {
	if marks[0].File == nil {
		for _, m := range marks {
			if m.label != "" {
				e.lines = append(e.lines, e.margin("", "= ").Add(styled.Plain, m.label))
			}
		}
		return
	}
	e.shown = ""
	e.lines = append(e.lines, e.margin("", "┌─ ").Add(styled.Plain, Place(marks[0].Location)), e.margin("", "│"))
	slices.SortStableFunc(marks, func(a, b mark) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	for _, m := range marks {
		e.mark(m)
	}
}

// mark draws a mark's lines: all of a few, else the first two and the last.
func (e *excerpt) mark(m mark) {
	const few = 4
	first := m.File.LineOf(m.Span.Start)
	last := m.File.LineOf(m.Span.Start + len(strings.TrimRight(m.Text(), " \t\r\n")))
	for number := first; number < last; number++ {
		if number == first+2 && last-first >= few {
			e.lines = append(e.lines, e.margin("", "┆"))
			break
		}
		e.underline(m, number, "")
	}
	e.underline(m, last, m.label)
}

func (e *excerpt) underline(m mark, number int, label string) {
	before, marked, after := window(m.Location, number)
	line := e.margin(strconv.Itoa(number), "│").Add(styled.Plain, strings.TrimRight(" "+before+marked+after, " "))
	if line.String() != e.shown {
		e.lines = append(e.lines, line)
		e.shown = line.String()
	}
	if marked == "" && label == "" && number != m.File.LineOf(m.Span.Start) {
		return
	}
	style, stroke := styled.Accent, "-"
	if m.primary {
		style, stroke = e.style, "^"
	}
	under := e.margin("", "│ ").Add(styled.Plain, strings.Repeat(" ", styled.Width(before))).
		Add(style, strings.Repeat(stroke, max(styled.Width(marked), 1)))
	switch {
	case label == "":
		e.lines = append(e.lines, under)
	case under.Width()+styled.Width(label) < widest:
		e.lines = append(e.lines, under.Add(style, " "+label))
	default:
		e.lines = append(e.lines, under, e.margin("", "│ ").Add(style, label))
	}
}

func (e *excerpt) margin(number, rule string) styled.Line {
	return styled.New(styled.Faint, fmt.Sprintf("%-*s%s", e.gutter, number, rule))
}
