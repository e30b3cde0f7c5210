package html

import (
	"fmt"
	"time"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/progress"
)

// timeline lays the lives end to end, leaving out the time between them.
type timeline struct {
	WallMs float64
	// Rows are those at the root. ByPath has every row, and all has them in the order of the page.
	Rows   []*row
	ByPath map[string]*row
	all    []*row
	// Resumes are where each later life starts, in percent.
	Resumes []float64
	// starts are where each life starts, in milliseconds.
	starts []float64
}

// row is a step of the run, which opens to show what is under it.
type row struct {
	plan.Step
	Anchor string
	Bars   []bar
	Notes  []string
	// Whole is the answer, report or failure that the outcome only starts.
	Whole string
	// Turn leads to the visit's last turn, if there is a transcript of it.
	Turn string
	// Attempts is empty for a visit that needed only one.
	Attempts []attempt
	Changes  changes
	Rows     []*row
	Open     bool

	// visit is nil for what has not started, and for a group of rows.
	visit *progress.Visit
	// troubled is set when the top of the page names the row.
	troubled bool
}

// bar is a visit's time in one life. Left and Width are in percent.
type bar struct {
	Left, Width float64
	State       progress.State
	Kind, Title string
}

// newTimeline returns the rows unfolded. turns is by visit path.
func newTimeline(run *progress.Run, turns map[string][]turn) timeline {
	t := timeline{ByPath: map[string]*row{}}
	for _, life := range run.Lives {
		t.starts = append(t.starts, t.WallMs)
		t.WallMs += life.Usage().WallMs
	}
	for i := 1; i < len(t.starts); i++ {
		t.Resumes = append(t.Resumes, t.percent(t.starts[i]))
	}
	// around holds the rows that the next step may be under, by depth, after one that stands for the run.
	around := []*row{{}}
	for _, step := range plan.Steps(run, plan.View{Every: true}) {
		parent := around[step.Depth]
		if step.IsNote() {
			parent.Notes = append(parent.Notes, step.Label)
			continue
		}
		r := &row{Step: step, Anchor: fmt.Sprint("visit-", len(t.all)+1), visit: run.Visit(step.Path)}
		if r.visit != nil {
			t.fill(r, run, turns[step.Path])
		}
		parent.Rows = append(parent.Rows, r)
		around = append(around[:step.Depth+1], r)
		t.ByPath[step.Path] = r
		t.all = append(t.all, r)
	}
	t.Rows = around[0].Rows
	return t
}

func (t *timeline) percent(ms float64) float64 {
	return float64(int(10000*ms/max(t.WallMs, 1e-3))) / 100
}

// fill adds what the row's visit knows and its step does not.
func (t *timeline) fill(r *row, run *progress.Run, turns []turn) {
	v := r.visit
	kind := string(v.Site.Kind())
	if v.IsArm() {
		r.WallMs = run.WallMs(v, time.Time{})
	}
	stretches := v.Stretches()
	for i, s := range stretches {
		state := run.StretchState(s)
		switch {
		case i == len(stretches)-1:
			state = r.State
		case v.IsArm():
			state = progress.Skipped // Only its nodes know how an earlier life left it.
		}
		startMs := t.starts[s.Life.Number-1] + s.StartMs
		r.Bars = append(r.Bars, bar{
			Left: t.percent(startMs), Width: t.percent(s.WallMs), State: state, Kind: kind,
			Title: plan.Duration(s.WallMs) + ", from " + plan.Duration(startMs),
		})
	}
	if len(turns) > 0 {
		r.Turn = turns[len(turns)-1].anchor
	}
	if attempts := attemptsOf(run, v, turns); len(attempts) > 1 {
		r.Attempts = attempts
	}
	r.Whole = wholeOutcome(v)
}

// longestAnswer bounds an output in the timeline. An agent's is whole in its transcript.
const longestAnswer = 4000

// wholeOutcome returns what a visit ended with: a check's report, an output, or a failure that began there.
func wholeOutcome(v *progress.Visit) string {
	switch {
	case v.Unlanded():
		return v.Landing.Refused
	case v.End == nil:
		return ""
	case beganAt(v, v.End.Error):
		return v.End.Error.Error()
	case v.Site.Kind() == flow.KindCheck:
		_, report := v.CheckResult()
		return report
	case len(v.Children) > 0:
		return ""
	}
	return styled.Clip(show(v.End.Output, v.Site.Type), longestAnswer)
}

// beganAt reports whether a failure, which may be nil, is the visit's own and not that of a visit under it.
func beganAt(v *progress.Visit, failure *agent.Failure) bool {
	if failure == nil {
		return false
	}
	passedOn := failure.Kind == journal.Child || failure.Kind == agent.Stopped || failure.Kind == journal.Cancelled
	return !passedOn || len(v.Children) == 0
}
