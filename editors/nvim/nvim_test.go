// Package nvim is the Neovim plugin's folder. Its only Go code is the test that
// drives the plugin, combo-ls and combo through a real Neovim.
package nvim

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/combo-flows/combo/editors/internal/rig"
	"github.com/combo-flows/combo/runner/gittest"
	"github.com/combo-flows/combo/runner/model/modeltest"
)

// TestNeovim runs each script of testdata in a Neovim of its own, in a copy of the sample project.
func TestNeovim(t *testing.T) {
	n := neovim{rig.Need(t, "nvim"), rig.Programs(t)}
	scripts, _ := filepath.Glob("testdata/*_test.lua")
	if len(scripts) == 0 {
		t.Fatal("no scripts")
	}
	for _, script := range scripts {
		t.Run(strings.TrimSuffix(filepath.Base(script), "_test.lua"), func(t *testing.T) {
			t.Parallel()
			n.play(t, script, sampleProject(t))
		})
	}
	t.Run("real run", func(t *testing.T) {
		t.Parallel()
		n.realRun(t)
	})
}

// neovim is the path of nvim, and the folder of combo's programs.
type neovim struct{ path, programs string }

func sampleProject(t *testing.T) string {
	project := filepath.Join(t.TempDir(), "café shop")
	if err := os.CopyFS(project, os.DirFS("../testdata/shop")); err != nil {
		t.Fatal(err)
	}
	return project
}

func (n neovim) play(t *testing.T, script, project string, env ...string) {
	plugin, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), n.path, "--headless", "-n", "-i", "NONE",
		"-u", filepath.Join(plugin, "testdata", "init.lua"), "-l", filepath.Join(plugin, "testdata", "run.lua"), filepath.Join(plugin, script))
	cmd.Dir = project
	cmd.Env = append(rig.Env(t), "PLUGIN="+plugin, "PATH="+n.programs+string(os.PathListSeparator)+os.Getenv("PATH"))
	cmd.Env = append(cmd.Env, env...)
	// Neovim also exits with 0 when a script leaves it waiting for a key.
	if out, err := cmd.CombinedOutput(); err != nil || !strings.HasSuffix(string(out), "reached the end") {
		t.Fatalf("%v\n%s", err, out)
	}
}

// realRun watches a run, tries an edited prompt and reruns, and then counts the turns that were paid for.
func (n neovim) realRun(t *testing.T) {
	repo := gittest.Repo{T: t, Dir: sampleProject(t)}
	repo.Write(".pi/checks/test.sh", "#!/bin/sh\necho all green\n")
	repo.Git("init", "--quiet")
	repo.Commit("Start")
	held := filepath.Join(t.TempDir(), "held")
	model := modeltest.Serve(t, func(r modeltest.Request) modeltest.Reply {
		switch manner := mannerOf(r); {
		case manner == "sorting":
			return modeltest.Call("submit", `{"kind": "bug", "files": ["fixed.txt"]}`)
		case len(r.Results()) > 0:
			return modeltest.Text("I wrote " + manner)
		case manner == "plainly":
			hold(r, held)
		}
		return modeltest.Call("write", map[string]string{"path": "fixed.txt", "content": mannerOf(r) + "\n"})
	})
	n.play(t, "testdata/real_run.lua", repo.Dir, append(gittest.Env(), "MODEL_URL="+model.URL, "HELD="+held)...)

	var paid []string
	for _, r := range model.Requests() {
		if len(r.Results()) == 0 {
			paid = append(paid, mannerOf(r))
		}
	}
	if diff := cmp.Diff([]string{"sorting", "plainly", "politely", "politely"}, paid); diff != "" {
		t.Errorf("the turns of a run, a try and a rerun (-want +got)\n%s", diff)
	}
}

func mannerOf(r modeltest.Request) string {
	switch {
	case r.Offers("submit"):
		return "sorting"
	case strings.Contains(r.Prompt(), "politely"):
		return "politely"
	}
	return "plainly"
}

// hold makes a file, and keeps a reply back until the script has deleted it.
func hold(r modeltest.Request, path string) {
	ticks := time.NewTicker(10 * time.Millisecond)
	defer ticks.Stop()
	for err := os.WriteFile(path, nil, 0o600); err == nil && r.Context.Err() == nil; _, err = os.Stat(path) {
		<-ticks.C
	}
}
