// Package styled is text for people to read: lines whose parts have a style,
// measured in terminal cells.
//
// Style travels beside the text and never inside it, and text is escaped as it
// enters a [Line]. So nothing from a file or a model can move the cursor, change
// a colour or start a line of its own.
package styled

import (
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// Style is what a part of a line means. A display picks its look.
type Style uint8

// The styles.
const (
	Plain Style = iota
	Strong
	Faint
	Bad
	Good
	Warning
	Accent
)

// Part is a run of text in one style.
type Part struct {
	style Style
	text  string
}

// Style returns the part's style.
func (p Part) Style() Style { return p.style }

// Text returns the part's text, which holds no control character.
func (p Part) Text() string { return p.text }

// Line is one line, without its line end. Its zero value is blank.
type Line []Part

// New returns the line that holds text.
func New(style Style, text string) Line { return Line(nil).Add(style, text) }

// Add appends text, as [EscapeLine] writes it. Like append, it may reuse l.
func (l Line) Add(style Style, text string) Line {
	if text == "" {
		return l
	}
	return append(l, Part{style, EscapeLine(text)})
}

// Width returns the cells that the line takes.
func (l Line) Width() int {
	width := 0
	for _, part := range l {
		width += Width(part.text)
	}
	return width
}

// Pad appends spaces until the line is width cells wide.
func (l Line) Pad(width int) Line {
	return l.Add(Plain, strings.Repeat(" ", max(width-l.Width(), 0)))
}

// Cut returns the line in at most width cells, ending in "…" if it lost some.
func (l Line) Cut(width int) Line {
	if l.Width() <= width {
		return l
	}
	if width < 1 {
		return nil
	}
	i, left := 0, width-1
	for ; Width(l[i].text) <= left; i++ {
		left -= Width(l[i].text)
	}
	return append(slices.Clip(l[:i]), Part{l[i].style, displaywidth.TruncateString(l[i].text, left, "") + "…"})
}

// String returns the line's text.
func (l Line) String() string {
	var out strings.Builder
	for _, part := range l {
		out.WriteString(part.text)
	}
	return out.String()
}

// Width returns the cells that escaped text takes.
func Width(text string) int { return displaywidth.String(text) }

// Lines returns each line of text, indented, in one style.
func Lines(style Style, indent, text string) []Line {
	var lines []Line
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if line != "" {
			line = indent + line
		}
		lines = append(lines, New(style, line))
	}
	return lines
}

// Join returns the text of lines, each with a line end.
func Join(lines []Line) string {
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(line.String())
		out.WriteByte('\n')
	}
	return out.String()
}

// Table lines up rows of cells, two spaces apart. A cell that ends its row
// does not widen its column.
func Table(rows [][]Line) []Line {
	var widths []int
	for _, row := range rows {
		for i := range len(row) - 1 {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], row[i].Width())
		}
	}
	lines := make([]Line, len(rows))
	for r, row := range rows {
		column := 0
		for i, cell := range row {
			if len(cell) > 0 {
				lines[r] = append(lines[r].Pad(column), cell...)
			}
			if i < len(widths) && widths[i] > 0 {
				column += widths[i] + 2
			}
		}
	}
	return lines
}
