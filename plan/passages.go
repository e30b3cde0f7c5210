package plan

import (
	"strings"

	"github.com/combo-flows/combo/runner/agent"
)

// Passage is one thing said or done in a conversation.
type Passage struct {
	// Class is "turn", "prompt", "reply", "call", "error", "aside" or "note".
	Class, Title, Text string
	// Folded is set when the title says enough for a first reading.
	Folded bool
}

// Passages returns what there is to read in one entry of a transcript.
func Passages(e agent.Entry) []Passage {
	switch {
	case e.Type == agent.OpenEntry && e.N > 1:
		return []Passage{{Class: "note", Title: "opened again"}}
	case e.Type == agent.TurnEntry:
		return []Passage{{Class: "turn", Title: strings.TrimSuffix(e.Visit+" · "+e.Model, " · ")}}
	case e.Type == agent.ModelEntry:
		return []Passage{{Class: "note", Title: e.Text}}
	case e.Type == agent.StateEntry && e.Key == agent.SystemPrompt:
		return []Passage{{Class: "aside", Title: "system prompt", Text: e.Text, Folded: true}}
	case e.Type == agent.CompactionEntry:
		return []Passage{{Class: "aside", Title: "earlier messages were replaced by this summary", Text: e.Text, Folded: true}}
	case e.Type == agent.MessageEntry && e.Message != nil:
		return messagePassages(e.Message)
	case e.Type != agent.TurnEndEntry:
		return nil
	case e.Error != nil:
		return []Passage{{Class: "error", Title: string(e.Error.Kind), Text: e.Error.Message}}
	case e.Paused != "":
		return []Passage{{Class: "note", Title: "paused: " + string(e.Paused)}}
	case e.Usage != nil:
		return []Passage{{Class: "note", Title: Duration(e.Usage.WallMs) + ", " + Spent(*e.Usage)}}
	}
	return nil
}

func messagePassages(m *agent.Message) []Passage {
	const longPrompt = 3000
	switch {
	case m.Steer:
		return []Passage{{Class: "prompt", Title: "steer", Text: m.Text}}
	case m.Role == agent.UserRole:
		return []Passage{{Class: "prompt", Title: "prompt", Text: m.Text, Folded: len(m.Text) > longPrompt}}
	case m.Role == agent.ToolRole && m.Failed:
		return []Passage{{Class: "error", Title: m.Tool + " failed", Text: m.Text}}
	case m.Role == agent.ToolRole:
		return []Passage{{Class: "aside", Title: "result of " + m.Tool, Text: m.Text, Folded: true}}
	}
	var passages []Passage
	if m.Thinking != "" {
		passages = append(passages, Passage{Class: "aside", Title: "thinking", Text: m.Thinking, Folded: true})
	}
	if m.Text != "" {
		passages = append(passages, Passage{Class: "reply", Title: "reply", Text: m.Text})
	}
	for _, call := range m.Calls {
		isAnswer := call.Tool == "submit" || call.Tool == "verdict"
		title := CallSummary(call.Tool, call.Arguments)
		passages = append(passages, Passage{Class: "call", Title: title, Text: call.Arguments, Folded: !isAnswer})
	}
	return passages
}
