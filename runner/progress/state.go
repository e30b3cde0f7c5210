package progress

import (
	"slices"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
)

// State is how far a visit got.
type State string

// The states.
const (
	Pending State = "pending"
	// Skipped is a visit that never started, in a block that has ended.
	Skipped State = "skipped"
	OK      State = "ok"
	// Stopped is a visit that was stopped, cut by a sibling's failure, or killed.
	Stopped State = "stopped"
	Paused  State = "paused"
	Failed  State = "failed"
	Running State = "running"
)

// outweighs reports whether s, and not other, stands for both when two visits of a node are shown as one.
func (s State) outweighs(other State) bool {
	order := []State{Skipped, OK, Stopped, Paused, Failed, Running}
	return slices.Index(order, s) > slices.Index(order, other)
}

func endState(ok bool, failure *agent.Failure) State {
	switch {
	case ok:
		return OK
	case failure != nil && (failure.Kind == agent.Stopped || failure.Kind == journal.Cancelled):
		return Stopped
	}
	return Failed
}

// State returns the state of the whole run.
func (r *Run) State() State {
	if len(r.Lives) == 0 {
		return Pending
	}
	return r.LifeState(r.life())
}

// LifeState returns how one life ended.
func (r *Run) LifeState(life *Life) State {
	switch {
	case life.End == nil && life == r.life() && !r.abandoned:
		return Running
	case life.End == nil:
		return Stopped
	case life.End.Paused != "":
		return Paused
	}
	return endState(life.End.OK, life.End.Error)
}

// SpanState returns how one life left a visit.
func (r *Run) SpanState(span *Span) State {
	if span.End != nil {
		return endState(span.End.OK, span.End.Error)
	}
	return r.unended(span.Life)
}

func (r *Run) unended(life *Life) State {
	if state := r.LifeState(life); state == Running || state == Paused {
		return state
	}
	return Stopped
}

// VisitState returns the state of a visit, which may be nil.
func (r *Run) VisitState(v *Visit) State {
	switch {
	case v == nil || v.life == nil:
		return Pending
	case v.Number > 0:
		return r.armState(v)
	case v.End != nil:
		return endState(v.End.OK, v.End.Error)
	}
	return r.unended(v.life)
}

// armState follows from the node that ended the arm's sequence, since an arm has no end of its own.
func (r *Run) armState(arm *Visit) State {
	body, begun := arm.Body(), false
	for _, child := range arm.Children {
		begun = begun || child.life != nil
		state := r.VisitState(child)
		if child.End != nil && (child.Node == body[len(body)-1] || state == Stopped || state == Failed && !child.Node.Continue) {
			return state
		}
	}
	if arm.Parent.End != nil && !begun {
		return Skipped
	} else if arm.Parent.End != nil {
		return Stopped
	}
	return r.unended(arm.life)
}

// Body returns the sequence that an arm runs.
func (v *Visit) Body() []*flow.Node {
	if spec, ok := v.Node.Spec.(*flow.Parallel); ok {
		return spec.Branches[v.Number-1].Do
	}
	return v.Node.Sequences()[0]
}

// NodeStates returns, by node path, how the visits of each node went: running if
// one is, else the worst end. A node with no visit is absent.
func (r *Run) NodeStates() map[string]State {
	states := map[string]State{}
	for _, v := range r.visits {
		if state := r.VisitState(v); v.Node != nil && v.Number == 0 && state.outweighs(states[v.Site.Path]) {
			states[v.Site.Path] = state
		}
	}
	return states
}
