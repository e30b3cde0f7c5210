package live

import (
	"fmt"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/progress"
)

// plain returns what a log says of an update that the run has just taken in.
func plain(run *progress.Run, u update) []styled.Line {
	path := ""
	switch e := u.entry.(type) {
	case *journal.TurnStart:
		path = e.Path
	case *journal.VisitStart:
		if logsStart(flow.Kind(e.Kind)) {
			path = e.Path
		}
	case *journal.VisitEnd:
		path = e.Path
	case *journal.CopyLanded:
		if !e.Landed {
			path = e.Path
		}
	}
	if step, ok := plan.StepAt(run, path, plan.View{}); ok {
		return []styled.Line{step.Line()}
	}
	if e := u.event; e.Type == agent.RequestRetried {
		return []styled.Line{styled.New(styled.Warning, fmt.Sprintf("  %s  retrying in %s: %s", e.Visit, plan.Duration(e.WaitMs), e.Text))}
	}
	return nil
}

// logsStart reports whether a log has a line for the start of a visit of that kind, and not only for its end.
func logsStart(kind flow.Kind) bool {
	switch kind {
	case flow.KindCheck, flow.KindRun:
		return true
	case flow.KindAgent:
		// Each of its turns has a line.
	case flow.KindCommit, flow.KindAsk:
		// The first is quick, and the second shows its question.
	case flow.KindRequire, flow.KindValue:
		// They take no time.
	case flow.KindChoice, flow.KindParallel, flow.KindMap, flow.KindLoop, flow.KindCall:
		// The nodes under them have lines.
	}
	return false
}

// noteOf returns the lines of an event that every display keeps.
func noteOf(event agent.Event) []styled.Line {
	switch event.Type {
	case agent.Noted:
		return styled.Lines(styled.Faint, "  ", event.Text)
	case agent.Steered:
		return styled.Lines(styled.Accent, "  ", event.Subagent+" is steered: "+event.Text)
	case agent.SteerDropped:
		return styled.Lines(styled.Warning, "  ", "the turn of "+event.Subagent+" ended before it read: "+event.Text)
	}
	return nil
}
