package html

import (
	"fmt"
	"slices"
	"time"

	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/runner/agent"
)

type transcript struct {
	Subagent, Parent string
	Visits           []string
	Blocks           []block
}

// block is a passage on the page. Anchor and Visit are set for the start of a turn.
type block struct {
	plan.Passage
	Anchor, Visit string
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

func blocksOf(e agent.Entry, anchor string) (blocks []block) {
	for _, passage := range plan.Passages(e) {
		b := block{Passage: passage}
		if e.Type == agent.TurnEntry {
			b.Anchor = anchor
			b.Visit = e.Visit
		}
		blocks = append(blocks, b)
	}
	return blocks
}
