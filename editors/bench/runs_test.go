package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/combo-flows/combo/editors/internal/rig"
	"github.com/combo-flows/combo/runner/gittest"
	"github.com/combo-flows/combo/runner/model/modeltest"
)

const pastRuns = 2000

// addPastRuns really runs the subject's flow, without its mistake, and fills the project with copies of that run.
func addPastRuns(b *testing.B, combo string, s subject) {
	repo := gittest.Repo{T: b, Dir: s.root}
	must(b, os.WriteFile(s.path, []byte(strings.Replace(s.text, mistake(0), "kind", 1)), 0o644))
	repo.Git("init", "--quiet")
	repo.Commit("Start")
	model := modeltest.Serve(b, func(r modeltest.Request) modeltest.Reply {
		if strings.Contains(r.Prompt(), "what kind") {
			return modeltest.Call("submit", `{"kind": "question", "files": []}`)
		}
		return modeltest.Call("submit", `{"files": []}`)
	})
	runs := filepath.Join(s.root, ".pi", "runs")
	last := filepath.Join(runs, "last")
	run := exec.CommandContext(b.Context(), combo, "run", s.path, "x", "--base-url", model.URL, "--model", "scripted", "--run-dir", last)
	run.Dir, run.Env = s.root, slices.Concat(s.env, gittest.Env())
	rig.Run(b, run)
	must(b, os.WriteFile(s.path, []byte(s.text), 0o644))

	// Of an older run, only the manifest is ever read. Among runs of one moment, the last name is the newest.
	manifest, err := os.ReadFile(filepath.Join(last, "run.json"))
	must(b, err)
	for i := 1; i < pastRuns; i++ {
		dir := filepath.Join(runs, fmt.Sprint("earlier-", i))
		must(b, os.Mkdir(dir, 0o700))
		must(b, os.WriteFile(filepath.Join(dir, "run.json"), manifest, 0o600))
	}
}
