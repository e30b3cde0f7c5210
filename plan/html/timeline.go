package html

import (
	"fmt"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/progress"
)

// timeline lays the lives end to end, leaving out the time between them.
type timeline struct {
	WallMs float64
	Rows   []timelineRow
	// Resumes are where each later life starts, in percent.
	Resumes []float64
}

type timelineRow struct {
	plan.Step
	// Anchor leads to the visit's first turn, if there is a transcript of it.
	Anchor string
	Bars   []bar
	// Whole is the text that the outcome only starts, and that no transcript holds.
	Whole string
}

// bar is a visit's time in one life. Left and Width are in percent.
type bar struct {
	Left, Width float64
	State       progress.State
	Kind, Title string
}

func newTimeline(run *progress.Run, anchors map[string]string) timeline {
	var t timeline
	starts := make([]float64, len(run.Lives))
	for i, life := range run.Lives {
		starts[i] = t.WallMs
		t.WallMs += life.Usage().WallMs
	}
	percent := func(ms float64) float64 { return float64(int(10000*ms/max(t.WallMs, 1e-3))) / 100 }
	bars := map[string][]bar{}
	whole := map[string]string{}
	for i, life := range run.Lives {
		if i > 0 {
			t.Resumes = append(t.Resumes, percent(starts[i]))
		}
		for _, span := range life.Spans {
			// A journal has a visit's times only with its end.
			if span.End == nil {
				continue
			}
			startMs := starts[i] + span.StartMs
			whole[span.Path] = wholeOutcome(span.End)
			bars[span.Path] = append(bars[span.Path], bar{
				Left: percent(startMs), Width: percent(span.End.WallMs), State: run.SpanState(span), Kind: span.Kind,
				Title: fmt.Sprintf("%s: %s, from %s", span.Path, plan.Duration(span.End.WallMs), plan.Duration(startMs)),
			})
		}
	}
	for _, step := range plan.Steps(run, plan.View{Every: true}) {
		t.Rows = append(t.Rows, timelineRow{step, anchors[step.Path], bars[step.Path], whole[step.Path]})
	}
	return t
}

// wholeOutcome returns a check's report, or the message of a failure at its origin.
func wholeOutcome(end *journal.VisitEnd) string {
	if end.Error != nil && end.Error.Kind != journal.Child {
		return end.Error.Message
	}
	if result, ok := end.Output.(map[string]any); ok && end.Kind == string(flow.KindCheck) {
		report, _ := result["report"].(string)
		return report
	}
	return ""
}
