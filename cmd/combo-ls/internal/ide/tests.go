package ide

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/combo-flows/combo/dryrun"
	"github.com/combo-flows/combo/dryrun/flowtest"
	"github.com/combo-flows/combo/dryrun/show"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/progress"
)

// Test runs the test or the rule of that ID, or with none all those of the flow. A broken rule comes with its dry run.
func (d *Document) Test(ctx context.Context, id string) (Result, error) {
	suite, err := d.suite()
	if err != nil {
		return Result{}, err
	}
	if id == "" {
		return testAll(ctx, suite)
	}
	outcome, err := testOne(ctx, suite, id)
	if err != nil {
		return Result{}, err
	}
	return d.present(ctx, suite, outcome)
}

// Breach makes the run that breaks a rule the flow's last run, and returns its answers file.
func (d *Document) Breach(ctx context.Context, id string) (string, error) {
	suite, err := d.suite()
	if err != nil {
		return "", err
	}
	outcome, err := testOne(ctx, suite, id)
	if err != nil {
		return "", err
	}
	if outcome.Breach == nil {
		return "", fmt.Errorf("no run is known to break %q now, so run it again", outcome.Test.Name)
	}
	_, err = d.present(ctx, suite, outcome)
	return outcome.BreachAnswers(), err
}

// suite returns the tests of the flow that the document is, or is about, unless a fault keeps them from running.
func (d *Document) suite() (*flowtest.Suite, error) {
	f, err := d.checkedFlow()
	if err != nil {
		return nil, err
	}
	path := d.Buffer.File.Path
	if d.kind == answersFile {
		path = f.File.Path
	}
	// The document's own view holds an older text of the document.
	v, err := d.snapshot.newView(d.Buffer.File.Path, false)
	if err != nil {
		return nil, err
	}
	suite, err := v.suiteOf(path)
	if err != nil {
		return nil, err
	}
	if obstacles := suite.Obstacles(); len(obstacles) > 0 {
		return nil, needsRepair(filepath.Base(suite.File.Path), len(obstacles))
	}
	return suite, nil
}

// suiteOf loads a test file, or that of a flow.
func (v *view) suiteOf(path string) (*flowtest.Suite, error) {
	files, err := v.project.Tests(path)
	if err != nil {
		return nil, err
	}
	return flowtest.Load(files[0]), nil
}

func testOne(ctx context.Context, suite *flowtest.Suite, id string) (flowtest.Outcome, error) {
	i := slices.IndexFunc(suite.Tests, func(t *flowtest.Test) bool { return t.ID == id })
	if i < 0 {
		return flowtest.Outcome{}, fmt.Errorf("there is no test %q", id)
	}
	outcome := suite.Tests[i].Run(ctx)
	return outcome, ctx.Err()
}

// present draws an outcome above its dry run, if it has one, and makes that the flow's last run.
func (d *Document) present(ctx context.Context, suite *flowtest.Suite, outcome flowtest.Outcome) (Result, error) {
	ran, lines, err := dryRunOf(ctx, suite, outcome)
	if err != nil {
		return Result{}, err
	}
	title := "Test: "
	if outcome.Test.Rule != nil {
		title = "Rule: "
	}
	result := Result{title + outcome.Test.Name, outcome.OK(), styled.Join(append(show.Test(outcome), lines...))}
	if ran != nil {
		f := suite.Flow.Flow
		t := traceOf(progress.New(f, ran.Journal...), f.File.Path)
		// What counts is the test's verdict, and it may well expect the run to fail.
		t.State = progress.Failed
		if outcome.OK() {
			t.State = progress.OK
		}
		d.remember(t, result)
	}
	return result, nil
}

// dryRunOf draws, below a blank line, the run that a test made or that breaks a rule. There may be none.
func dryRunOf(ctx context.Context, suite *flowtest.Suite, outcome flowtest.Outcome) (*dryrun.Result, []styled.Line, error) {
	options, ran := outcome.Test.Options, outcome.Result
	view := show.RunView{Answers: filepath.Base(suite.File.Path)}
	if outcome.Breach != nil {
		var err error
		options, ran, err = outcome.Replay(ctx)
		if err != nil {
			return nil, nil, err
		}
		view.Answers = "the counterexample"
	}
	if ran == nil {
		return nil, nil, nil
	}
	if outcome.OK() {
		ran.Turns = nil // only a miss makes the prompts worth their room
	}
	return ran, append([]styled.Line{nil}, show.Run(suite.Flow.Flow, options, ran, view)...), nil
}

func testAll(ctx context.Context, suite *flowtest.Suite) (Result, error) {
	suite.Run(ctx)
	var lines []styled.Line
	for _, outcome := range suite.Outcomes {
		// A suite keeps no test's run, so only a broken rule has one here.
		_, replay, err := dryRunOf(ctx, suite, outcome)
		if err != nil {
			return Result{}, err
		}
		lines = append(lines, show.Test(outcome)...)
		if replay != nil {
			lines = append(append(lines, replay...), nil)
		}
	}
	tally := flowtest.Describe([]*flowtest.Suite{suite}, false)
	lines = append(lines, nil, styled.New(styled.Plain, fmt.Sprintf("%d passed, %d failed", tally.Passed, tally.Failed)))
	return Result{"Tests", tally.OK, styled.Join(append(lines, show.Coverage(suite.Coverage)...))}, ctx.Err()
}
