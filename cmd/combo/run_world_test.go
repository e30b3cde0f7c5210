package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/combo-flows/combo/runner/gittest"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/model/modeltest"
	"github.com/combo-flows/combo/runner/rundir"
)

// world is a repository, a home and a scripted model, for the real program to run in.
type world struct {
	gittest.Repo
	server *modeltest.Server
	home   string
	env    []string
}

func newWorld(t testing.TB, files map[string]string, script modeltest.Script) *world {
	t.Helper()
	server := modeltest.Serve(t, script)
	w := worldAt(t, files, server.URL)
	w.server = server
	return w
}

func worldAt(t testing.TB, files map[string]string, url string) *world {
	t.Helper()
	w := &world{Repo: gittest.New(t, files), home: t.TempDir()}
	if err := configureLab(w.home, url); err != nil {
		t.Fatal(err)
	}
	w.env = append(gittest.Env(), "PATH="+os.Getenv("PATH"), "SYSTEMROOT="+os.Getenv("SYSTEMROOT"), "TMPDIR="+t.TempDir(),
		"HOME="+w.home, "USERPROFILE="+w.home, "XDG_STATE_HOME="+filepath.Join(w.home, "state"), "LAB_KEY="+labKey)
	return w
}

// started is a process of the program.
type started struct {
	*exec.Cmd
	t              testing.TB
	stdout, stderr bytes.Buffer
	ended          chan struct{}
}

func (w *world) start(args ...string) *started { return w.startProgram("combo", args...) }

func (w *world) startProgram(program string, args ...string) *started {
	w.T.Helper()
	s := &started{Cmd: exec.Command(program, args...), t: w.T, ended: make(chan struct{})}
	s.Dir, s.Env, s.Stdout, s.Stderr = w.Dir, w.env, &s.stdout, &s.stderr
	if err := s.Start(); err != nil {
		w.T.Fatal(err)
	}
	go func() {
		_ = s.Wait() // The exit code is read from the process's state.
		close(s.ended)
	}()
	w.T.Cleanup(s.kill)
	return s
}

func (s *started) kill() {
	_ = s.Process.Kill() // It may have ended.
	<-s.ended
}

// reaches waits for a point that the process must not end before.
func (s *started) reaches(point <-chan struct{}) {
	s.t.Helper()
	select {
	case <-point:
	case <-s.ended:
		s.t.Fatalf("%v ended early:\n%s%s", s.Args, &s.stderr, &s.stdout)
	}
}

// exits waits for the process, and requires its exit code and some texts in its stderr.
func (s *started) exits(code int, says ...string) *started {
	s.t.Helper()
	<-s.ended
	if got := s.ProcessState.ExitCode(); got != code {
		s.t.Fatalf("%v exited with %d, want %d:\n%s%s", s.Args, got, code, &s.stderr, &s.stdout)
	}
	for _, text := range says {
		if !strings.Contains(s.stderr.String(), text) {
			s.t.Errorf("%v does not say %q:\n%s", s.Args, text, &s.stderr)
		}
	}
	return s
}

// run returns the newest run, or nil.
func (w *world) run() *rundir.Dir {
	runs, _ := rundir.List(rundir.Home(w.Dir))
	if len(runs) == 0 {
		return nil
	}
	return runs[0]
}

func (w *world) journal() []journal.Entry {
	w.T.Helper()
	if w.run() == nil {
		return nil
	}
	entries, err := w.run().Entries()
	if err != nil {
		w.T.Fatal(err)
	}
	return entries
}

func entriesOf[E journal.Entry](entries []journal.Entry) (found []E) {
	for _, entry := range entries {
		if e, ok := entry.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

// state is all that a run leaves behind, but for its own directory.
func (w *world) state() map[string]string {
	state := w.Files()
	maps.DeleteFunc(state, func(path, _ string) bool { return strings.HasPrefix(path, ".pi/runs/") })
	copies, _ := os.ReadDir(filepath.Join(w.home, "state", "combo", "copies"))
	state["<copies>"] = fmt.Sprint(copies)
	state["<commits>"] = w.Git("log", "--all", "--format=%s %T %D")
	state["<status>"] = w.Git("status", "--porcelain")
	state["<worktrees>"] = fmt.Sprint(strings.Count(w.Git("worktree", "list"), "\n") + 1)
	if ends := entriesOf[*journal.RunEnd](w.journal()); len(ends) > 0 {
		output, _ := json.Marshal(ends[len(ends)-1].Output)
		state["<output>"] = string(output)
	}
	return state
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
