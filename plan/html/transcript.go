package html

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/runner/agent"
)

type transcript struct {
	Subagent, Parent string
	Visits           []string
	Blocks           []block
}

// block is one thing said or done. Class picks its look.
type block struct {
	Class, Title, Text string
	// Anchor and Visit are set for the start of a turn.
	Anchor, Visit string
	// Folded blocks show only their title until they are opened.
	Folded bool
}

// turn is one attempt that a visit's own subagent made.
type turn struct {
	anchor  string
	at      time.Time
	failure *agent.Failure
}

// transcripts returns the transcripts in the order in which they began, and each visit's turns, by its path.
func transcripts(all [][]agent.Entry) ([]transcript, map[string][]turn) {
	all = slices.DeleteFunc(slices.Clone(all), func(entries []agent.Entry) bool { return len(entries) == 0 })
	slices.SortStableFunc(all, func(a, b []agent.Entry) int { return a[0].At.Compare(b[0].At) })
	list := make([]transcript, len(all))
	turns := map[string][]turn{}
	for i, entries := range all {
		t := &list[i]
		t.Subagent, t.Parent = entries[0].Subagent, entries[0].Parent
		for n, entry := range entries {
			anchor := fmt.Sprintf("turn-%d-%d", i+1, n)
			t.Blocks = append(t.Blocks, blocksOf(entry, anchor)...)
			if entry.Type == agent.TurnEntry && !slices.Contains(t.Visits, entry.Visit) {
				t.Visits = append(t.Visits, entry.Visit)
			}
			switch known := turns[entry.Visit]; {
			case t.Parent != "":
				// A delegate's turn is no attempt at the visit.
			case entry.Type == agent.TurnEntry:
				turns[entry.Visit] = append(known, turn{anchor: anchor, at: entry.At})
			case entry.Type == agent.TurnEndEntry && len(known) > 0:
				known[len(known)-1].failure = entry.Error
			}
		}
	}
	for _, ofVisit := range turns {
		slices.SortStableFunc(ofVisit, func(a, b turn) int { return a.at.Compare(b.at) })
	}
	return list, turns
}

func blocksOf(e agent.Entry, anchor string) []block {
	switch {
	case e.Type == agent.OpenEntry && e.N > 1:
		return []block{{Class: "note", Title: "opened again"}}
	case e.Type == agent.TurnEntry:
		return []block{{Class: "turn", Title: strings.TrimSuffix(e.Visit+" · "+e.Model, " · "), Anchor: anchor, Visit: e.Visit}}
	case e.Type == agent.ModelEntry:
		return []block{{Class: "note", Title: e.Text}}
	case e.Type == agent.StateEntry && e.Key == agent.SystemPrompt:
		return []block{{Class: "aside", Title: "system prompt", Text: e.Text, Folded: true}}
	case e.Type == agent.CompactionEntry:
		return []block{{Class: "aside", Title: "earlier messages were replaced by this summary", Text: e.Text, Folded: true}}
	case e.Type == agent.MessageEntry && e.Message != nil:
		return messageBlocks(e.Message)
	case e.Type != agent.TurnEndEntry:
		return nil
	case e.Error != nil:
		return []block{{Class: "error", Title: string(e.Error.Kind), Text: e.Error.Message}}
	case e.Paused != "":
		return []block{{Class: "note", Title: "paused: " + string(e.Paused)}}
	case e.Usage != nil:
		return []block{{Class: "note", Title: plan.Duration(e.Usage.WallMs) + ", " + plan.Spent(*e.Usage)}}
	}
	return nil
}

func messageBlocks(m *agent.Message) []block {
	const longPrompt = 3000
	switch {
	case m.Steer:
		return []block{{Class: "prompt", Title: "steer", Text: m.Text}}
	case m.Role == agent.UserRole:
		return []block{{Class: "prompt", Title: "prompt", Text: m.Text, Folded: len(m.Text) > longPrompt}}
	case m.Role == agent.ToolRole && m.Failed:
		return []block{{Class: "error", Title: m.Tool + " failed", Text: m.Text}}
	case m.Role == agent.ToolRole:
		return []block{{Class: "aside", Title: "result of " + m.Tool, Text: m.Text, Folded: true}}
	}
	var blocks []block
	if m.Thinking != "" {
		blocks = append(blocks, block{Class: "aside", Title: "thinking", Text: m.Thinking, Folded: true})
	}
	if m.Text != "" {
		blocks = append(blocks, block{Class: "reply", Title: "reply", Text: m.Text})
	}
	for _, call := range m.Calls {
		isAnswer := call.Tool == "submit" || call.Tool == "verdict"
		blocks = append(blocks, block{Class: "call", Title: plan.CallSummary(call.Tool, call.Arguments), Text: call.Arguments, Folded: !isAnswer})
	}
	return blocks
}
