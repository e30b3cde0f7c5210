package progress

import (
	"slices"
	"time"

	"github.com/combo-flows/combo/runner/journal"
)

// Stretch is the time that one life spent on a visit or an arm.
//
// A journal has a visit's times only with its end. One that a life left open, as a pause or a kill
// does, is taken to run from the last end before it was first heard of, to the last that is known of the life.
type Stretch struct {
	Life *Life
	// StartMs is the time from the life's start.
	StartMs, WallMs float64
	// End is nil for an arm, and for a visit that did not end in this life.
	End *journal.VisitEnd

	// guessed is set while no end, here or under it, has told StartMs.
	guessed bool
}

// Stretches returns one for each life that worked on the visit, in order.
func (v *Visit) Stretches() []Stretch {
	stretches := make([]Stretch, len(v.stretches))
	for i := range stretches {
		stretches[i] = v.stretch(i)
	}
	return stretches
}

// WallMs returns the time that all lives have spent on the visit. now times one that is running, and may be zero.
func (r *Run) WallMs(v *Visit, now time.Time) (sum float64) {
	for i, s := range v.stretches {
		if s.End != nil || r.LifeState(s.Life) != Running {
			sum += v.stretch(i).WallMs
			continue
		}
		if span := v.LastSpan(); span != nil && span.Life == s.Life && span.Started && !now.IsZero() {
			sum += float64(now.Sub(s.Life.StartedAt).Milliseconds()) - span.StartMs
		}
	}
	return sum
}

// stretch returns the visit's ith stretch, with its length worked out if no end gave it.
func (v *Visit) stretch(i int) Stretch {
	s := v.stretches[i]
	if s.End != nil {
		return s
	}
	// A guess is the earliest that it can have started, and an end in a block around it may tell better.
	for around := v.Parent; around != nil && s.guessed; around = around.Parent {
		s.StartMs = max(s.StartMs, around.stretches[around.indexOf(s.Life)].StartMs)
	}
	endMs := s.Life.clockMs
	if v.IsArm() {
		// An arm ends with the last of its nodes.
		endMs = s.StartMs
		for _, child := range v.Children {
			inner := child.stretchIn(s.Life)
			endMs = max(endMs, inner.StartMs+inner.WallMs)
		}
	}
	s.WallMs = endMs - s.StartMs
	return s
}

// stretchIn returns the visit's stretch in a life, which is zero if there is none.
func (v *Visit) stretchIn(life *Life) Stretch {
	if i := v.indexOf(life); i >= 0 {
		return v.stretch(i)
	}
	return Stretch{}
}

func (v *Visit) indexOf(life *Life) int {
	return slices.IndexFunc(v.stretches, func(s Stretch) bool { return s.Life == life })
}

// openStretch begins the visit's stretch in a life. One whose copy was lost is entered twice, and keeps the first.
func (v *Visit) openStretch(life *Life) {
	if len(v.stretches) == 0 || v.lastStretch().Life != life {
		v.stretches = append(v.stretches, Stretch{Life: life, StartMs: life.clockMs, guessed: true})
	}
}

func (v *Visit) lastStretch() *Stretch { return &v.stretches[len(v.stretches)-1] }

// endStretch takes in the visit's end, which also shows how early the blocks around it had started.
func (v *Visit) endStretch(end *journal.VisitEnd) {
	if v.life == nil {
		return
	}
	*v.lastStretch() = Stretch{Life: v.life, StartMs: end.StartMs, WallMs: end.WallMs, End: end}
	v.life.clockMs = max(v.life.clockMs, end.StartMs+end.WallMs)
	for around := v.Parent; around != nil; around = around.Parent {
		if s := around.lastStretch(); s.End == nil && (s.guessed || end.StartMs < s.StartMs) {
			s.StartMs = end.StartMs
			s.guessed = false
		}
	}
}
