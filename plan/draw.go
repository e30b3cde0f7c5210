package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/progress"
)

// The columns of a drawing.
const (
	labelColumn = iota
	whoColumn
	timeColumn
	tokensColumn
	costColumn
	columns
)

// RunLines draws the [Steps] of a run within the view's width and height.
func RunLines(run *progress.Run, view View) []styled.Line {
	steps, hidden := fit(Steps(run, view), view.Height)
	indent := "  "
	if 0 < view.Width && view.Width < 60 {
		indent = " "
	}
	cells := make([][columns]string, len(steps))
	var widths [columns]int
	for i, step := range steps {
		cells[i] = step.cells(indent)
		if !step.IsNote() {
			for c, cell := range cells[i] {
				widths[c] = max(widths[c], styled.Width(cell))
			}
		}
	}
	cramped := narrow(&widths, view.Width)
	lines := make([]styled.Line, len(steps), len(steps)+1)
	for i, step := range steps {
		if cramped {
			step.Detail = ""
		}
		lines[i] = step.draw(cells[i], widths, indent)
	}
	if hidden > 0 {
		lines = append(lines, styled.New(styled.Faint, "… "+styled.Count(hidden, "more line")))
	}
	for i := range lines {
		if view.Width > 0 {
			lines[i] = lines[i].Cut(view.Width)
		}
	}
	return lines
}

func (s Step) cells(indent string) [columns]string {
	cells := [columns]string{labelColumn: strings.Repeat(indent, s.Depth) + "  " + s.Label, whoColumn: styled.EscapeLine(s.Who)}
	if s.WallMs > 0 {
		cells[timeColumn] = Duration(s.WallMs)
	}
	if s.Usage.Tokens() != 0 {
		cells[tokensColumn] = Tokens(s.Usage.Tokens())
	}
	if s.Usage.Cost > 0 {
		cells[costColumn] = Cost(s.Usage.Cost)
	}
	return cells
}

// narrow drops the columns that matter least until the rest fit, and reports
// whether that leaves too little room for a detail to say anything.
func narrow(widths *[columns]int, limit int) (cramped bool) {
	const leastDetail = 10
	total := func() int {
		// Two spaces come before each column but the first.
		sum := -2
		for _, width := range widths {
			if width > 0 {
				sum += width + 2
			}
		}
		return sum
	}
	for _, column := range []int{whoColumn, tokensColumn, costColumn} {
		if limit > 0 && total() > limit {
			widths[column] = 0
		}
	}
	if limit > 0 && total() > limit {
		widths[labelColumn] = max(widths[labelColumn]-(total()-limit), 4)
	}
	return limit > 0 && limit-total() < leastDetail
}

func (s Step) draw(cells [columns]string, widths [columns]int, indent string) styled.Line {
	margin := strings.Repeat(indent, s.Depth)
	if s.IsNote() {
		return styled.New(styled.Faint, margin+"↳ "+s.Label)
	}
	look := lookOf(s.State)
	label, detail := styled.Plain, styled.Faint
	switch s.State {
	case progress.Pending, progress.Skipped:
		label = styled.Faint
	case progress.Running:
		label = styled.Strong
	case progress.Failed, progress.Stopped, progress.BadNews:
		detail = look.style
	case progress.OK, progress.Paused:
		// The glyph says it all.
	}
	line := styled.New(look.style, margin+look.glyph).Add(label, " "+s.Label).Cut(widths[labelColumn])
	// Padding is owed until some text follows it, so that no line ends in spaces.
	owed := widths[labelColumn] - line.Width()
	for c := whoColumn; c < columns; c++ {
		slack := widths[c] - styled.Width(cells[c])
		switch {
		case widths[c] == 0:
			// The column is left out.
		case cells[c] == "":
			owed += 2 + widths[c]
		case c == whoColumn:
			// A name stands to the left of its column, and a figure to the right.
			line = line.Add(styled.Faint, strings.Repeat(" ", owed+2)+cells[c])
			owed = slack
		default:
			line = line.Add(styled.Plain, strings.Repeat(" ", owed+2+slack)+cells[c])
			owed = 0
		}
	}
	if s.Detail != "" {
		line = line.Add(detail, strings.Repeat(" ", owed+2)+s.Detail)
	}
	return line
}

// fit keeps the steps that matter most, in order, leaving one of height lines to count the rest.
func fit(steps []Step, height int) (kept []Step, hidden int) {
	if height <= 0 || len(steps) <= height {
		return steps, 0
	}
	// Of two that matter as much, the one nearer to the first unfinished node stays.
	now := max(slices.IndexFunc(steps, func(s Step) bool { return s.State != progress.OK && s.State != progress.BadNews && s.Who != "" }), 0)
	distance := func(i int) int { return max(i-now, now-i) }
	order := make([]int, len(steps))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(steps[b].weight()-steps[a].weight(), distance(a)-distance(b))
	})
	order = order[:height-1]
	slices.Sort(order)
	for _, i := range order {
		kept = append(kept, steps[i])
	}
	return kept, len(steps) - len(kept)
}

// weight is how much a step matters: what runs, then what went wrong, then notes, then the rest.
func (s Step) weight() int {
	switch {
	case s.IsNote():
		return 1
	case s.State == progress.Running:
		return 3
	case s.State == progress.OK || s.State == progress.Pending || s.State == progress.Skipped:
		return 0
	}
	return 2
}

// Heading draws the run on one line: its state, its flow, and what all its lives have spent.
func Heading(run *progress.Run, view View) styled.Line {
	look := lookOf(run.State())
	total := run.Total(view.Now)
	line := styled.New(look.style, look.glyph).Add(styled.Strong, " "+run.Flow.Name)
	if view.NoFigures {
		return line
	}
	line = line.Add(styled.Plain, "  "+Duration(total.WallMs)+", "+Spent(total))
	var n notes
	n.add(run.Budget.MaxTokens > 0, "cap "+styled.Count(run.Budget.MaxTokens, "token"))
	n.add(run.Budget.MaxCost > 0, fmt.Sprintf("cap $%g", run.Budget.MaxCost))
	n.add(len(run.Lives) > 1, "resumed "+styled.Count(len(run.Lives)-1, "time"))
	if len(n) > 0 {
		line = line.Add(styled.Faint, "  ("+strings.Join(n, ", ")+")")
	}
	if view.Width > 0 {
		return line.Cut(view.Width)
	}
	return line
}

// Line draws a step by itself, under its whole path, for a log.
func (s Step) Line() styled.Line {
	look := lookOf(s.State)
	line := styled.New(look.style, look.glyph).Add(styled.Plain, " "+s.Path)
	cells := s.cells("")
	for _, cell := range append(cells[whoColumn:], s.Detail) {
		if cell != "" {
			line = line.Add(styled.Faint, "  "+cell)
		}
	}
	return line
}
