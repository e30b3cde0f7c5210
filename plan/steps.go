package plan

import (
	"fmt"
	"strconv"
	"time"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/progress"
)

// Step is one line of a run: a visit, an arm, or a note about the step above it.
type Step struct {
	Depth int
	// Path is the visit path and Node the node path. Both are empty for a note.
	Path, Node string
	// State is, for a note, that of its visit.
	State progress.State
	// Amiss marks a step that ended ok with bad news: a check that did not pass,
	// a loop that did not converge, a branch that failed or did not land.
	Amiss bool
	// Label is a node's id, "#2", "[1]", a branch's name, or a note's text.
	Label string
	// Who is an agent's name, else the node's kind. It is empty for an arm.
	Who string
	// Detail is the outcome, or the progress, on one line.
	Detail string
	// WallMs is the time that it took or has taken, and 0 when that is not known.
	WallMs float64
	// Usage counts every life, and all that is under the step.
	Usage agent.Usage
}

// IsNote reports whether the step only adds to the one above it.
func (s Step) IsNote() bool { return s.Path == "" }

// Glyph returns the step's one-cell sign.
func (s Step) Glyph() string { return s.look().glyph }

func (s Step) look() look {
	if s.Amiss {
		return look{glyph: "!", style: styled.Warning}
	}
	return lookOf(s.State)
}

// View says how much of a run to show.
type View struct {
	// Every shows each visit. Otherwise a block that ended well is one step, and
	// so is a long row of arms that did.
	Every bool
	// Now times the visits that are running. When it is zero they show no time.
	Now time.Time
	// NoFigures leaves out time, tokens and cost, which a dry run does not have.
	NoFigures bool
	// Width and Height bound [RunLines], in cells and lines. Zero is no bound.
	Width, Height int
}

// Steps returns the run in the order of its flow. What has not started shows as its plan.
func Steps(run *progress.Run, view View) []Step {
	w := stepper{Run: run, view: view}
	state := run.State()
	w.sequence(run.Flow.Nodes, place{over: state == progress.OK || state == progress.Failed})
	if run.Flow.IsJob() {
		w.jobTurns()
	}
	return w.steps
}

type stepper struct {
	*progress.Run
	view  View
	steps []Step
}

// place is where a sequence is.
type place struct {
	path, node string
	depth      int
	// over is whether the block around it has ended, so that nothing more will start.
	over bool
}

func (p place) unstarted() progress.State {
	if p.over {
		return progress.Skipped
	}
	return progress.Pending
}

func (w *stepper) sequence(nodes []*flow.Node, in place) {
	for _, node := range nodes {
		at := place{join(in.path, node.ID), join(in.node, node.ID), in.depth, in.over}
		if v := w.Visit(at.path); w.VisitState(v) != progress.Pending {
			w.visit(v, at)
		} else {
			w.planned(node, at)
		}
	}
}

// planned shows a node that has not started. A callee is left closed, which keeps the work linear.
func (w *stepper) planned(node *flow.Node, at place) {
	step := Step{Depth: at.depth, Path: at.path, Node: at.node, State: at.unstarted(), Label: node.ID, Who: who(node, nil)}
	if node.Kind() != flow.KindAgent {
		step.Detail = Subject(node)
	}
	w.steps = append(w.steps, step)
	for _, sequence := range node.Sequences() {
		for _, inner := range sequence {
			if !at.over {
				w.planned(inner, place{path: join(at.path, inner.ID), node: join(at.node, inner.ID), depth: at.depth + 1})
			}
		}
	}
}

func (w *stepper) visit(v *progress.Visit, at place) {
	step := w.stepOf(v, at.depth)
	w.steps = append(w.steps, step)
	// What a stopped run left out is still to come, when it is resumed.
	inside := place{at.path, at.node, at.depth + 1, v.End != nil && (step.State != progress.Stopped || w.State() != progress.Stopped)}
	if w.view.Every {
		w.notes(describeNotes(v.Notes), inside.depth, step.State)
	} else if step.State == progress.OK && !step.Amiss {
		return
	}
	if step.State == progress.Running {
		for _, a := range v.Activity {
			w.notes(describeActivity(a), inside.depth, progress.Running)
		}
	}
	switch spec := v.Node.Spec.(type) {
	case *flow.Choice:
		if taken, ok := v.Taken(); ok {
			w.sequence(v.Node.Sequences()[taken], inside)
		}
	case *flow.Call:
		if len(v.Children) > 0 {
			w.sequence(spec.Flow.Nodes, inside)
		}
	case *flow.Loop, *flow.Map, *flow.Parallel:
		w.arms(v, inside)
	}
}

func (w *stepper) notes(texts []string, depth int, state progress.State) {
	for _, text := range texts {
		w.steps = append(w.steps, Step{Depth: depth, State: state, Label: preview(text)})
	}
}

// StepAt returns the step of one visit path, if it has started.
func StepAt(run *progress.Run, path string, view View) (Step, bool) {
	v := run.Visit(path)
	if run.VisitState(v) == progress.Pending {
		return Step{}, false
	}
	return (&stepper{Run: run, view: view}).stepOf(v, 0), true
}

func (w *stepper) stepOf(v *progress.Visit, depth int) Step {
	step := Step{Depth: depth, Path: v.Path, Node: v.Site.Path, State: w.VisitState(v)}
	if v.Number > 0 {
		step.Label, step.Detail = armLabel(v.Node, v.Number), armDetail(v.Parent, v.Number, v)
	} else {
		step.Label, step.Who, step.Detail = v.Node.ID, who(v.Node, v), detail(w.Run, v)
	}
	if step.Amiss = step.State == progress.OK && amiss(w.Run, v); w.view.NoFigures {
		return step
	}
	step.Usage = v.Spent()
	if v.End != nil {
		step.WallMs = v.End.WallMs
	} else if step.State == progress.Running && len(v.Spans) > 0 && !w.view.Now.IsZero() {
		if span := v.Spans[len(v.Spans)-1]; span.Started {
			step.WallMs = float64(w.view.Now.Sub(span.Life.StartedAt).Milliseconds()) - span.StartMs
		}
	}
	return step
}

// arms shows a block's iterations, items or branches.
func (w *stepper) arms(block *progress.Visit, in place) {
	const longRow = 4
	arms := block.Arms()
	for first := 0; first < len(arms); {
		state, last := w.VisitState(arms[first]), first
		alike := state == progress.Pending || state == progress.OK && !w.view.Every
		for alike && last+1 < len(arms) && w.VisitState(arms[last+1]) == state && !arms[last].Unlanded() && !arms[last+1].Unlanded() {
			last++
		}
		if last-first+1 >= longRow {
			w.row(block, arms, first, last, in)
			first = last + 1
		}
		for ; first <= last; first++ {
			w.arm(block, arms[first], first+1, in)
		}
	}
}

// row shows the arms from first to last, which are alike, as one step.
func (w *stepper) row(block *progress.Visit, arms []*progress.Visit, first, last int, in place) {
	step := Step{
		Depth: in.depth, Path: block.Path + progress.ArmStep(block.Node, first+1), Node: in.node, State: in.unstarted(),
		Label: armLabel(block.Node, first+1) + "…" + armLabel(block.Node, last+1), Detail: fmt.Sprintf("%d not started", last-first+1),
	}
	if w.VisitState(arms[first]) == progress.OK {
		step.State, step.Detail = progress.OK, strconv.Itoa(last-first+1)+" ok"
		for _, arm := range arms[first : last+1] {
			step.Usage = step.Usage.Add(arm.Spent())
		}
	}
	w.steps = append(w.steps, step)
}

func (w *stepper) arm(block, arm *progress.Visit, number int, in place) {
	if w.VisitState(arm) == progress.Pending {
		w.steps = append(w.steps, Step{
			Depth: in.depth, Path: block.Path + progress.ArmStep(block.Node, number), Node: in.node, State: in.unstarted(),
			Label: armLabel(block.Node, number), Detail: armDetail(block, number, nil),
		})
		return
	}
	step := w.stepOf(arm, in.depth)
	w.steps = append(w.steps, step)
	if step.State != progress.Skipped && (w.view.Every || step.State != progress.OK) {
		w.sequence(arm.Body(), place{arm.Path, in.node, in.depth + 1, in.over || step.State == progress.Failed})
	}
}

// jobTurns shows a job's turns in the order in which they started.
func (w *stepper) jobTurns() {
	for _, v := range w.Turns() {
		w.visit(v, place{path: v.Path})
	}
}
