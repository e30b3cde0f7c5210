package show

import (
	"fmt"
	"strings"

	"github.com/combo-flows/combo/dryrun"
	"github.com/combo-flows/combo/dryrun/flowtest"
	"github.com/combo-flows/combo/faults/styled"
)

// Test draws whether a test passed, then each expectation that it did not meet, at its line.
func Test(outcome flowtest.Outcome) []styled.Line {
	if outcome.OK() && outcome.Test.Rule != nil {
		return []styled.Line{good(outcome.Test.Name).Add(styled.Faint, "  proved on every path")}
	}
	if outcome.OK() {
		return []styled.Line{good(outcome.Test.Name)}
	}
	return append([]styled.Line{bad(outcome.Test.Name), nil}, outcome.Lines()...)
}

// Coverage draws how many of a flow's own nodes, cases and loop exits its tests reach, and lists the rest.
func Coverage(c flowtest.Coverage) []styled.Line {
	var counts []string
	for _, kind := range []dryrun.GoalKind{dryrun.NodeGoal, dryrun.CaseGoal, dryrun.ExitGoal} {
		if reached, all := c.Count(kind); all > 0 {
			counts = append(counts, fmt.Sprintf("%d of %s", reached, styled.Count(all, string(kind))))
		}
	}
	lines := []styled.Line{styled.New(styled.Plain, "coverage: "+strings.Join(counts, ", "))}
	for _, goal := range c.Missed {
		lines = append(lines, missed("no test reaches ", goal))
	}
	return lines
}
