//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/combo-flows/combo/runner/model/modeltest"
)

const crowd = `---
name: crowd
description: d
input: string
nodes:
  - id: all
    parallel:
      a: [{ id: a1, agent: plain }]
      b: [{ id: b1, agent: plain }]
      c: [{ id: c1, agent: plain }]
      d: [{ id: d1, agent: plain }]
      e: [{ id: e1, agent: plain }]
      f: [{ id: f1, agent: other }]
  - { id: first, agent: plain, memory: flow }
  - { id: second, agent: plain, memory: flow }
---
## a1
Crowd.
## b1
Crowd.
## c1
Crowd.
## d1
Crowd.
## e1
Crowd.
## f1
Crowd.
## first
First.
## second
Second.
`

// stage is a world whose model holds back its answer to each prompt of [crowd], until that one's gate is closed.
type stage struct {
	*world
	gates map[string]chan struct{}
	// sockets is a folder in which a socket fits.
	sockets string
}

func newStage(t *testing.T) *stage {
	s := &stage{gates: map[string]chan struct{}{"Crowd.": make(chan struct{}), "First.": make(chan struct{}), "Second.": make(chan struct{})}}
	files := localFiles()
	files[".pi/flows/crowd.md"] = crowd
	files[".pi/agents/other.md"] = "---\nname: other\ndescription: d\ntools: []\n---\nYou are brief.\n"
	s.world = newWorld(t, files, func(r modeltest.Request) modeltest.Reply {
		for word, gate := range s.gates {
			if strings.Contains(r.Prompt(), word) {
				select {
				case <-gate:
				case <-t.Context().Done():
				}
			}
		}
		return modeltest.Text("done")
	})
	s.shortTemp()
	s.sockets = strings.TrimPrefix(s.env[len(s.env)-1], "TMPDIR=")
	return s
}

// await waits until what look returns has some texts, and returns that.
func (s *stage) await(look func() string, texts ...string) string {
	s.T.Helper()
	for giveUp := time.Now().Add(time.Minute); ; time.Sleep(150 * time.Millisecond) {
		seen := look()
		if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(seen, text) }) {
			return seen
		}
		if time.Now().After(giveUp) {
			s.T.Fatalf("waited for %q, and saw:\n%s", texts, seen)
		}
	}
}

// inTmux runs combo in the pane %0 of a new server, where panes stay after their programs.
func (s *stage) inTmux(columns, rows int, args ...string) {
	_, err := exec.LookPath("tmux")
	if err != nil && os.Getenv("CI") == "" {
		s.T.Skip(err)
	}
	start := []string{"start-server", ";", "set-option", "-g", "remain-on-exit", "on", ";", "new-session", "-d"}
	s.tmux(slices.Concat(start, []string{"-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows), "combo"}, args)...)
	s.T.Cleanup(func() { s.tmux("kill-server") })
}

func (s *stage) tmux(args ...string) string {
	s.T.Helper()
	cmd := exec.Command("tmux", append([]string{"-u", "-S", filepath.Join(s.sockets, "tmux"), "-f", os.DevNull}, args...)...)
	cmd.Dir = s.Dir
	cmd.Env = s.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.T.Fatalf("tmux %q: %v: %s", args, err, out)
	}
	return string(out)
}

// window has a line for each pane, and then their count.
func (s *stage) window() string {
	listed := s.tmux("list-panes", "-F", "#{pane_id} #{pane_width}x#{pane_height}#{?pane_active, focus,}#{?pane_dead, dead,} #{pane_title}")
	return fmt.Sprintf("%s%d in all", listed, strings.Count(listed, "\n"))
}

func (s *stage) screen(pane string) func() string {
	return func() string { return s.tmux("capture-pane", "-p", "-J", "-S", "-", "-t", pane) }
}

func (s *stage) saysOnce(seen string, texts ...string) {
	s.T.Helper()
	for _, text := range texts {
		if n := strings.Count(seen, text); n != 1 {
			s.T.Errorf("%q is there %d times:\n%s", text, n, seen)
		}
	}
}

func TestPanesFollowARunInTmux(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	// The last semicolon is escaped for the tmux that starts the run.
	s.inTmux(200, 50, "run", "crowd", "--panes=plain", "--run-dir", `it's $(exit 1) #{pane_id}\;`)
	s.await(s.window, "%0 100x50 focus", "%4 99x1", "5 in all")
	s.await(s.screen("%1"), "> Crowd.", "── plain#", " · all/")

	s.tmux("send-keys", "-t", "%1", "be quick", "Enter")
	s.await(s.screen("%0"), "is steered: be quick")
	s.tmux("kill-pane", "-t", "%2")
	if window := s.await(s.window, "%5 99x", "5 in all"); strings.Contains(window, "other") {
		t.Errorf("an agent that was not named has a pane:\n%s", window)
	}

	// The next subagent takes the place of one that has ended, and keeps it from visit to visit.
	close(s.gates["Crowd."])
	s.await(s.window, "%0 100x50 focus", "%6 99x50 plain#6 · first", "2 in all")
	s.tmux("split-window", "-d", "-t", "%6", "cat", "-")
	close(s.gates["First."])
	s.await(s.window, "%6 99x25 plain#6 · second")
	close(s.gates["Second."])
	s.await(s.window, "%0 100x50 focus dead", "%7 99x50", "2 in all")
	// A frame that was torn would have left its heading behind.
	s.saysOnce(s.screen("%0")(), "4 panes are the most", "has gone", " crowd  ")
}

func TestNoPaneOutlastsItsRun(t *testing.T) {
	t.Parallel()
	signal := func(s *stage, signal syscall.Signal) {
		pid, err := strconv.Atoi(strings.TrimSpace(s.tmux("display-message", "-p", "-t", "%0", "#{pane_pid}")))
		if err == nil {
			err = syscall.Kill(pid, signal)
		}
		if err != nil {
			s.T.Fatal(err)
		}
	}
	for name, end := range map[string]func(*stage){
		"Ctrl+C":  func(s *stage) { s.tmux("send-keys", "-t", "%0", "C-c") },
		"SIGKILL": func(s *stage) { signal(s, syscall.SIGKILL) },
		"a pause": func(s *stage) { close(s.gates["Crowd."]) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStage(t)
			// A herdr that tmux runs inside is left alone.
			outer := s.besideHerdr()
			s.inTmux(80, 24, "run", "crowd", "--panes=other", "--max-tokens", "600")
			s.await(s.window, "%0 80x12 focus", "other#1 · all/f/f1")
			end(s)
			s.await(s.window, "%0 80x24 focus dead", "1 in all")
			same(t, "what herdr was asked", outer.asked(), "")
		})
	}
}

func TestPanesWaitForRoom(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.Write("s.js", `export const meta = {name: "s", description: "d"}
		return await run_agent("First.", {profile: "plain", label: "find"})`)
	s.inTmux(80, 15, "script", "s.js", "--panes")
	s.await(s.screen("%0"), "the window has no room")
	s.tmux("resize-window", "-x", "140", "-y", "15")
	s.await(s.window, "%0 70x15 focus", "%1 69x15 plain find")
	close(s.gates["First."])
	s.await(s.window, "%0 140x15 focus dead")
}

func TestPanesOutsideAMultiplexer(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	for _, gate := range s.gates {
		close(gate)
	}
	const misspelt = `--panes: unknown agent "plian": did you mean "plain"?`
	s.start("run", "crowd", "--panes=other,plian").exits(2, misspelt)
	s.start("agent", "plain", "Go.", "--panes=").exits(2, "one of its names is empty")
	same(t, "the journal", s.journal(), nil)

	run := s.start("run", "crowd", "--panes=writer").exits(0)
	s.saysOnce(run.stderr.String(), "neither tmux nor herdr", "the flow crowd does not run writer")
	s.start("resume", s.run().Name(), "--panes=plian").exits(2, misspelt)
	s.start("rerun", "--panes=plian").exits(2, misspelt)
	s.start("rerun", "--panes", "--only", "first").exits(2, "--panes does not go with --only")
	cells := s.start("experiment", "crowd", "--model", "lab/m", "--repeat", "2", "--parallel", "2", "--panes").exits(0)
	s.saysOnce(cells.stderr.String(), "neither tmux nor herdr")
}
