//go:build unix

package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/model/modeltest"
)

// heldAt returns a run of ship whose model does not answer the last request of one visit, the first time.
func heldAt(t *testing.T, held string) (*world, *builder, *started) {
	t.Helper()
	reached := make(chan struct{})
	var once sync.Once
	model := &builder{under: "make/"}
	model.before = func(visit string, r modeltest.Request) {
		if visit == held && (len(r.Results()) == 2 || !strings.HasSuffix(visit, "code")) {
			once.Do(func() {
				close(reached)
				<-r.Context.Done()
			})
		}
	}
	w := newWorld(t, shedFiles(), model.answer)
	run := w.start("run", "ship", "paint the shed")
	run.reaches(reached)
	return w, model, run
}

func TestALiveRunIsLeftAlone(t *testing.T) {
	t.Parallel()
	w, model, run := heldAt(t, "make/deliver#2/work[1]/pair#1/code")
	earlier := w.journal()
	w.start("resume").exits(1, "is live in another process")
	w.start("resume", w.run().Name()).exits(1, "is live in another process")
	for command, want := range map[string]string{"runs": "running", "runs --prune": "it is live", "show": "● ship"} {
		if said := w.start(strings.Fields(command)...).exits(0).stdout.String(); !strings.Contains(said, want) {
			t.Errorf("`combo %s` does not say %q:\n%s", command, want, said)
		}
	}
	same(t, "the journal's length", len(w.journal()), len(earlier))

	// A stop keeps the edit that the coder had made, on a branch.
	_ = run.Process.Signal(os.Interrupt)
	run.exits(130, "did not land; its work is on the branch combo-copy/", "To go on: combo resume")
	same(
		t,
		"the gate",
		w.Git("show", w.Git("branch", "--list", "combo-copy/*", "--format=%(refname)")+":gate.txt"),
		"gate\npainted, coat 1\nend",
	)
	model.take()
	stopped := len(w.journal())
	w.start("resume").exits(0, "runs again  make/deliver#2/work[1]/pair#1/code\n")
	requireNothingRedone(t, earlier, w.journal()[stopped:], model.take())
	requirePainted(w)
}

func TestADeletedCopyStartsOverAlone(t *testing.T) {
	t.Parallel()
	w, model, run := heldAt(t, "make/deliver#2/work[1]/pair#1/review")
	run.kill()
	copies := entriesOf[*journal.CopyOpened](w.journal())
	if err := os.RemoveAll(copies[len(copies)-1].Dir); err != nil {
		t.Fatal(err)
	}
	model.take()
	w.start("resume").exits(0, "lost        make/deliver#2/work[1] starts over: its folder", "was deleted")
	asked := strings.Join(model.take(), " ")
	if !strings.HasPrefix(asked, "make/deliver#2/work[1]/pair#1/code") || strings.Contains(asked, "deliver#1") {
		t.Errorf("the resume asked for %s", asked)
	}
	requirePainted(w)
}

func TestAMovedHeadIsNotCommittedOn(t *testing.T) {
	t.Parallel()
	w, _, run := heldAt(t, "tell")
	run.kill()
	w.Git("switch", "--quiet", "main")
	before := w.Read(".pi/runs/" + w.run().Name() + "/journal.jsonl")
	w.start("resume").exits(1, "git switch combo/paint-the-shed")
	same(t, "the journal", w.Read(".pi/runs/"+w.run().Name()+"/journal.jsonl"), before)
	w.Git("switch", "--quiet", "combo/paint-the-shed")
	w.start("resume").exits(0, "runs again  tell\n")
	same(t, "the commits", w.Git("rev-list", "--count", "--all"), "2")
	requirePainted(w)
}

func TestAHeadThatMovedBeforeAnyCommitIsNamed(t *testing.T) {
	t.Parallel()
	w, _, run := heldAt(t, "make/plan")
	run.kill()
	w.Write("other.txt", "other\n")
	w.Commit("Other work")
	w.start("resume").exits(0, "HEAD is at "+w.Git("rev-parse", "main")[:10])
	requirePainted(w)
}

func TestNoProcessOutlivesARun(t *testing.T) {
	const flow = "---\nname: f\ndescription: d\ninput: string\nnodes: [{ id: wait, check: wait.sh }]\n---\n"
	for name, signals := range map[string][]os.Signal{
		"Ctrl+C": {os.Interrupt}, "SIGTERM": {syscall.SIGTERM}, "SIGHUP": {syscall.SIGHUP},
		"twice": {os.Interrupt, syscall.SIGTERM}, "SIGKILL": {os.Kill},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The pipe ends when the last process that holds it does. The trap keeps the first signal from ending it.
			script := `[ -e began ] && exit; touch began; [ "$COMBO_INPUT" = twice ] && trap '' TERM; exec 3>pipe; sleep 600 & echo >&3; wait`
			w := newWorld(t, map[string]string{".pi/flows/f.md": flow, "wait.sh": script}, nil)
			if err := syscall.Mkfifo(w.Path("pipe"), 0o600); err != nil {
				t.Fatal(err)
			}
			run := w.start("run", "f", name)
			pipe, err := os.Open(w.Path("pipe"))
			if err != nil {
				t.Fatal(err)
			}
			defer pipe.Close()
			_, _ = pipe.Read(make([]byte, 1))
			for _, signal := range signals {
				_ = run.Process.Signal(signal)
			}
			<-run.ended
			if name != "SIGKILL" {
				run.exits(130)
				_, _ = io.Copy(io.Discard, pipe)
			}
			if name != "twice" { // A second signal races the orderly stop, and either may win.
				same(t, "whether its life has an end", len(entriesOf[*journal.RunEnd](w.journal())) == 1, name != "SIGKILL")
			}
			w.start("resume").exits(0)
			_, _ = io.Copy(io.Discard, pipe)
		})
	}
}

func TestARunOutlivesTheReaderOfItsProgress(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"a": ""}, obedient())
	run := w.startProgram("bash", "-c", `exec 2> >(:); wait $!; exec combo run explore q`).exits(0)
	same(t, "the output", run.stdout.String(), "done\n")
}

func TestAJournalThatCannotGrowStopsTheRun(t *testing.T) {
	t.Parallel()
	model := &builder{under: "make/"}
	w := newWorld(t, shedFiles(), model.answer)
	// No file may pass 12 kB, which the journal is the first to reach.
	w.startProgram("bash", "-c", `ulimit -f 12; exec combo run ship "paint the shed"`).
		exits(1, "cannot write the journal", "file too large", "combo resume")
	earlier := w.journal()
	model.take()
	w.start("resume").exits(0)
	requireNothingRedone(t, earlier, w.journal()[len(earlier):], model.take())
	requirePainted(w)
}

var smallDisk = flag.String("small-disk", "", "a folder on a file system of a few MB, such as a tmpfs, that a test may fill")

// TestAFullDisk fills the disk under the repository, the copies and the run, at each request in turn.
func TestAFullDisk(t *testing.T) {
	var disk syscall.Statfs_t
	if *smallDisk == "" {
		t.Skip("it needs -small-disk")
	} else if err := syscall.Statfs(*smallDisk, &disk); err != nil || float64(disk.Blocks)*float64(disk.Bsize) > 64<<20 {
		t.Fatalf("%s is not on a disk of at most 64 MB (%v)", *smallDisk, err)
	}
	t.Setenv("TMPDIR", *smallDisk)
	t.Setenv("GOTMPDIR", *smallDisk)
	unbroken := newWorld(t, shedFiles(), (&builder{under: "make/"}).answer)
	unbroken.start("run", "ship", "paint the shed").exits(0)
	for n := range len(unbroken.server.Requests()) {
		for _, spare := range []int64{0, 12 << 10, 28 << 10, 60 << 10} {
			t.Run(fmt.Sprintf("request %d, %d bytes spare", n+1, spare), func(t *testing.T) { fillAndResume(t, n+1, spare, unbroken.state()) })
		}
	}
}

func fillAndResume(t *testing.T, request int, spare int64, want map[string]string) {
	filler := filepath.Join(t.TempDir(), "filler")
	model := &builder{under: "make/", before: func(_ string, r modeltest.Request) {
		if r.N == request {
			_ = os.WriteFile(filler, make([]byte, 64<<20), 0o600) // It is meant to fail.
			if info, err := os.Stat(filler); err == nil {
				_ = os.Truncate(filler, info.Size()-spare)
			}
		}
	}}
	w := newWorld(t, shedFiles(), model.answer)
	run := w.start("run", "ship", "paint the shed")
	<-run.ended
	_ = os.Remove(filler)
	if earlier := w.journal(); !run.ProcessState.Success() {
		run.exits(1, "space", "combo resume")
		model.take()
		w.start("resume").exits(0)
		requireNothingRedone(t, earlier, w.journal()[len(earlier):], model.take())
	}
	same(t, "the end state", w.state(), want)
	if t.Failed() {
		t.Log(&run.stderr)
	}
}
