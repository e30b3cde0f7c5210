package ide

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/dryrun/flowtest"
	"github.com/combo-flows/combo/dryrun/show"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/render"
	"github.com/combo-flows/combo/faults/styled"
)

// TestChoice is some of the tests and rules of one file, by their IDs.
type TestChoice struct {
	Path string
	// Only is empty for all of them.
	Only, Except []string
}

// TestRun is how one choice went.
type TestRun struct {
	// List is nil when the file could not be read.
	List *TestList
	// Obstacles kept every test from running. One may have no place.
	Obstacles []faults.Fault
	Outcomes  []flowtest.Outcome
	// Coverage is that of the flow, and then of each flow that it calls and that is not shipped.
	Coverage []flowtest.Coverage
	// Reads has the file name of each flow and agent that the outcomes depend on. It is
	// a name and no path, since a new file of that name may take the place of the one that was read.
	Reads []string
	// Text is the run as `combo test` draws it.
	Text string
}

// RunTests runs each choice in turn.
func (s *Snapshot) RunTests(ctx context.Context, choices []TestChoice, withCoverage bool) ([]TestRun, error) {
	views := s.folderViews()
	runs := make([]TestRun, len(choices))
	for i, choice := range choices {
		runs[i] = views.runTests(ctx, choice)
		// A test that is cancelled looks as if it had failed.
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if !withCoverage {
			runs[i].Coverage = nil
		}
		runs[i].Text = runs[i].draw(choice.Path)
	}
	return runs, nil
}

func (views folderViews) runTests(ctx context.Context, choice TestChoice) TestRun {
	var suite *flowtest.Suite
	v, err := views.of(choice.Path)
	if err == nil {
		suite, err = v.suiteOf(choice.Path)
	}
	if err != nil {
		return TestRun{Obstacles: []faults.Fault{{Code: faults.TestFailed, Message: err.Error()}}}
	}
	run := TestRun{List: new(listTests(suite.File)), Obstacles: suite.Obstacles()}
	suite.Tests = slices.DeleteFunc(suite.Tests, func(t *flowtest.Test) bool {
		return slices.Contains(choice.Except, t.ID) || len(choice.Only) > 0 && !slices.Contains(choice.Only, t.ID)
	})
	if len(suite.Tests) == 0 {
		return run
	}
	suite.Run(ctx)
	run.Outcomes = suite.Outcomes
	run.Reads = namesRead(suite.Flow.Flow)
	run.Coverage = []flowtest.Coverage{suite.Coverage}
	for _, callee := range suite.Callees {
		if !isShipped(callee.File.Path) {
			run.Coverage = append(run.Coverage, callee)
		}
	}
	return run
}

func namesRead(f *flow.Flow) (names []string) {
	for _, reached := range f.Reachable() {
		names = append(names, filepath.Base(reached.File.Path))
	}
	for _, agent := range f.Agents() {
		names = append(names, filepath.Base(agent.Entry.Path))
	}
	return names
}

func (run TestRun) draw(path string) string {
	lines := append([]styled.Line{styled.New(styled.Strong, faults.ShortPath(path))}, render.Text(run.Obstacles)...)
	for _, outcome := range run.Outcomes {
		lines = append(lines, show.Test(outcome)...)
	}
	if run.Coverage != nil {
		lines = append(lines, show.Coverage(run.Coverage[0])...)
	}
	return styled.Join(append(lines, nil))
}
