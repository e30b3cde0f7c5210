//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/combo-flows/combo/runner/experiment"
	"github.com/combo-flows/combo/runner/model/modeltest"
)

func tableOf(t *testing.T, process *started) (table experiment.Table) {
	t.Helper()
	if err := json.Unmarshal(process.stdout.Bytes(), &table); err != nil {
		t.Fatalf("%v:\n%s%s", err, &process.stdout, &process.stderr)
	}
	return table
}

// usersOwn is what no experiment may change or leave behind.
func (w *world) usersOwn() map[string]string {
	state := w.state()
	delete(state, "<commits>")
	state["<head>"] = w.Git("log", "--format=%H", "HEAD") + w.Git("symbolic-ref", "HEAD")
	state["<sockets>"] = fmt.Sprint(w.sockets())
	return state
}

// Each cell opens copies inside its own, commits, and is cut short after that.
func TestAnExperimentOnAFlowThatCommits(t *testing.T) {
	for name, signal := range map[string]os.Signal{"stopped": os.Interrupt, "killed": os.Kill} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			reached, tells := make(chan struct{}), 0
			model := &builder{under: "make/"}
			model.before = func(visit string, r modeltest.Request) {
				if visit != "tell" {
					return
				}
				model.mu.Lock()
				tells++
				held := tells == 2
				model.mu.Unlock()
				if held {
					close(reached)
					<-r.Context.Done()
				}
			}
			w := newWorld(t, shedFiles(), model.answer)
			w.shortTemp()
			before := w.usersOwn()
			first := w.start("experiment", "ship", "paint the shed", "--model", "lab/m", "--repeat", "2")
			first.reaches(reached)
			w.start("experiment", "--resume").exits(1, "is live in another process")
			same(t, "the cell's subagents", strings.Fields(w.start("attach", "--list").exits(0).stdout.String()), []string{"explorer#1", "tell"})
			_ = first.Process.Signal(signal)
			<-first.ended
			if signal == os.Interrupt {
				first.exits(130, "To go on: combo experiment --resume")
				same(t, "the user's own, after a stop", w.usersOwn(), before)
			}
			model.take()
			table := tableOf(t, w.start("experiment", "--resume", "--format", "json").exits(0))
			same(t, "the requests of the resume", model.take(), []string{"tell"})
			same(t, "the user's own", w.usersOwn(), before)
			same(t, "the cells that passed", table.Models[0].Passed, 2)
			for _, cell := range table.Cells {
				same(t, "the gate of "+cell.Name(), w.Git("show", cell.Branch+":gate.txt"), "gate\npainted, coat 1\nend")
			}
			same(t, "the cells' commits", w.Git("branch", "--list", "combo/*", "--format=%(subject)"), "Paint the shed\nPaint the shed")
			w.Git("apply", table.Cells[1].Patch)
			same(t, "the patched porch", w.Read("porch.txt"), "porch\npainted, coat 1\npainted, coat 2\nend\n")
		})
	}
}

// A retried job has a new clone and a new home, and the same folder.
func TestAShardGoesOnInAnotherClone(t *testing.T) {
	t.Parallel()
	reached := make(chan struct{})
	w := newWorld(t, localFiles(), func(r modeltest.Request) modeltest.Reply {
		if r.N == 3 {
			close(reached)
		}
		return modeltest.Reply{Text: "done", Hang: r.N == 3}
	})
	args := []string{
		"experiment",
		"note",
		"--model",
		"lab/m",
		"--repeat",
		"4",
		"--run-dir",
		filepath.Join(t.TempDir(), "shard"),
		"--format",
		"json",
	}
	first := w.start(args...)
	first.reaches(reached)
	first.kill()
	table := tableOf(t, worldAt(t, localFiles(), w.server.URL).start(args...).exits(0))
	same(t, "the cells that finished, and the requests", []int{table.Models[0].Finished, len(w.server.Requests())}, []int{4, 5})
}

func TestAProviderThatPausesHoldsOnlyItsOwnCells(t *testing.T) {
	t.Parallel()
	w := newWorld(t, localFiles(), func(r modeltest.Request) modeltest.Reply {
		if r.Model == "m" {
			return modeltest.Error(402, "no credit")
		}
		return modeltest.Text("done")
	})
	table := tableOf(
		t,
		w.start("experiment", "note", "--model", "lab/m", "--model", "lab/unpriced", "--repeat", "2", "--format", "json").exits(3),
	)
	var states []experiment.State
	for _, cell := range table.Cells {
		states = append(states, cell.State)
	}
	same(t, "the cells", states, []experiment.State{experiment.Paused, experiment.Pending, experiment.Passed, experiment.Passed})
}

func TestAnExperimentOnARealLocalModel(t *testing.T) {
	url := localModel(t)
	w := worldAt(t, localFiles(), url)
	before := w.usersOwn()
	process := w.start("experiment", "typed", "--base-url", url, "--model", modeltest.LocalModel, "--repeat", "2",
		"--require", `output.mood == "happy"`, "--timeout", "40s", "--format", "json")
	table := tableOf(t, process.exits(0))
	t.Logf("%s", &process.stderr)
	for _, cell := range table.Cells {
		output, _ := cell.Output.(map[string]any)
		want := map[any]experiment.State{"happy": experiment.Passed, "sad": experiment.Unmet}[output["mood"]]
		if cell.State != want || !(cell.Usage.Tokens() > 0) {
			t.Errorf("the cell %s is %+v", cell.Name(), cell)
		}
	}
	same(t, "the user's own", w.usersOwn(), before)
}
