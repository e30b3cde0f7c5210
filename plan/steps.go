package plan

import (
	"fmt"
	"time"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/progress"
)

// Step is one line of a run: a visit, an arm, or a note about the step above it.
type Step struct {
	Depth int
	// Path is the visit path and Node the node path. Both are empty for a note.
	Path, Node string
	// State is the [progress.Run.Outcome] of its visit.
	State progress.State
	// Label is a node's id, "#2", "[1]", a branch's name, or a note's text.
	Label string
	// Who is an agent's name, else the node's kind. It is empty for an arm.
	Who string
	// Detail is the outcome, or the progress, on one line.
	Detail string
	// WallMs is the time that it has taken in all lives, and 0 when that is not known.
	WallMs float64
	// Usage counts every life, and all that is under the step.
	Usage agent.Usage
}

// IsNote reports whether the step only adds to the one above it.
func (s Step) IsNote() bool { return s.Path == "" }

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
	l := stepList{run: run, view: view}
	if run.Flow.IsJob() {
		for _, turn := range run.Turns() {
			l.addVisit(turn, place{path: turn.Path})
		}
		return l.steps
	}
	state := run.State()
	l.addSequence(run.Flow.Nodes, place{over: state == progress.OK || state == progress.Failed})
	return l.steps
}

// StepAt returns the step of one visit path, if it has started.
func StepAt(run *progress.Run, path string, view View) (Step, bool) {
	v := run.Visit(path)
	if run.VisitState(v) == progress.Pending {
		return Step{}, false
	}
	return stepOf(run, v, view), true
}

// stepOf returns the step of a visit that has started, at depth 0.
func stepOf(run *progress.Run, v *progress.Visit, view View) Step {
	step := Step{Path: v.Path, Node: v.Site.Path, State: run.Outcome(v)}
	if v.IsArm() {
		step.Label = armLabel(v.Site, v.Number)
		step.Detail = armDetail(v.Parent, v.Number, v)
	} else {
		step.Label = v.Site.ID
		step.Who = who(v.Site.Node, v)
		step.Detail = detail(run, v)
	}
	if view.NoFigures {
		return step
	}
	step.Usage = v.Spent()
	untimed := step.State == progress.Running && view.Now.IsZero()
	if !v.IsArm() && !untimed {
		step.WallMs = run.WallMs(v, view.Now)
	}
	return step
}

// stepList gathers the steps of a run.
type stepList struct {
	run   *progress.Run
	view  View
	steps []Step
}

// place is where a node or a sequence is.
type place struct {
	// path is the visit path, and node the node path.
	path, node string
	depth      int
	// over is whether the block around it has ended, so that nothing more will start.
	over bool
}

// of returns the place of a node in the sequence at p.
func (p place) of(node *flow.Node) place {
	return place{join(p.path, node.ID), join(p.node, node.ID), p.depth, p.over}
}

// unstarted returns the state of what has not started at p.
func (p place) unstarted() progress.State {
	if p.over {
		return progress.Skipped
	}
	return progress.Pending
}

func (l *stepList) addSequence(nodes []*flow.Node, in place) {
	for _, node := range nodes {
		at := in.of(node)
		if v := l.run.Visit(at.path); l.run.VisitState(v) != progress.Pending {
			l.addVisit(v, at)
		} else {
			l.addPlanned(node, at)
		}
	}
}

// addPlanned adds a node that has not started. A callee is left closed, which keeps the work linear.
func (l *stepList) addPlanned(node *flow.Node, at place) {
	step := Step{Depth: at.depth, Path: at.path, Node: at.node, State: at.unstarted(), Label: node.ID, Who: who(node, nil)}
	// An agent's subject is its name, which Who has.
	if node.Kind() != flow.KindAgent {
		step.Detail = Subject(node)
	}
	l.steps = append(l.steps, step)
	if at.over {
		return
	}
	inside := at
	inside.depth++
	for _, sequence := range node.Sequences() {
		for _, inner := range sequence {
			l.addPlanned(inner, inside.of(inner))
		}
	}
}

// addStep adds the step of a visit or an arm that has started, and returns it.
func (l *stepList) addStep(v *progress.Visit, depth int) Step {
	step := stepOf(l.run, v, l.view)
	step.Depth = depth
	l.steps = append(l.steps, step)
	return step
}

// addVisit adds a node's visit, and what is under it.
func (l *stepList) addVisit(v *progress.Visit, at place) {
	step := l.addStep(v, at.depth)
	if !l.view.Every && step.State == progress.OK {
		return
	}
	// What a stopped run left out is still to come, when it is resumed.
	resumable := step.State == progress.Stopped && l.run.State() == progress.Stopped
	inside := place{at.path, at.node, at.depth + 1, v.End != nil && !resumable}
	if l.view.Every {
		l.addNotes(describeNotes(v.Notes), inside.depth, step.State)
	}
	if step.State == progress.Running {
		for _, a := range v.Activity {
			l.addNotes(describeActivity(a), inside.depth, progress.Running)
		}
	}
	switch spec := v.Site.Spec.(type) {
	case *flow.Choice:
		if taken, known := v.Taken(); known {
			l.addSequence(v.Site.Sequences()[taken], inside)
		}
	case *flow.Call:
		// A call that a dry run answered whole has nothing under it.
		if len(v.Children) > 0 {
			l.addSequence(spec.Flow.Nodes, inside)
		}
	case *flow.Loop, *flow.Map, *flow.Parallel:
		l.addArms(v, inside)
	case *flow.Agent, *flow.Check, *flow.Run, *flow.Commit, *flow.Ask, *flow.Require, *flow.Value:
		// They hold no nodes.
	}
}

func (l *stepList) addNotes(texts []string, depth int, state progress.State) {
	for _, text := range texts {
		l.steps = append(l.steps, Step{Depth: depth, State: state, Label: preview(text)})
	}
}

// addArms adds a block's iterations, items or branches. A long row of arms that are alike becomes one step.
func (l *stepList) addArms(block *progress.Visit, in place) {
	const longRow = 4
	arms := block.Arms()
	for first := 0; first < len(arms); {
		row := arms[first : first+l.countAlike(arms[first:])]
		if len(row) >= longRow {
			l.addRow(block, row, first+1, in)
		} else {
			for i, arm := range row {
				l.addArm(block, arm, first+1+i, in)
			}
		}
		first += len(row)
	}
}

// countAlike counts the first arm and those after it that could share its step: they are all still to start, or all ended well.
func (l *stepList) countAlike(arms []*progress.Visit) int {
	state := l.run.Outcome(arms[0])
	mayShare := state == progress.Pending || state == progress.OK && !l.view.Every
	if !mayShare {
		return 1
	}
	count := 1
	for count < len(arms) && l.run.Outcome(arms[count]) == state {
		count++
	}
	return count
}

// addRow adds arms that are alike as one step. The first of them has that number.
func (l *stepList) addRow(block *progress.Visit, row []*progress.Visit, number int, in place) {
	step := unstartedArm(block, number, in)
	step.Label += "…" + armLabel(block.Site, number+len(row)-1)
	step.Detail = fmt.Sprintf("%d not started", len(row))
	if l.run.VisitState(row[0]) == progress.OK {
		step.State = progress.OK
		step.Detail = fmt.Sprintf("%d ok", len(row))
		for _, arm := range row {
			step.Usage = step.Usage.Add(arm.Spent())
		}
	}
	l.steps = append(l.steps, step)
}

// addArm adds one arm, which is nil if it has not started, and its nodes.
func (l *stepList) addArm(block, arm *progress.Visit, number int, in place) {
	if l.run.VisitState(arm) == progress.Pending {
		l.steps = append(l.steps, unstartedArm(block, number, in))
		return
	}
	step := l.addStep(arm, in.depth)
	if step.State != progress.Skipped && (l.view.Every || l.run.VisitState(arm) != progress.OK) {
		l.addSequence(arm.Body(), place{arm.Path, in.node, in.depth + 1, in.over || step.State == progress.Failed})
	}
}

func unstartedArm(block *progress.Visit, number int, in place) Step {
	return Step{
		Depth: in.depth, Path: block.Path + block.Site.ArmStep(number), Node: in.node, State: in.unstarted(),
		Label: armLabel(block.Site, number), Detail: armDetail(block, number, nil),
	}
}
