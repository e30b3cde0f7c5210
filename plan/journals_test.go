package plan_test

import (
	"encoding/json"
	"io"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/combo-flows/combo/check/checktest"
	"github.com/combo-flows/combo/dryrun"
	"github.com/combo-flows/combo/dryrun/answers"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/plan/html"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/progress"
	"github.com/combo-flows/combo/runner/sites"
)

// TestTheWalkersJournals draws what the real walker writes for each conformance case, an entry at a time.
func TestTheWalkersJournals(t *testing.T) {
	paths, _ := filepath.Glob("../testdata/conformance/dryrun/*.txtar")
	drawn := 0
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		must(t, err)
		files := checktest.FromArchive(archive)
		f := checktest.Flow(t, files, "f")
		tree := sites.Of(f)
		var options dryrun.Options
		must(t, json.Unmarshal([]byte(files["input.json"]), &options.Input))
		options.From, _, err = journal.Parse([]byte(files["from.jsonl"]))
		must(t, err)
		options.Answers, _ = answers.Parse(tree, source.NewFile("answers.json", files["answers.json"]))
		result, err := dryrun.Run(t.Context(), tree, options)
		if err != nil {
			continue // The case is of a resume that is refused.
		}
		drawn++
		t.Run(filepath.Base(path), func(t *testing.T) {
			run := progress.New(f, options.From...)
			for _, entry := range result.Journal {
				run.Add(entry)
				fits(t, plan.RunLines(run, plan.View{Width: 20, Height: 5}), 20, 5)
			}
			showsEveryEnd(t, run, result.Journal)
			must(t, html.Write(io.Discard, html.Run{Progress: run}))
			if got, want := run.Lives[len(run.Lives)-1].Usage().Turns, result.End.Usage.Turns; got != want {
				t.Errorf("counted %d turns, and the walker %d", got, want)
			}
		})
	}
	if drawn < 100 {
		t.Errorf("only %d cases ran", drawn)
	}
}

func fits(t *testing.T, lines []styled.Line, width, height int) {
	t.Helper()
	for _, line := range lines {
		if line.Width() > width || len(lines) > height {
			t.Fatalf("this is past %d by %d:\n%s", width, height, styled.Join(lines))
		}
	}
}

func showsEveryEnd(t *testing.T, run *progress.Run, entries []journal.Entry) {
	t.Helper()
	view, shown := plan.View{Every: true}, map[string]progress.State{}
	for _, step := range plan.Steps(run, view) {
		shown[step.Path] = step.State
		if step.State == progress.Running {
			t.Errorf("%s is %s:\n%s", step.Path, step.State, styled.Join(plan.RunLines(run, view)))
		}
	}
	for _, entry := range entries {
		end, isEnd := entry.(*journal.VisitEnd)
		if !isEnd {
			continue
		}
		if state := shown[end.Path]; state == "" || (state == progress.OK || state == progress.BadNews) != end.OK {
			t.Errorf("%s is shown as %q:\n%s", end.Path, shown[end.Path], styled.Join(plan.RunLines(run, view)))
		}
	}
}
