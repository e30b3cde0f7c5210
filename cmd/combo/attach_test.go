//go:build unix

package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/model/modeltest"
	"github.com/combo-flows/combo/runner/rundir"
)

// shortTemp gives the world a temporary folder in which a socket fits, so that [world.sockets] sees each.
func (w *world) shortTemp() {
	dir, err := os.MkdirTemp("/tmp", "t")
	if err != nil {
		w.T.Fatal(err)
	}
	w.T.Cleanup(func() { _ = os.RemoveAll(dir) })
	w.env = append(w.env, "TMPDIR="+dir)
}

func (w *world) sockets() []string {
	dir, _ := strings.CutPrefix(w.env[len(w.env)-1], "TMPDIR=")
	found, _ := filepath.Glob(filepath.Join(dir, "combo-attach-*"))
	return found
}

// attached is a `combo attach` whose output is read as it comes.
type attached struct {
	t    testing.TB
	cmd  *exec.Cmd
	out  *bufio.Reader
	seen strings.Builder
}

func (w *world) attach(args ...string) *attached {
	a := &attached{t: w.T, cmd: exec.CommandContext(w.T.Context(), "combo", append([]string{"attach"}, args...)...)}
	out, _ := a.cmd.StdoutPipe()
	a.cmd.Dir, a.cmd.Env, a.cmd.Stderr, a.out = w.Dir, w.env, a.cmd.Stdout, bufio.NewReader(out)
	if err := a.cmd.Start(); err != nil {
		w.T.Fatal(err)
	}
	return a
}

func (a *attached) shows(text string) {
	a.t.Helper()
	for !strings.Contains(a.seen.String(), text) {
		next, err := a.out.ReadByte()
		if err != nil {
			a.t.Fatalf("%v ended without %q:\n%s", a.cmd.Args, text, &a.seen)
		}
		a.seen.WriteByte(next)
	}
}

func (a *attached) exits(code int) {
	a.t.Helper()
	_, _ = io.Copy(&a.seen, a.out)
	_ = a.cmd.Wait()
	if a.cmd.ProcessState.ExitCode() != code {
		a.t.Fatalf("%v: %v, want %d:\n%s", a.cmd.Args, a.cmd.ProcessState, code, &a.seen)
	}
}

const twoBranches = `---
name: two
description: d
input: string
nodes:
  - id: both
    parallel:
      left: [{ id: slow, agent: plain, on-fail: continue }]
      right: [{ id: feel, agent: writer, output: { mood: happy | sad } }]
---
## slow
Ramble.
## feel
How are you?
`

func TestAttachSteersOneSubagentAndStopsAnother(t *testing.T) {
	t.Parallel()
	rambling, asked, answer := make(chan struct{}), make(chan struct{}), make(chan struct{})
	files := localFiles()
	files[".pi/flows/two.md"], files[".pi/agents/writer.md"] = twoBranches, "---\nname: writer\ndescription: d\ntools: []\n---\nYou feel.\n"
	w := newWorld(t, files, func(r modeltest.Request) modeltest.Reply {
		switch {
		case strings.Contains(r.Prompt(), "Ramble"):
			close(rambling)
			return modeltest.Reply{Hang: true, Body: `data: {"choices": [{"delta": {"content": "Once \u001b[2Jupon a"}}]}` + "\n\n"}
		case r.Prompt() == "be sad, [redacted]":
			return modeltest.Call("submit", `{"mood": "sad"}`)
		}
		close(asked)
		<-answer
		return modeltest.Call("submit", `{"mood": "happy"}`)
	})
	w.shortTemp()
	w.start("attach").exits(1, "no run is live here")
	run := w.start("run", "two")
	run.reaches(rambling)
	run.reaches(asked)

	whole, slow, feel := w.attach(), w.attach("both/left/slow"), w.attach(w.run().Name(), "writer")
	whole.shows("feel")
	slow.shows(`Once \u001b[2Jupon a`)
	feel.shows("> How are you?")
	w.start("attach", "nobody", "--stop").exits(1, `has no subagent "nobody" now; open: plain#1, writer#1`)
	w.start("attach", "--stop").exits(2, "name the subagent")
	w.start("attach", "plain", "--stop", "--list").exits(2)
	w.start("attach", "plain", "--steer", " ").exits(2)
	w.start("attach", "plain", "--steer", "too late").exits(0)
	w.start("attach", "plain", "--stop").exits(0)
	slow.shows("✗ stopped")
	slow.shows("ended before it read: too late")
	slow.exits(0)
	w.start("attach", "plain#1", "--steer", "hello").exits(1, "is not in a turn")

	// The answer that was on its way does not stand, since it knew nothing of the steer.
	w.start("attach", "writer#1", "--steer", "be sad, "+labKey).exits(0)
	close(answer)
	if said := run.exits(0, "writer#1 is steered: be sad, [redacted]").stdout.String(); !strings.Contains(said, `"mood": "sad"`) {
		t.Errorf("the output is %s", said)
	}
	feel.shows("steer> be sad, [redacted]\n→ submit {\"mood\": \"sad\"}")
	feel.exits(0)
	whole.shows("✓ two")
	whole.exits(0)
	same(t, "the journal's steers", entriesOf[*journal.Steer](w.journal()), []*journal.Steer{
		{Path: "both/left/slow", Subagent: "plain#1", Text: "too late"},
		{Path: "both/right/feel", Subagent: "writer#1", Text: "be sad, [redacted]"},
	})
	same(t, "the sockets", w.sockets(), nil)
	w.start("attach", w.run().Name()).exits(1, "is not live")
}

func TestAttachFollowsAnAgentInADeepFolder(t *testing.T) {
	t.Parallel()
	asked := make(chan struct{})
	deep := strings.Repeat("a-folder-with-a-long-name/", 6)
	files := map[string]string{deep + ".pi/agents/plain.md": localFiles()[".pi/agents/plain.md"]}
	w := newWorld(t, files, func(modeltest.Request) modeltest.Reply {
		close(asked)
		return modeltest.Reply{Hang: true}
	})
	w.Dir = w.Path(deep)
	w.env = append(w.env, "TMPDIR="+w.Dir)
	run := w.start("agent", "plain", "Think.")
	run.reaches(asked)
	socket := rundir.LiveRuns(w.Dir)[0].Socket().Path
	for path, want := range map[string]os.FileMode{socket: 0o600, filepath.Dir(socket): 0o700} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s is %v (%v), want %v", path, info, err, want)
		}
	}
	leaves, stays := w.attach(), w.attach("plain")
	leaves.shows("plain")
	_ = leaves.cmd.Process.Signal(os.Interrupt)
	leaves.exits(130)
	stays.shows("> Think.")

	_ = run.Process.Signal(os.Interrupt)
	run.exits(130)
	stays.shows("✗ stopped")
	stays.exits(0)
	if _, err := os.Stat(filepath.Dir(socket)); err == nil {
		t.Errorf("%s is left", socket)
	}
}
