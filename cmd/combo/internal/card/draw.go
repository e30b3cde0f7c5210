package card

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
)

// heading returns what comes above the options of the question at a visit path: its reads, then its text.
func heading(path string, q *journal.Question) []styled.Line {
	var lines []styled.Line
	for _, read := range q.Reads {
		lines = append(lines, styled.New(styled.Faint, read.Address+":"))
		lines = append(lines, styled.Lines(styled.Plain, "  ", read.Text)...)
		lines = append(lines, nil)
	}
	title := styled.New(styled.Accent, "? ").Add(styled.Faint, path)
	if q.Header != "" {
		title = title.Add(styled.Plain, "  "+q.Header)
	}
	lines = append(lines, title)
	return append(lines, styled.Lines(styled.Strong, "  ", q.Text)...)
}

func (f *form) optionLines() []styled.Line {
	lines := make([]styled.Line, len(f.options))
	numbered := f.numbered()
	for i, option := range f.options {
		style, mark := styled.Plain, "  "
		if i == f.chosen {
			style, mark = styled.Accent, "❯ "
		}
		if numbered {
			mark += strconv.Itoa(i+1) + ". "
		}
		lines[i] = withDescription(styled.New(style, mark+option.Label), option)
	}
	return lines
}

func (f *form) chosenLine(width int) []styled.Line {
	if f.chosen < 0 {
		return nil
	}
	return []styled.Line{f.optionLines()[f.chosen].Cut(width)}
}

// entryLine shows as much of the typed text as fits, with the caret in view.
func (f *form) entryLine(width int) styled.Line {
	shown := func(runes []rune) string { return styled.EscapeLine(strings.ReplaceAll(string(runes), "\n", "↵")) }
	from := max(f.caret-width, 0)
	for from < f.caret && styled.Width(shown(f.typed[from:f.caret])) > width-8 {
		from++
	}
	line := styled.New(styled.Faint, "  > ")
	if from > 0 {
		line = line.Add(styled.Faint, "…")
	}
	before, after := shown(f.typed[from:f.caret]), shown(f.typed[f.caret:])
	return line.Add(styled.Plain, before).Add(styled.Accent, "▏").Add(styled.Plain, after).Cut(width)
}

func (f *form) helpLine(left time.Duration) styled.Line {
	how, decline := "↑↓ or type, then enter", "esc stops the run"
	if f.question.Form == journal.FreeText {
		how = "type, then enter"
	} else if f.question.Custom {
		how = "↑↓ or type your own, then enter"
	}
	if f.question.Enough != "" {
		decline = "esc for " + f.question.Enough
	}
	line := styled.New(styled.Plain, "  ")
	if left > 0 {
		line = line.Add(styled.Warning, left.Round(time.Second).String()+" left").Add(styled.Faint, " · ")
	}
	return line.Add(styled.Faint, how+" · "+decline)
}

// outcome is the line that a question leaves in place of its form.
func outcome(reply string, err error) styled.Line {
	failure, failed := errors.AsType[*agent.Failure](err)
	switch {
	case err == nil:
		return styled.New(styled.Good, "  → "+strings.ReplaceAll(reply, "\n", "↵"))
	case failed:
		return styled.New(styled.Warning, "  "+failure.Message)
	case errors.Is(err, runner.ErrDeclined):
		return styled.New(styled.Warning, "  declined")
	}
	return styled.New(styled.Warning, "  not answered")
}

// Waiting draws a question that is to be answered later, with the replies that it takes.
func Waiting(path string, q *journal.Question) []styled.Line {
	lines := heading(path, q)
	for _, option := range options(q) {
		lines = append(lines, withDescription(styled.New(styled.Plain, "  - "+option.Label), option))
	}
	if q.Custom {
		lines = append(lines, styled.New(styled.Faint, "  or any text"))
	}
	return lines
}

func withDescription(line styled.Line, option journal.Option) styled.Line {
	if option.Description == "" {
		return line
	}
	return line.Add(styled.Faint, "  "+option.Description)
}
