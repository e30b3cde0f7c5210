package progress

import (
	"slices"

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
	// BadNews is a visit that ended ok with news that is not good, such as a check that did not pass. Only [Run.Outcome] gives it.
	BadNews State = "bad"
	// Stopped is a visit that was stopped, cut by a sibling's failure, or killed.
	Stopped State = "stopped"
	Paused  State = "paused"
	Failed  State = "failed"
	Running State = "running"
)

// Worse returns the state that stands for both when two visits of a node are shown as one.
func (s State) Worse(other State) State {
	order := []State{Skipped, OK, BadNews, Stopped, Paused, Failed, Running}
	if slices.Index(order, other) > slices.Index(order, s) {
		return other
	}
	return s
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
	return r.StretchState(Stretch{Life: span.Life, End: span.End})
}

// StretchState is [Run.SpanState] for a stretch.
func (r *Run) StretchState(s Stretch) State {
	if s.End != nil {
		return endState(s.End.OK, s.End.Error)
	}
	return r.unended(s.Life)
}

// unended returns the state in which a life left what it had started and not ended.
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
	case v.IsArm():
		return r.armState(v)
	case v.End != nil:
		return endState(v.End.OK, v.End.Error)
	}
	return r.openState(v)
}

// openState returns the state of a visit that has started and not ended.
func (r *Run) openState(v *Visit) State {
	if end := r.End(); end != nil && end.Paused == "" {
		// An earlier life may have paused it, but the run has ended since without coming back to it.
		return Stopped
	}
	return r.unended(v.life)
}

// armState follows from the node that ended the arm's sequence, since an arm has no end of its own.
func (r *Run) armState(arm *Visit) State {
	body := arm.Body()
	begun := false
	for _, child := range arm.Children {
		begun = begun || child.life != nil
		if child.End == nil {
			continue
		}
		state := r.VisitState(child)
		isLast := child.Site.Node == body[len(body)-1]
		if isLast || state == Stopped || state == Failed && !child.Site.Continue {
			return state
		}
	}
	switch {
	case arm.Parent.End == nil:
		return r.openState(arm)
	case begun:
		return Stopped
	}
	return Skipped
}
