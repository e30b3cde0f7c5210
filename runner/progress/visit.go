package progress

import (
	"strings"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/sites"
)

// Visit is what is known of one visit path: a node's visit, or an arm of
// one, which is an iteration, an item or a branch. Only its [Run] may change it.
type Visit struct {
	Path string
	// Site is the node visited, or an arm's block. It is nil at the root.
	Site *sites.Site
	// Number is an arm's, from 1. It is 0 for a node's visit.
	Number   int
	Parent   *Visit
	Children []*Visit
	// Spans are what it ran and spent in each life. Losing a copy does not refund them.
	Spans []*Span
	// stretches lack the length of any that no end gave.
	stretches []Stretch
	facts
}

// facts are what is forgotten when the copy of the tree that a visit worked in is lost, since it must then run again.
type facts struct {
	// life is the last one that entered the visit, or nil.
	life *Life
	// End is nil unless that life ended the visit.
	End *journal.VisitEnd
	// Items is the list that a map read.
	Items []any
	// Landing is what became of an arm's patch, or nil.
	Landing *journal.CopyLanded
	// Reused is set when it has the result of an earlier run's visit.
	Reused *journal.Reused
	// Fallbacks are those that answered for it or its delegates.
	Fallbacks journal.Fallbacks
	// Attempt is that of an agent's last turn, from 1.
	Attempt int
	// Activity has one for each subagent that is in a turn for the visit.
	Activity []*Activity
	// Notes are the obligations that it raised and closed, and what a person told its turns.
	Notes []journal.Entry
}

// Visit returns the visit at a path, or nil when the journal has not named it.
func (r *Run) Visit(path string) *Visit {
	if path == "" {
		return nil
	}
	return r.visits[path]
}

// Reused returns the paths of the visits that have ended with an earlier run's result.
func (r *Run) Reused() (paths []string) {
	for _, life := range r.Lives {
		for _, span := range life.Spans {
			if v := r.visits[span.Path]; v.Reused != nil && v.End != nil && v.LastSpan() == span {
				paths = append(paths, span.Path)
			}
		}
	}
	return paths
}

// findOrAdd returns the visit at a path, or nil when the flow can have no such visit.
func (r *Run) findOrAdd(path string) *Visit {
	if v, known := r.visits[path]; known {
		return v
	}
	if r.Flow.IsJob() {
		return r.addUnder(r.root, path, r.turnSite(path))
	}
	place := r.tree.Visit(path)
	if place.Site == nil || place.PastMax {
		return nil
	}
	parent := r.findOrAdd(journal.Parent(path))
	v := r.addUnder(parent, path, place.Site)
	if place.Inside {
		v.Number = place.Site.ArmNumber(strings.TrimPrefix(path, parent.Path))
	}
	return v
}

func (r *Run) addUnder(parent *Visit, path string, site *sites.Site) *Visit {
	v := &Visit{Path: path, Site: site, Parent: parent}
	parent.Children = append(parent.Children, v)
	r.visits[path] = v
	return v
}

func (v *Visit) forget() {
	v.facts = facts{}
	for _, child := range v.Children {
		child.forget()
	}
}

// IsArm reports whether the visit is an iteration, an item or a branch.
func (v *Visit) IsArm() bool { return v.Number > 0 }

// LastSpan returns the work of the last life that did any on the visit, or nil.
func (v *Visit) LastSpan() *Span {
	if len(v.Spans) == 0 {
		return nil
	}
	return v.Spans[len(v.Spans)-1]
}

// Agent returns the name of the agent that took the visit's turn, or nothing if none has begun.
func (v *Visit) Agent() string {
	if v.End != nil && v.End.Agent != "" {
		return v.End.Agent
	}
	if span := v.LastSpan(); span != nil {
		return agent.NameStem(span.Subagent)
	}
	return ""
}

// Spent adds up every life of the agent visits at and under v.
func (v *Visit) Spent() agent.Usage {
	var sum agent.Usage
	for _, span := range v.Spans {
		if span.isAgent() {
			sum = sum.Add(span.Usage)
		}
	}
	for _, child := range v.Children {
		sum = sum.Add(child.Spent())
	}
	return sum
}

// Arms returns a block's arms by number. One that has not started may be nil.
func (v *Visit) Arms() []*Visit {
	count := v.knownArms()
	for _, arm := range v.Children {
		if arm.life != nil {
			count = max(count, arm.Number)
		}
	}
	arms := make([]*Visit, count)
	for _, arm := range v.Children {
		if arm.life != nil {
			arms[arm.Number-1] = arm
		}
	}
	return arms
}

// knownArms returns how many arms a block is known to have before they start.
func (v *Visit) knownArms() int {
	switch spec := v.Site.Spec.(type) {
	case *flow.Map:
		return max(len(v.Items), len(spec.Items))
	case *flow.Parallel:
		return len(spec.Branches)
	case *flow.Loop:
		// It is never known whether another iteration will come.
	case *flow.Agent, *flow.Choice, *flow.Check, *flow.Run, *flow.Commit, *flow.Ask, *flow.Call, *flow.Require, *flow.Value:
		// They have no arms.
	}
	return 0
}

// Body returns the sequence that an arm runs.
func (v *Visit) Body() []*flow.Node {
	if spec, ok := v.Site.Spec.(*flow.Parallel); ok {
		return spec.Branches[v.Number-1].Do
	}
	return v.Site.Sequences()[0]
}

// Taken returns the index of the sequence that a choice took, once that is known.
func (v *Visit) Taken() (sequence int, known bool) {
	for _, child := range v.Children {
		if child.life != nil {
			return child.Site.Sequence, true
		}
	}
	// Only the default, which is last, can be empty.
	return len(v.Site.Under) - 1, v.End != nil && v.End.OK
}

// Unlanded reports whether an arm's patch was kept out of the tree. v may be nil.
func (v *Visit) Unlanded() bool { return v != nil && v.Landing != nil && !v.Landing.Landed }
