package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/progress"
	"github.com/combo-flows/combo/runner/sites"
)

// who returns the agent that a visit ran, or that a node names, else the node's kind. v may be nil.
func who(node *flow.Node, v *progress.Visit) string {
	if node.Kind() != flow.KindAgent {
		return string(node.Kind())
	}
	if v != nil && v.Agent() != "" {
		return v.Agent()
	}
	return Subject(node)
}

// detail says how a node's visit ended, or how far it is.
func detail(run *progress.Run, v *progress.Visit) string {
	if v.End == nil {
		return soFar(run, v)
	}
	var n notes
	if v.End.OK {
		n = outcome(run, v)
	} else {
		n = failure(run, v)
	}
	text := strings.Join(n, "; ")
	for _, fallback := range slices.Backward(v.Fallbacks) {
		text = "(fallback " + fallback.Model + ") " + text
	}
	if v.Reused != nil {
		return "(reused) " + text
	}
	if v.End.Attempts > 1 {
		return fmt.Sprintf("(attempt %d) %s", v.End.Attempts, text)
	}
	return text
}

// soFar says how far a visit is that has not ended.
func soFar(run *progress.Run, v *progress.Visit) string {
	var n notes
	switch spec := v.Site.Spec.(type) {
	case *flow.Agent:
		n.add(v.Attempt > 1, fmt.Sprintf("attempt %d of %d", v.Attempt, max(1+spec.Retry, v.Attempt)))
		if len(v.Activity) > 0 {
			calls := v.Activity[0].CallCount
			n.add(calls > 0, styled.Count(calls, "tool call"))
		}
	case *flow.Loop:
		n.add(true, fmt.Sprintf("iteration %d of at most %d", max(len(v.Arms()), 1), spec.Max))
	case *flow.Map, *flow.Parallel:
		n.add(true, tally(run, v))
	case *flow.Check, *flow.Run, *flow.Commit, *flow.Ask, *flow.Call, *flow.Require, *flow.Value:
		n.add(true, Subject(v.Site.Node))
	case *flow.Choice:
		// The steps under it show which case it took.
	}
	return strings.Join(n, "; ")
}

// outcome says what a visit gave that ended ok.
func outcome(run *progress.Run, v *progress.Visit) notes {
	var n notes
	switch spec := v.Site.Spec.(type) {
	case *flow.Agent, *flow.Run, *flow.Commit, *flow.Ask, *flow.Value:
		n.add(true, previewValue(v.End.Output, v.Site.Type))
	case *flow.Choice:
		n.add(CaseTaken(v) != "", CaseTaken(v))
	case *flow.Loop:
		iterations := styled.Count(len(v.Arms()), "iteration")
		converged := run.Outcome(v) == progress.OK
		n.add(converged, "converged in "+iterations)
		n.add(!converged, "not converged after "+iterations)
	case *flow.Map, *flow.Parallel:
		n.add(true, tally(run, v))
	case *flow.Call:
		n.add(true, spec.Flow.Name)
		// A dry run can answer a call whole, and then no step under it shows its output.
		n.add(len(v.Children) == 0, previewValue(v.End.Output, v.Site.Type))
	case *flow.Require:
		n.add(true, Subject(v.Site.Node))
	case *flow.Check:
		passed, report := v.CheckResult()
		report = strings.TrimSpace(report)
		n.add(passed, "passed")
		n.add(!passed, "did not pass")
		n.add(!passed && report != "", preview(lastLine(report)))
	}
	return n
}

// CaseTaken returns the [Arm.Title] of the case that a visit took. It is empty until that is known, and for a node that is no choice.
func CaseTaken(v *progress.Visit) string {
	taken, known := v.Taken()
	if !known || v.Site.Kind() != flow.KindChoice {
		return ""
	}
	name, when := armName(v.Site.Node, taken)
	return Arm{Name: name, When: when}.Title()
}

// failure says why a visit did not end ok.
func failure(run *progress.Run, v *progress.Visit) notes {
	var n notes
	if err := v.End.Error; err != nil {
		// The message is shown once, on the step where the failure began.
		beganInside := (err.Kind == journal.Child || err.Kind == agent.Stopped) && len(v.Children) > 0
		if !beganInside {
			n.add(true, preview(err.Error()))
		} else if v.Site.Fork() != nil {
			n.add(true, tally(run, v))
		}
	}
	n.add(v.Site.Continue && run.VisitState(v) == progress.Failed, "the run went on")
	return n
}

// tally counts the arms of a map or a parallel by how they went.
func tally(run *progress.Run, block *progress.Visit) string {
	arms := block.Arms()
	counts := map[progress.State]int{}
	unlanded := 0
	for _, arm := range arms {
		counts[run.VisitState(arm)]++
		if arm.Unlanded() {
			unlanded++
		}
	}
	var n notes
	n.add(block.End == nil, fmt.Sprintf("%d of %d ok", counts[progress.OK], len(arms)))
	n.add(block.End != nil, fmt.Sprintf("%d ok", counts[progress.OK]))
	for _, state := range []progress.State{progress.Failed, progress.Stopped, progress.Running} {
		n.add(counts[state] > 0, fmt.Sprintf("%d %s", counts[state], state))
	}
	n.add(unlanded > 0, fmt.Sprintf("%d not landed", unlanded))
	return strings.Join(n, ", ")
}

func armLabel(block *sites.Site, number int) string {
	return strings.TrimPrefix(block.ArmStep(number), "/")
}

// armDetail says whether an arm's patch failed to land, and gives its item. arm may be nil.
func armDetail(block *progress.Visit, number int, arm *progress.Visit) string {
	var n notes
	if arm.Unlanded() {
		n.add(true, strings.TrimSuffix("not landed: "+preview(arm.Landing.Refused), ": "))
	}
	if spec, isMap := block.Site.Spec.(*flow.Map); isMap {
		switch {
		case spec.From == nil:
			n.add(true, preview(spec.Items[number-1]))
		case number <= len(block.Items):
			n.add(true, previewItem(block.Items[number-1], spec.From.Type.Elem))
		}
	}
	return strings.Join(n, "; ")
}

// previewItem shows an object that has one field as that field.
func previewItem(item any, t *types.Type) string {
	if object, ok := item.(map[string]any); ok && len(t.Fields) == 1 {
		return previewValue(object[t.Fields[0].Name], t.Fields[0].Type)
	}
	return previewValue(item, t)
}

func previewValue(value any, t *types.Type) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return cmp.Or(preview(value), strconv.Quote(""))
	}
	return preview(string(types.Marshal(value, t, "")))
}
