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
)

// who returns the agent that a visit ran, or that a node names, else the node's kind. v may be nil.
func who(node *flow.Node, v *progress.Visit) string {
	switch {
	case node.Kind() != flow.KindAgent:
		return string(node.Kind())
	case v != nil && v.End != nil && v.End.Agent != "":
		return v.End.Agent
	case v != nil && len(v.Spans) > 0:
		if name, _, found := strings.Cut(v.Spans[len(v.Spans)-1].Subagent, "#"); found {
			return name
		}
	}
	return Subject(node)
}

// detail says how a node's visit ended, or how far it is.
func detail(run *progress.Run, v *progress.Visit) string {
	var n notes
	switch {
	case v.End == nil:
		n.soFar(run, v)
	case v.End.OK:
		n.outcome(run, v)
	case v.End.Error == nil:
	case (v.End.Error.Kind == journal.Child || v.End.Error.Kind == agent.Stopped) && len(v.Children) > 0:
		// The step of the origin has the message.
		if v.Site.Fork() != nil {
			n.add(true, tally(run, v))
		}
	default:
		n.add(true, preview(v.End.Error.Error()))
	}
	if v.End != nil {
		n.add(!v.End.OK && v.Node.Continue && run.VisitState(v) == progress.Failed, "the run went on")
		if v.End.Attempts > 1 {
			return fmt.Sprintf("(attempt %d) %s", v.End.Attempts, strings.Join(n, "; "))
		}
	}
	return strings.Join(n, "; ")
}

func (n *notes) soFar(run *progress.Run, v *progress.Visit) {
	switch spec := v.Node.Spec.(type) {
	case *flow.Agent:
		n.add(v.Attempt > 1, fmt.Sprintf("attempt %d of %d", v.Attempt, 1+spec.Retry))
		if len(v.Activity) > 0 {
			n.add(v.Activity[0].CallCount > 0, styled.Count(v.Activity[0].CallCount, "tool call"))
		}
	case *flow.Loop:
		n.add(true, fmt.Sprintf("iteration %d of at most %d", max(len(v.Arms()), 1), spec.Max))
	case *flow.Map, *flow.Parallel:
		n.add(true, tally(run, v))
	default:
		n.add(v.Node.Kind() != flow.KindChoice, Subject(v.Node))
	}
}

func (n *notes) outcome(run *progress.Run, v *progress.Visit) {
	switch spec := v.Node.Spec.(type) {
	case *flow.Choice:
		if taken, ok := v.Taken(); ok {
			name, when := armName(v.Node, taken)
			n.add(true, Arm{Name: name, When: when}.Title())
		}
	case *flow.Loop:
		how := "converged in "
		if v.End.Converged != nil && !*v.End.Converged {
			how = "not converged after "
		}
		n.add(true, how+styled.Count(len(v.Arms()), "iteration"))
	case *flow.Map, *flow.Parallel:
		n.add(true, tally(run, v))
	case *flow.Call:
		n.add(true, spec.Flow.Name)
		n.add(len(v.Children) == 0, previewValue(v.End.Output, v.Node.Type))
	case *flow.Check:
		result, _ := v.End.Output.(map[string]any)
		report, _ := result["report"].(string)
		report = strings.TrimSpace(report)
		n.add(result["passed"] == true, "passed")
		n.add(result["passed"] != true, "did not pass")
		n.add(result["passed"] != true && report != "", preview(report[strings.LastIndexByte(report, '\n')+1:]))
	default:
		n.add(true, previewValue(v.End.Output, v.Node.Type))
	}
}

func amiss(run *progress.Run, v *progress.Visit) bool {
	if v.Number > 0 {
		return v.Unlanded()
	}
	switch v.Node.Kind() {
	case flow.KindCheck:
		result, _ := v.End.Output.(map[string]any)
		return result["passed"] != true
	case flow.KindLoop:
		return v.End.Converged != nil && !*v.End.Converged
	case flow.KindMap, flow.KindParallel:
		return slices.ContainsFunc(v.Children, func(arm *progress.Visit) bool { return arm.Unlanded() || run.VisitState(arm) != progress.OK })
	}
	return false
}

// tally counts the arms of a map or a parallel by how they went.
func tally(run *progress.Run, block *progress.Visit) string {
	arms, counts, unlanded := block.Arms(), map[progress.State]int{}, 0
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

func armLabel(block *flow.Node, number int) string {
	return strings.TrimPrefix(progress.ArmStep(block, number), "/")
}

// armDetail says whether an arm's patch failed to land, and gives its item. arm may be nil.
func armDetail(block *progress.Visit, number int, arm *progress.Visit) string {
	var n notes
	if arm.Unlanded() {
		n.add(true, strings.TrimSuffix("not landed: "+preview(arm.Landing.Refused), ": "))
	}
	if spec, ok := block.Node.Spec.(*flow.Map); ok && spec.From == nil {
		n.add(true, preview(spec.Items[number-1]))
	} else if ok && number <= len(block.Items) {
		n.add(true, previewItem(block.Items[number-1], spec.From.Type.Elem))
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
