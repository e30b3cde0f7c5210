package ide

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/mermaid"
	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/progress"
	"github.com/combo-flows/combo/runner/sites"
)

// Trace is a run, dry or real, laid over the nodes of one flow. That may be a flow that the run calls. It is immutable.
type Trace struct {
	Title string
	// State is [progress.BadNews] for a run that ended ok and left a node so, or failed.
	State progress.State
	// Summary is its time and cost. Text is the run as the terminal draws it.
	Summary, Text string
	// Real is nil for a dry run or a test.
	Real *RealRun

	// at decides which of a dry run and a real one is the newer.
	at  time.Time
	run *progress.Run
	// visits is by the node's path from the flow, each oldest first.
	visits map[string][]*progress.Visit
	// states is by the node's path from the run's own flow.
	states map[string]progress.State
}

// traceOf lays a run over the flow whose file is at a path.
func traceOf(run *progress.Run, file string) *Trace {
	t := &Trace{run: run, visits: map[string][]*progress.Visit{}, states: run.NodeStates()}
	t.State = run.State()
	for _, state := range t.states {
		if t.State == progress.OK && (state == progress.BadNews || state == progress.Failed) {
			t.State = progress.BadNews
		}
	}
	var add func(v *progress.Visit)
	add = func(v *progress.Visit) {
		if run.VisitState(v) == progress.Pending {
			return
		}
		if path, within := pathFrom(file, v.Site); within && !v.IsArm() {
			t.visits[path] = append(t.visits[path], v)
		}
		inside := v.Children
		if len(inside) > 0 && inside[0].IsArm() {
			inside = v.Arms() // Children has them in the order in which they began, and not by number.
		}
		for _, child := range inside {
			add(child)
		}
	}
	for _, root := range run.Flow.Nodes {
		add(run.Visit(root.ID))
	}
	return t
}

// pathFrom returns a site's path from the flow in a file, if it is in that flow or in one that it calls.
func pathFrom(file string, s *sites.Site) (path string, within bool) {
	for around := s; around != nil; around = around.Parent {
		if around.Flow.File.Path == file {
			return s.Path[len(around.Path)-len(around.Node.Path):], true
		}
	}
	return "", false
}

// NodeRun is how the visits of one node went.
type NodeRun struct {
	// State is [progress.Pending] or [progress.Skipped] for a node with no visit.
	State   progress.State
	Summary string
}

// Label returns its sign and its summary.
func (n NodeRun) Label() string { return plan.Glyph(n.State) + " " + n.Summary }

// visitsOf returns the visits of a node, unless it was of another kind then. kind is empty while that is being typed.
func (t *Trace) visitsOf(path string, kind flow.Kind) []*progress.Visit {
	visits := t.visits[path]
	if len(visits) > 0 && kind != "" && visits[0].Site.Kind() != kind {
		return nil
	}
	return visits
}

// Node sums up the visits of the node at a path.
func (t *Trace) Node(path string, kind flow.Kind) NodeRun {
	visits := t.visitsOf(path, kind)
	switch {
	case len(visits) > 0:
	case t.State == progress.Running || t.State == progress.Paused:
		return NodeRun{progress.Pending, "not started"}
	default:
		return NodeRun{progress.Skipped, "not reached"}
	}
	var spent agent.Usage
	var words []string
	var state progress.State
	counts := map[string]int{}
	for _, v := range visits {
		spent = spent.Add(v.Spent())
		// A flow that is called twice has two sites for each node.
		state = state.Worse(t.states[v.Site.Path])
		word := t.word(v)
		if counts[word] == 0 {
			words = append(words, word)
		}
		counts[word]++
	}
	for i, word := range words {
		words[i] = fmt.Sprint(counts[word], " ", word)
	}
	summary := strings.Join(words, ", ")
	if kind == flow.KindCall && state == progress.BadNews {
		summary += ", with bad news inside"
	}
	if t.Real != nil && spent.Tokens() != 0 {
		summary += " · " + price(spent)
	}
	return NodeRun{state, summary}
}

// word says how a visit went, in a way that reads after a number.
func (t *Trace) word(v *progress.Visit) string {
	state, kind := t.run.Outcome(v), v.Site.Kind()
	switch {
	case state == progress.OK && v.Reused != nil:
		return "reused"
	case state != progress.BadNews:
		return string(state)
	case kind == flow.KindCheck:
		return "did not pass"
	case kind == flow.KindLoop:
		return "did not converge"
	}
	return "with bad news"
}

// price is the cost, or the tokens where that says nothing.
func price(u agent.Usage) string {
	if u.Cost > 0 || !u.Tokens().Known() {
		return plan.Cost(u.Cost)
	}
	return plan.Tokens(u.Tokens()) + " tokens"
}

// took reports whether the run went along an edge of the flow's diagram.
func (t *Trace) took(e mermaid.Edge) bool {
	arrived := len(t.visits[e.To]) > 0 || e.To == "" && t.run.State() == progress.OK
	if !arrived || e.From == "" {
		return arrived
	}
	return slices.ContainsFunc(t.visits[e.From], func(v *progress.Visit) bool {
		switch {
		case e.Again:
			return v.Site.Kind() == flow.KindLoop && len(v.Arms()) > 1
		case strings.HasPrefix(e.To, e.From+"/"):
			return true // It leads into the block, which need not have ended.
		case e.Case != "":
			return plan.CaseTaken(v) == e.Case
		}
		return v.End != nil && (v.End.OK || v.End.Absorbed)
	})
}

// trace returns the newer of the flow's last dry run and its last real one, or nil.
func (d *Document) trace() *Trace {
	dry, paid := d.lastDryRun(), d.realTrace()
	if dry == nil || paid != nil && paid.at.After(dry.at) {
		return paid
	}
	return dry
}
