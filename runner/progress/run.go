// Package progress adds up the journal of a run: how far each visit got, and what it spent.
package progress

import (
	"cmp"
	"time"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/sites"
)

// Run is a run laid over its flow. Give it the journal of the earlier lives,
// then each entry and event of this one. It skips entries that name no visit of
// the flow. It is not safe for concurrent use.
type Run struct {
	Flow  *flow.Flow
	Lives []*Life
	// Budget is the cap in force.
	Budget journal.Budget

	root      *Visit
	visits    map[string]*Visit
	tree      *sites.Tree
	requests  []*journal.Request
	abandoned bool
}

// Life is one process's share of a run.
type Life struct {
	// Number counts from 1.
	Number    int
	StartedAt time.Time
	// End is nil while the life runs, and for ever if it was killed.
	End *journal.RunEnd
	// Spans are its visits of nodes, in the order in which it heard of them.
	Spans []*Span
}

// Span is one life's work on one visit.
type Span struct {
	journal.Visit
	Life *Life
	// End is nil for a visit that did not end in this life.
	End *journal.VisitEnd
	// StartMs is the time from the life's start. A journal has it only with End.
	StartMs  float64
	Subagent string
	// Usage is End's, or else what the visit's requests had cost.
	Usage agent.Usage

	// Started is set when StartMs is known before End is.
	Started bool
}

// New returns the fold of a journal, which may be empty.
func New(f *flow.Flow, entries ...journal.Entry) *Run {
	root := &Visit{}
	fold := &Run{Flow: f, root: root, visits: map[string]*Visit{"": root}, tree: sites.Of(f)}
	for _, entry := range entries {
		fold.Add(entry)
	}
	return fold
}

// Abandon says that no process runs the last life, so what it had not ended was
// interrupted. A journal alone cannot tell that from a life that goes on.
func (r *Run) Abandon() { r.abandoned = true }

// End returns how the last life ended, or nil.
func (r *Run) End() *journal.RunEnd {
	if len(r.Lives) == 0 {
		return nil
	}
	return r.life().End
}

// Add takes in the next entry.
func (r *Run) Add(entry journal.Entry) {
	switch e := entry.(type) {
	case *journal.LifeStart:
		r.Lives, r.abandoned = append(r.Lives, &Life{Number: len(r.Lives) + 1, StartedAt: e.StartedAt}), false
	case *journal.RunEnd:
		r.life().End = e
		if e.Paused != "" {
			r.enter(e.Path)
		}
	case *journal.Budget:
		r.Budget = *e
	case *journal.VisitStart:
		_, span := r.span(e.Path)
		span.StartMs, span.Started = e.StartMs, true
	case *journal.VisitEnd:
		v, span := r.span(e.Path)
		v.End, v.Activity = e, nil
		span.End, span.StartMs, span.Usage, span.Subagent = e, e.StartMs, e.Usage, cmp.Or(e.Subagent, span.Subagent)
	case *journal.TurnStart:
		v, span := r.span(e.Path)
		v.Attempt, span.Subagent = e.Attempt, e.Subagent
		span.Usage.Turns++
	case *journal.Request:
		r.requests = append(r.requests, e)
		if _, span := r.span(e.Path); span.End == nil {
			span.Usage = span.Usage.Add(e.Usage)
		}
	default:
		r.note(entry)
	}
}

// note takes in the entries that only annotate a visit.
func (r *Run) note(entry journal.Entry) {
	switch e := entry.(type) {
	case *journal.MapItems:
		r.enter(e.Path).Items = e.Items
	case *journal.CopyOpened:
		r.enter(e.Path).Landing = nil
	case *journal.CopyLanded:
		r.enter(e.Path).Landing = e
	case *journal.CopyLost:
		r.enter(e.Path).forget()
	case *journal.Steer:
		v := r.enter(e.Path)
		v.Notes = append(v.Notes, e)
	case *journal.ObligationRaised:
		v := r.enter(e.Visit)
		v.Notes = append(v.Notes, e)
	case *journal.ObligationClosed:
		v := r.enter(e.Visit)
		v.Notes = append(v.Notes, e)
	}
}

// life returns the last life. A journal may lack its first life_start.
func (r *Run) life() *Life {
	if len(r.Lives) == 0 {
		r.Add(&journal.LifeStart{})
	}
	return r.Lives[len(r.Lives)-1]
}

// enter notes that this life is at work on a path, and so on the blocks around
// it, however an earlier life ended them. An unknown path gives a visit that nothing shows.
func (r *Run) enter(path string) *Visit {
	found := r.at(path)
	if found == nil || found == r.root {
		return &Visit{}
	}
	for v, life := found, r.life(); v != nil && v.life != life; v = v.Parent {
		v.life, v.End, v.Attempt, v.Activity, v.Notes = life, nil, 0, nil, nil
	}
	return found
}

// span enters a path, and returns this life's span of it.
func (r *Run) span(path string) (*Visit, *Span) {
	v := r.enter(path)
	if v.Node == nil || v.Number > 0 {
		return &Visit{}, &Span{}
	}
	if len(v.Spans) == 0 || v.Spans[len(v.Spans)-1].Life != v.life {
		span := &Span{Visit: journal.Visit{Path: path, Node: v.Site.Path, Kind: string(v.Node.Kind())}, Life: v.life}
		v.Spans, v.life.Spans = append(v.Spans, span), append(v.life.Spans, span)
	}
	return v, v.Spans[len(v.Spans)-1]
}
