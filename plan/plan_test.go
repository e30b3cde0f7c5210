package plan_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/combo-flows/combo/check/checktest"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/progress"
)

var update = flag.Bool("update", false, "rewrite the expected drawings")

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// drawings are the files that a case may expect.
func drawings(t *testing.T, run *progress.Run) map[string]string {
	now := time.Date(2027, 1, 2, 7, 0, 19, 0, time.UTC)
	frame := func(view plan.View) string {
		return styled.Join(append([]styled.Line{plan.Heading(run, view)}, plan.RunLines(run, view)...))
	}
	usage, err := json.MarshalIndent(run.Summary(), "", " ")
	must(t, err)
	return map[string]string{
		"plan":       styled.Join(plan.New(run.Flow).Lines()),
		"every":      frame(plan.View{Every: true, NoFigures: true}),
		"folded":     frame(plan.View{Now: now}),
		"narrow":     frame(plan.View{Now: now, Width: 24, Height: 8}),
		"usage":      styled.Join(plan.UsageLines(run.Summary())),
		"usage.json": string(usage) + "\n",
	}
}

func TestDrawings(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			must(t, err)
			files := checktest.FromArchive(archive)
			entries, _, err := journal.Parse([]byte(files["journal.jsonl"]))
			must(t, err)
			// A case with no flow is a job.
			f := flow.Job("job")
			if files[".pi/flows/f.md"] != "" {
				f = checktest.Flow(t, files, "f")
			}
			run := progress.New(f, entries...)
			for line := range strings.Lines(files["events.jsonl"]) {
				var event agent.Event
				must(t, json.Unmarshal([]byte(line), &event))
				run.See(event)
			}
			drawn := drawings(t, run)
			for i, file := range archive.Files {
				if got, expected := drawn[file.Name]; expected && *update {
					archive.Files[i].Data = []byte(got)
				} else if diff := cmp.Diff(string(file.Data), got); expected && diff != "" {
					t.Errorf("%s (-want +got):\n%s", file.Name, diff)
				}
			}
			if *update {
				must(t, os.WriteFile(path, txtar.Format(archive), 0o644))
			}
		})
	}
}

// doubling returns the first of n flows that each call the next twice.
func doubling(t testing.TB, n int) *flow.Flow {
	files := checktest.Files{}
	for i := range n {
		nodes := fmt.Sprintf("[{id: a, flow: f%d, input: input}, {id: b, flow: f%[1]d, input: input}]", i+1)
		if i == n-1 {
			nodes = "[{id: a, check: t.sh}]"
		}
		files[fmt.Sprintf(".pi/flows/f%d.md", i)] = fmt.Sprintf("---\nname: f%d\ndescription: d\ninput: string\nnodes: %s\n---\n", i, nodes)
	}
	return checktest.Flow(t, files, "f0")
}

func TestRepeatedCallsAreDrawnOnce(t *testing.T) {
	f := doubling(t, 16)
	if rows, steps := len(plan.New(f).Document().Nodes), len(plan.Steps(progress.New(f), plan.View{})); rows != 31 || steps != 2 {
		t.Errorf("got %d rows and %d steps, want 31 and 2", rows, steps)
	}
}

func TestFigures(t *testing.T) {
	got := fmt.Sprintln(plan.Duration(999.9), plan.Duration(1000), plan.Duration(9990),
		plan.Duration(72e3), plan.Duration(72e5), plan.Duration(flow.Saturated),
		plan.Tokens(999), plan.Tokens(9949), plan.Tokens(9950), plan.Tokens(999500), plan.Tokens(agent.Unknown()),
		plan.Cost(0), plan.Cost(0.0001), plan.Cost(0.12), plan.Cost(0.9999), plan.Cost(agent.Unknown()))
	if want := "999ms 1s 9.9s 1m12s 2h 104249991d8h 999 9.9k 10k 1.0M ? $0.00 <$0.001 $0.120 $1.00 $?\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func BenchmarkPlan(b *testing.B) {
	for name, f := range map[string]*flow.Flow{"build": checktest.Flow(b, nil, "build"), "doubling": doubling(b, 16)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				plan.New(f).Lines()
			}
		})
	}
}

func BenchmarkRunLines(b *testing.B) {
	f := checktest.Text(b, "---\nname: f\ndescription: d\ninput: [string]\n"+
		"nodes: [{id: each, map-from: input, max: 100000, do: [{id: look, agent: reader}]}]\n---\n## look\nLook.\n")
	for _, visits := range []int{1000, 100000} {
		var entries []journal.Entry
		for i := range visits {
			entries = append(entries, &journal.VisitEnd{Visit: journal.Visit{Path: fmt.Sprintf("each[%d]/look", i+1)}, OK: true, Output: "seen"})
		}
		b.Run(fmt.Sprint("every/", visits), func(b *testing.B) {
			for b.Loop() {
				plan.RunLines(progress.New(f, entries...), plan.View{Every: true, NoFigures: true})
			}
		})
		run := progress.New(f, entries...)
		b.Run(fmt.Sprint("frame/", visits), func(b *testing.B) {
			for b.Loop() {
				plan.RunLines(run, plan.View{Width: 100, Height: 40})
			}
		})
	}
}
