package experiment

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/gittest"
	"github.com/combo-flows/combo/runner/launch"
	"github.com/combo-flows/combo/runner/rundir"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	goleak.VerifyTestMain(m)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestWilson(t *testing.T) {
	for trials, want := range map[[2]int]Rate{
		{81, 263}: {0.308, 0.2553, 0.3662}, {0, 20}: {0, 0, 0.1611}, {1, 29}: {0.0345, 0.0061, 0.1718}, {20, 20}: {1, 0.8389, 1},
	} {
		if got := Wilson(trials[0], trials[1]); got != want {
			t.Errorf("%v gives %v, want %v", trials, got, want)
		}
	}
}

func TestShardsPartitionTheMatrixEvenly(t *testing.T) {
	for repeat := 1; repeat <= 7; repeat++ {
		design := Design{Models: []string{"a", "b", "c"}, Repeat: repeat}
		for count := 1; count <= 3*repeat; count++ {
			seen := map[string]int{}
			for index := 1; index <= count; index++ {
				cells, ofModel := design.cells(Shard{index, count}), map[string]int{}
				for _, cell := range cells {
					seen[cell.Name()]++
					ofModel[cell.Model]++
				}
				if most := (repeat + count - 1) / count; len(cells) == 0 || max(ofModel["a"], ofModel["b"], ofModel["c"]) > most {
					t.Errorf("shard %d/%d of %d repeats has %v", index, count, repeat, ofModel)
				}
			}
			for _, cell := range design.cells(Shard{}) {
				if seen[cell.Name()] != 1 {
					t.Errorf("%d shards of %d repeats run %s %d times", count, repeat, cell.Name(), seen[cell.Name()])
				}
			}
		}
	}
}

func TestAMergeNeverPicksBetweenTwoRuns(t *testing.T) {
	design := Design{Flow: "f", Models: []string{"a"}, Repeat: 1}
	table := func(state State, run string) string {
		path := filepath.Join(t.TempDir(), "table.json")
		must(0, rundir.SaveJSON(path, tabulate(design, Shard{}, []Cell{{Model: "a", Repeat: 1, State: state, RunID: run}})))
		return path
	}
	if _, err := Merge(table(Failed, "1"), table(Passed, "2")); err == nil || !strings.Contains(err.Error(), "their own run of the cell a#1") {
		t.Errorf("the error is %v", err)
	}
	if merged := must(Merge(table(Paused, "1"), table(Failed, "1"), table(Stopped, "2"))); merged.Cells[0].State != Failed {
		t.Errorf("the cell is %+v", merged.Cells[0])
	}
}

// driver is a model whose turn is a function.
type driver func(context.Context, *agent.Work) error

func (driver) Model(_ *catalog.Agent, turn agent.Turn) string { return turn.Model }

func (d driver) Run(ctx context.Context, work *agent.Work) (agent.Reply, error) {
	return agent.Reply{Text: "done"}, d(ctx, work)
}

func setUp(t testing.TB, turn driver) (gittest.Repo, *project.Project, Request) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	repo := gittest.New(
		t,
		map[string]string{".pi/flows/f.md": "---\nname: f\ndescription: d\ninput: string\nnodes: [{ id: go, agent: coder }]\n---\n## go\nGo.\n"},
	)
	request := Request{Request: launch.Request{Flow: "f", Input: ""}, Models: []string{"a", "b"}, Repeat: 2}
	request.Drivers = map[string]agent.Driver{agent.Native: turn}
	return repo, must(project.Open(project.Options{Dir: repo.Dir, Home: t.TempDir(), UserDir: t.TempDir()})), request
}

func TestCancelledCellsKeepTheirWorkAndLeaveNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	wrote := make(chan struct{})
	repo, p, request := setUp(t, func(turn context.Context, work *agent.Work) error {
		path := filepath.Join(work.Dir, "log")
		earlier, _ := os.ReadFile(path)
		if err := os.WriteFile(path, append(earlier, work.Model...), 0o600); err != nil || ctx.Err() != nil {
			return err
		}
		wrote <- struct{}{}
		<-turn.Done()
		return turn.Err()
	})
	go func() {
		<-wrote
		<-wrote
		cancel()
	}()
	request.Parallel = 2
	if table := must(
		must(Start(ctx, p, request)).Run(ctx, Watch{}),
	); len(table.Missing) != 4 ||
		strings.Contains(repo.Git("worktree", "list"), "\n") {
		t.Errorf("the cancel left %+v and %s", table.Cells, repo.Git("worktree", "list"))
	}
	var logs []string
	for _, cell := range must(must(Resume(t.Context(), p, "", request.Options, 4)).Run(t.Context(), Watch{})).Cells {
		logs = append(logs, repo.Git("show", cell.Branch+":log"))
	}
	if diff := cmp.Diff([]string{"aa", "a", "bb", "b"}, logs); diff != "" {
		t.Errorf("the cells' work:\n%s", diff)
	}
}

func TestACellThatCannotBeRecordedGoesNoFurther(t *testing.T) {
	repo, p, request := setUp(t, func(context.Context, *agent.Work) error { return nil })
	// With uncommitted work, the step after the record moves the copy's HEAD off the pinned commit.
	repo.Write("draft", "mine")
	request.IncludeChanges = true
	e := must(Start(t.Context(), p, request))
	trial := e.trialOf(Cell{Model: "a", Repeat: 1})
	if err := os.MkdirAll(filepath.Join(trial.dir, recordFile, "in the way"), 0o700); err != nil {
		t.Fatal(err)
	}
	if _, err := trial.open(t.Context()); err == nil {
		t.Error("the cell started with no record")
	}
	if head := repo.At(trial.Copy.Dir).Git("rev-parse", "HEAD"); head != e.Pin.Commit || head == e.Pin.Head {
		t.Errorf("the copy is at %s, and the pin is %+v", head, e.Pin)
	}
}

// BenchmarkCell is what a cell costs beyond its model: a copy, a run directory and the table.
func BenchmarkCell(b *testing.B) {
	_, p, request := setUp(b, func(context.Context, *agent.Work) error { return nil })
	request.Models, request.Repeat = []string{"a"}, b.N
	must(must(Start(b.Context(), p, request)).Run(b.Context(), Watch{}))
}
