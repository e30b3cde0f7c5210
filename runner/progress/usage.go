package progress

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/agent"
)

// Summary is what a run spent, as usage.json holds it. An unknown figure is
// left out, and so is any sum of it. Each list adds up to the same tokens and cost.
type Summary struct {
	Format int    `json:"format"`
	Flow   string `json:"flow"`
	// Total counts every life. Its wall time is the sum of theirs.
	Total agent.Usage `json:"total"`
	// Unfinished counts the requests that broke off before their last figures, and so may have cost more.
	Unfinished  int         `json:"unfinished,omitempty"`
	Parallelism Parallelism `json:"parallelism"`
	Lives       []LifeUsage `json:"lives"`
	// Nodes and Visits are those of agent nodes, with what they delegated. A visit comes once for each life that worked on it.
	Nodes     []NodeUsage      `json:"nodes"`
	Visits    []VisitUsage     `json:"visits"`
	Subagents []*SubagentUsage `json:"subagents"`
	// Fallbacks are those that answered. The lists above name the last model of each visit and subagent.
	Fallbacks []FallbackUse `json:"fallbacks,omitempty"`
}

// Parallelism is how many turns ran at once.
type Parallelism struct {
	// Mean is the time in turns over the wall time, delegates included.
	Mean float64 `json:"mean"`
	// Peak is the most agent visits that were in a turn together.
	Peak int `json:"peak"`
}

// LifeUsage is one life's share.
type LifeUsage struct {
	Life        int         `json:"life"`
	StartedAt   time.Time   `json:"startedAt,omitzero"`
	State       State       `json:"state"`
	Usage       agent.Usage `json:"usage"`
	Parallelism Parallelism `json:"parallelism"`
	// Partial marks a life with no recorded end, whose wall time runs to its last ended visit.
	Partial bool `json:"partial,omitempty"`
}

// NodeUsage is the sum of a node's visits.
type NodeUsage struct {
	Node   string      `json:"node"`
	Visits int         `json:"visits"`
	Usage  agent.Usage `json:"usage"`
}

// VisitUsage is one life's work on a visit.
type VisitUsage struct {
	Path     string      `json:"path"`
	Node     string      `json:"node"`
	Life     int         `json:"life"`
	State    State       `json:"state"`
	Subagent string      `json:"subagent,omitempty"`
	Model    string      `json:"model,omitempty"`
	StartMs  float64     `json:"startMs"`
	Usage    agent.Usage `json:"usage"`
}

// Total returns what all lives have spent. now times a running life, and may be zero.
func (r *Run) Total(now time.Time) agent.Usage {
	var total agent.Usage
	for _, life := range r.Lives {
		usage := life.Usage()
		if r.LifeState(life) == Running && !now.IsZero() && !life.StartedAt.IsZero() {
			usage.WallMs = float64(now.Sub(life.StartedAt).Milliseconds())
		}
		total = total.Add(usage)
	}
	return total
}

// Usage returns what a life spent, cut and paused turns included.
func (l *Life) Usage() agent.Usage {
	var sum agent.Usage
	for _, span := range l.Spans {
		if span.isAgent() {
			sum = sum.Add(span.Usage)
		}
	}
	// Visits overlap, so their times do not add up to the life's.
	sum.WallMs = l.clockMs
	if l.End != nil {
		sum.WallMs = l.End.Usage.WallMs
	}
	return sum
}

// isAgent reports whether the span's usage is its own. That of a block is the sum of what is under it.
func (s *Span) isAgent() bool { return s.Kind == string(flow.KindAgent) }

// spanUsage returns a span's usage, with a time even if it has no end.
func (r *Run) spanUsage(span *Span) agent.Usage {
	usage := span.Usage
	if span.End == nil {
		usage.WallMs = r.visits[span.Path].stretchIn(span.Life).WallMs
	}
	return usage
}

// Summary returns what the run has spent.
func (r *Run) Summary() Summary {
	s := Summary{
		Format: 1, Flow: r.Flow.Name, Total: r.Total(time.Time{}),
		Lives: []LifeUsage{}, Nodes: []NodeUsage{}, Visits: []VisitUsage{}, Subagents: r.subagents(), Fallbacks: r.fallbacks(),
	}
	peak := 0
	nodes := map[string]int{}
	for _, life := range r.Lives {
		usage := life.Usage()
		reached := parallelism(usage, life.peak())
		peak = max(peak, reached.Peak)
		s.Lives = append(s.Lives, LifeUsage{life.Number, life.StartedAt, r.LifeState(life), usage, reached, life.End == nil})
		for _, span := range life.Spans {
			if span.isAgent() {
				s.addVisit(span, r.SpanState(span), r.spanUsage(span), nodes)
			}
		}
	}
	s.Parallelism = parallelism(s.Total, peak)
	for _, request := range r.requests {
		if request.Guess != nil {
			s.Unfinished++
		}
	}
	return s
}

// addVisit counts a span. nodes holds the index of each node in s.Nodes.
func (s *Summary) addVisit(span *Span, state State, usage agent.Usage, nodes map[string]int) {
	visit := VisitUsage{
		Path: span.Path, Node: span.Node, Life: span.Life.Number, State: state,
		Subagent: span.Subagent, StartMs: span.StartMs, Usage: usage,
	}
	if span.End != nil {
		visit.Model = span.End.Model
	}
	s.Visits = append(s.Visits, visit)
	if _, known := nodes[span.Node]; !known {
		nodes[span.Node] = len(s.Nodes)
		s.Nodes = append(s.Nodes, NodeUsage{Node: span.Node})
	}
	node := &s.Nodes[nodes[span.Node]]
	node.Visits++
	node.Usage = node.Usage.Add(usage)
}

func parallelism(u agent.Usage, peak int) Parallelism {
	if u.WallMs <= 0 {
		return Parallelism{Peak: peak}
	}
	return Parallelism{math.Round(100*u.BusyMs/u.WallMs) / 100, peak}
}

// peak returns the most turns that ran at once.
func (l *Life) peak() int {
	// A change is a turn's start, by 1, or its end, by -1.
	type change struct {
		ms float64
		by int
	}
	var changes []change
	for _, span := range l.Spans {
		if !span.isAgent() || span.End == nil {
			continue
		}
		// A visit waits for its place first, so its time in turns is the end of its span.
		end := span.StartMs + span.End.WallMs
		busy := min(span.Usage.BusyMs, span.End.WallMs)
		// The clocks are not exact. Trimming both ends keeps a turn and the one that takes its place from counting as two.
		trim := min(busy/10, 20)
		changes = append(changes, change{end - busy + trim, 1}, change{end - trim, -1})
	}
	if len(changes) == 0 {
		return 0
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Or(cmp.Compare(a.ms, b.ms), a.by-b.by) })
	// A turn that took no time still ran.
	peak := 1
	running := 0
	for _, c := range changes {
		running += c.by
		peak = max(peak, running)
	}
	return peak
}
