package progress

import (
	"cmp"
	"slices"
	"time"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/sites"
)

// Run is where a run stands. Give it the journal of the earlier lives,
// then each entry and event of this one. It skips entries that name no visit of
// the flow. It is not safe for concurrent use.
type Run struct {
	Flow  *flow.Flow
	Lives []*Life
	// Budget is the cap in force.
	Budget journal.Budget

	// root stands for the run itself, at the empty path. visits holds it and all under it, by path.
	root     *Visit
	visits   map[string]*Visit
	tree     *sites.Tree
	requests []*journal.Request
	// turns counts the attempts of each subagent.
	turns     map[string]int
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

	// clockMs is the time from its start to the last end that it recorded.
	clockMs float64
}

// Span is one life's work on one visit.
type Span struct {
	journal.Visit
	Life *Life
	// End is nil for a visit that did not end in this life.
	End *journal.VisitEnd
	// StartMs is the time from the life's start. A journal has it only with End, but a
	// live run tells it as the visit starts, and Started is then set.
	StartMs  float64
	Started  bool
	Subagent string
	// Usage is End's, or else what the visit's requests had cost.
	Usage agent.Usage
}

// New returns the run that a journal, which may be empty, tells of.
func New(f *flow.Flow, entries ...journal.Entry) *Run {
	root := &Visit{}
	r := &Run{Flow: f, root: root, visits: map[string]*Visit{"": root}, tree: sites.Of(f), turns: map[string]int{}}
	for _, entry := range entries {
		r.Add(entry)
	}
	return r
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
		r.Lives = append(r.Lives, &Life{Number: len(r.Lives) + 1, StartedAt: e.StartedAt})
		r.abandoned = false
	case *journal.RunEnd:
		r.life().End = e
		// A flow can pause at a visit that has no entry of its own, as at a question. A job
		// pauses only in turns that have started, and its path names a subagent or the job.
		if e.Paused != "" && !r.Flow.IsJob() {
			r.enter(e.Path)
		}
		r.life().clockMs = max(r.life().clockMs, e.Usage.WallMs)
	case *journal.Budget:
		r.Budget = *e
	case *journal.VisitStart:
		_, span := r.span(e.Path)
		span.StartMs = e.StartMs
		span.Started = true
	case *journal.VisitEnd:
		v, span := r.span(e.Path)
		v.End = e
		v.Activity = nil
		v.endStretch(e)
		span.End = e
		span.StartMs = e.StartMs
		span.Usage = e.Usage
		span.Subagent = cmp.Or(e.Subagent, span.Subagent)
	case *journal.TurnStart:
		v, span := r.span(e.Path)
		v.Attempt = e.Attempt
		span.Subagent = e.Subagent
		span.Usage.Turns++
		r.turns[e.Subagent]++
	case *journal.Request:
		r.requests = append(r.requests, e)
		v, span := r.span(e.Path)
		v.Fallbacks.Add(e)
		// The end of a visit has the sum of its requests.
		if span.End == nil {
			span.Usage = span.Usage.Add(e.Usage)
		}
	default:
		r.note(entry)
	}
}

// note takes in the entries that only annotate a visit.
func (r *Run) note(entry journal.Entry) {
	switch e := entry.(type) {
	case *journal.Given:
		// Of a command that is running, a reader of the journal has no other sign.
		r.enter(e.Path)
	case *journal.MapItems:
		r.enter(e.Path).Items = e.Items
	case *journal.CopyOpened:
		r.enter(e.Path).Landing = nil
	case *journal.CopyLanded:
		r.enter(e.Path).Landing = e
	case *journal.CopyLost:
		r.enter(e.Path).forget()
	case *journal.Reused:
		v := r.enter(e.Path)
		v.Reused = e
		v.Fallbacks = slices.Clip(e.Fallbacks)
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
	found := r.findOrAdd(path)
	if found == nil || found == r.root {
		return &Visit{}
	}
	life := r.life()
	for v := found; v != nil && v.life != life; v = v.Parent {
		// A map's items and a patch's landing still hold in a later life.
		v.facts = facts{life: life, Items: v.Items, Landing: v.Landing}
		v.openStretch(life)
	}
	return found
}

// span enters a path, and returns this life's span of it. Only the visit of a node has spans, so any other gives what nothing shows.
func (r *Run) span(path string) (*Visit, *Span) {
	v := r.enter(path)
	if v.Site == nil || v.IsArm() {
		return &Visit{}, &Span{}
	}
	if last := v.LastSpan(); last != nil && last.Life == v.life {
		return v, last
	}
	span := &Span{Visit: journal.Visit{Path: path, Node: v.Site.Path, Kind: string(v.Site.Kind())}, Life: v.life}
	v.Spans = append(v.Spans, span)
	v.life.Spans = append(v.life.Spans, span)
	return v, span
}
