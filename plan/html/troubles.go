package html

import (
	"fmt"
	"slices"
	"strings"

	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/progress"
)

// troubles are what went wrong, each told once, at the visit where it began.
type troubles struct {
	// Standing are those that the run was left with. Passed are the failures that a retry, a resume or a later iteration got past.
	Standing, Passed troubleList
}

type troubleList []trouble

type trouble struct {
	State        progress.State
	Path, Anchor string
	// Headline is one line, and Text the whole report or message, if that says more.
	Headline, Text string
}

// shownTroubles is how many of a list show unfolded.
const shownTroubles = 5

// First returns those that show unfolded.
func (l troubleList) First() troubleList { return l[:min(len(l), shownTroubles)] }

// Rest returns those that are folded.
func (l troubleList) Rest() troubleList { return l[len(l.First()):] }

// Names reports whether one of them is at a visit path.
func (l troubleList) Names(path string) bool {
	return slices.ContainsFunc(l, func(t trouble) bool { return t.Path == path })
}

// findTroubles also marks their rows. standing is [progress.Run.Standing].
func findTroubles(run *progress.Run, rows []*row, standing map[string][]*progress.Visit) (t troubles) {
	stands := map[*progress.Visit]bool{}
	for _, visits := range standing {
		for _, v := range visits {
			stands[v] = true
		}
	}
	for _, r := range rows {
		if r.visit == nil {
			continue
		}
		for i, a := range r.Attempts {
			if a.State == progress.Failed && i < len(r.Attempts)-1 {
				t.Passed = append(t.Passed, r.trouble(a.State, fmt.Sprintf("attempt %d of %d", i+1, len(r.Attempts)), a.Why))
			}
		}
		switch {
		case !r.isOrigin():
		case stands[r.visit] || r.visit.IsArm() && stands[r.visit.Parent]:
			t.Standing = append(t.Standing, r.ownTrouble(run))
		case r.State == progress.Failed:
			t.Passed = append(t.Passed, r.ownTrouble(run))
		}
	}
	// What ended the run comes first.
	order := []progress.State{progress.Failed, progress.Paused, progress.BadNews, progress.Stopped}
	rank := func(t trouble) int {
		if end := run.End(); end != nil && end.Path == t.Path {
			return -1
		}
		return slices.Index(order, t.State)
	}
	slices.SortStableFunc(t.Standing, func(a, b trouble) int { return rank(a) - rank(b) })
	return t
}

// isOrigin reports whether something went wrong at the row's visit itself, and not just under it.
func (r *row) isOrigin() bool {
	v := r.visit
	switch r.State {
	case progress.BadNews:
		return v.IsArm() || v.Site.Fork() == nil
	case progress.Failed, progress.Stopped, progress.Paused:
		if v.End != nil {
			// What was cut because of another visit is no trouble of its own.
			return beganAt(v, v.End.Error) && v.End.Error.Kind != journal.Cancelled
		}
		return !v.IsArm() && len(v.Children) == 0
	case progress.Pending, progress.Skipped, progress.OK, progress.Running:
		// Nothing has gone wrong.
	}
	return false
}

// ownTrouble tells how the row's visit was left.
func (r *row) ownTrouble(run *progress.Run) trouble {
	if r.visit.End == nil && !r.visit.IsArm() {
		stretches := r.visit.Stretches()
		return r.trouble(r.State, r.Detail, whyLeft(run, stretches[len(stretches)-1]))
	}
	headline := r.Detail
	switch {
	case r.State != progress.BadNews && r.visit.Site.Continue:
		headline = string(r.State) + ", and the run went on"
	case r.State != progress.BadNews:
		headline = string(r.State)
	case r.Whole != "":
		// The rest of the outcome only quotes the text.
		headline = headline[:strings.IndexAny(headline+";", ";:")]
	}
	return r.trouble(r.State, headline, r.Whole)
}

func (r *row) trouble(state progress.State, headline, text string) trouble {
	r.troubled = true
	return trouble{state, r.Path, r.Anchor, headline, text}
}
