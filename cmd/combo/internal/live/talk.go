package live

import (
	"fmt"
	"strings"
	"sync"

	"github.com/combo-flows/combo/cmd/combo/internal/term"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/runner/agent"
)

// A prompt and a tool's result are cut to so many lines, of so many cells. The transcript has the rest.
const (
	promptLines = 20
	resultLines = 4
	widestLine  = 300
)

// Talk shows one subagent's conversation as it streams. It is safe for concurrent use.
type Talk struct {
	mu     sync.Mutex
	screen *Screen
	// subagent and visit, that of its latest turn, head the footer.
	subagent, visit string
	// thought and said are what has been shown of the reply that is streaming.
	thought, said strings.Builder
	// open is the line that is being written, in style. On a terminal it is in the frame, above footer.
	open   string
	style  styled.Style
	footer []styled.Line
}

// NewTalk returns the display of a subagent's conversation on out.
func NewTalk(out *term.Writer, subagent string) *Talk {
	return &Talk{screen: NewScreen(out), subagent: subagent}
}

// Footer replaces the lines that stay below the conversation, on a terminal.
func (t *Talk) Footer(lines ...styled.Line) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.footer = lines
	t.draw(nil)
}

// Print ends the line that is being written, and writes lines after it.
func (t *Talk) Print(lines ...styled.Line) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.print(lines...)
}

// See takes in an event of the subagent.
func (t *Talk) See(event agent.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch event.Type {
	case agent.ThinkingDelta:
		t.thought.WriteString(event.Text)
		t.write(styled.Faint, event.Text)
	case agent.TextDelta:
		t.said.WriteString(event.Text)
		t.write(styled.Plain, event.Text)
	case agent.RequestRetried:
		t.thought.Reset()
		t.said.Reset()
		t.print(styled.New(styled.Warning, fmt.Sprintf("retrying in %s: %s", plan.Duration(event.WaitMs), event.Text)))
	case agent.SteerDropped:
		t.print(noteOf(event)...)
	}
}

// Record takes in the next entry of its transcript.
func (t *Talk) Record(entry agent.Entry) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if entry.Type == agent.TurnEntry {
		t.visit = entry.Visit
	}
	if m := entry.Message; m != nil && m.Role == agent.AssistantRole {
		if t.said.Len() == 0 {
			t.complete(styled.Faint, t.thought.String(), m.Thinking)
		}
		t.complete(styled.Plain, t.said.String(), m.Text)
	}
	if entry.Type != agent.StateEntry {
		t.thought.Reset()
		t.said.Reset()
		t.print(entryLines(entry)...)
	}
}

// complete writes the rest of a text, or all of it again when what was shown is not its start.
func (t *Talk) complete(style styled.Style, shown, whole string) {
	rest, fits := strings.CutPrefix(strings.TrimSpace(whole), strings.TrimSpace(shown))
	if !fits {
		t.print()
	} else if strings.TrimSpace(shown) != "" {
		// The white space at the end of what was shown was trimmed for the comparison, and must not be shown twice.
		trailing := shown[len(strings.TrimRight(shown, " \t\r\n")):]
		rest = strings.TrimPrefix(rest, trailing)
	}
	if rest != "" {
		t.write(style, rest)
	}
}

func (t *Talk) write(style styled.Style, text string) {
	if style != t.style {
		t.print()
	}
	lines := strings.Split(t.open+strings.ReplaceAll(text, "\r", ""), "\n")
	t.open = lines[len(lines)-1]
	t.style = style
	columns, rows := t.screen.out.Size()
	if columns == 0 {
		t.screen.out.Printf("%s", text)
		return
	}
	var ended []styled.Line
	for _, line := range lines[:len(lines)-1] {
		ended = append(ended, styled.New(style, line))
	}
	// A frame that is taller than the screen cannot be redrawn.
	if open := styled.New(style, t.open); open.Width() > columns*rows/2 {
		ended = append(ended, open)
		t.open = ""
	}
	t.draw(ended)
}

func (t *Talk) print(lines ...styled.Line) {
	if columns, _ := t.screen.out.Size(); t.open != "" && columns > 0 {
		lines = append([]styled.Line{styled.New(t.style, t.open)}, lines...)
	} else if t.open != "" {
		// With no terminal the text is already written, and lacks only its line end.
		lines = append([]styled.Line{nil}, lines...)
	}
	t.open = ""
	t.draw(lines)
}

func (t *Talk) draw(lasting []styled.Line) {
	var frame []styled.Line
	if columns, _ := t.screen.out.Size(); columns > 0 {
		if t.open != "" {
			frame = append(frame, styled.New(t.style, t.open))
		}
		if len(t.footer) > 0 {
			frame = append(frame, styled.New(styled.Accent, "── "+t.subagent).Add(styled.Faint, " · "+t.visit).Cut(columns-1))
		}
		for _, line := range t.footer {
			frame = append(frame, line.Cut(columns-1))
		}
	}
	t.screen.Draw(lasting, frame)
}

// entryLines returns what shows an entry, but for a reply's own words.
func entryLines(e agent.Entry) []styled.Line {
	switch {
	case e.Message != nil:
		return messageLines(e.Message)
	case e.Type == agent.TurnEntry:
		return []styled.Line{styled.New(styled.Strong, "● "+e.Visit).Add(styled.Faint, "  "+e.Model)}
	case e.Type == agent.ModelEntry:
		return styled.Lines(styled.Warning, "", e.Text)
	case e.Type == agent.CompactionEntry:
		return []styled.Line{styled.New(styled.Faint, "the conversation so far was replaced by a summary")}
	case e.Type != agent.TurnEndEntry:
		return nil
	case e.Error != nil:
		return append(styled.Lines(styled.Bad, "", "✗ "+e.Error.Error()), nil)
	case e.Paused != "":
		return []styled.Line{styled.New(styled.Warning, "‖ paused: "+string(e.Paused)), nil}
	case e.Usage != nil:
		return []styled.Line{styled.New(styled.Good, "✓ ").Add(styled.Faint, plan.Duration(e.Usage.WallMs)+", "+plan.Spent(*e.Usage)), nil}
	}
	return nil
}

func messageLines(m *agent.Message) (lines []styled.Line) {
	switch {
	case m.Steer:
		return styled.Lines(styled.Accent, "steer> ", m.Text)
	case m.Role == agent.UserRole:
		return excerpt(styled.Faint, "> ", m.Text, promptLines)
	case m.Role == agent.ToolRole && m.Failed:
		return excerpt(styled.Warning, "  ✗ ", m.Text, resultLines)
	case m.Role == agent.ToolRole:
		return excerpt(styled.Faint, "  │ ", m.Text, resultLines)
	}
	for _, call := range m.Calls {
		summary := plan.CallSummary(call.Tool, call.Arguments)
		if summary == call.Tool {
			summary += " " + styled.OneLine(call.Arguments)
		}
		lines = append(lines, styled.New(styled.Accent, "→ "+summary).Cut(widestLine))
	}
	return lines
}

func excerpt(style styled.Style, indent, text string, most int) []styled.Line {
	lines := styled.Lines(style, indent, strings.TrimRight(text, "\n"))
	if len(lines) > most {
		lines = append(lines[:most-1], styled.New(style, indent+"… "+styled.Count(len(lines)-most+1, "more line")))
	}
	for i := range lines {
		lines[i] = lines[i].Cut(widestLine)
	}
	return lines
}
