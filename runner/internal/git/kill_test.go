//go:build unix

package git

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/combo-flows/combo/check/checktest"
	"github.com/combo-flows/combo/runner/internal/process"
	"github.com/combo-flows/combo/runner/internal/unshared"
)

var killGit = flag.Bool("killgit", false, "also SIGKILL the last git command of each life, at a random instant; use with -count")

// dies runs act in a new life that stops for good before its nth step, running
// no deferred call, as after SIGKILL. It reports whether act got that far.
func (w *world) dies(n int, act func() error) bool {
	w.T.Helper()
	w.newLife()
	defer w.newLife()
	dead, done := make(chan struct{}), make(chan error)
	processes, timer := w.copies.Repo.processes, time.NewTimer(time.Hour)
	defer func() { timer.Stop() }()
	w.copies.Repo.step = func() {
		n--
		if n == 1 && *killGit {
			timer = time.AfterFunc(rand.N(3*time.Millisecond), processes.Kill)
		} else if n == 0 {
			close(dead)
			select {}
		}
	}
	go func() { done <- act() }()
	select {
	case <-dead:
		return true
	case err := <-done:
		if n == 1 && *killGit {
			return true
		}
		w.ok(err)
		return false
	}
}

// killEverywhere kills act before its first step, then before its second, and so
// on, each time after prepare; and calls check after a later life has done it again.
func (w *world) killEverywhere(prepare func(), act func(once Once) error, check func()) {
	w.T.Helper()
	for n, killed := 1, true; killed; n += checktest.Stride() {
		prepare()
		var mark string
		again := func() error {
			return act(Once{Earlier: mark, Record: func(m string) error { mark = m; return nil }})
		}
		// The last round is a kill between the act's end and the journal's entry.
		killed = w.dies(n, again)
		w.ok(again())
		check()
	}
}

func TestKilledOpeningAndClosing(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	w, ctx := newWorld(t, map[string]string{"a": "a"}), t.Context()
	w.Write("mine", "x")
	w.copies.Setup = &process.Script{Content: "echo set up >>log"}
	want := map[string]string{"a": "a", "mine": "x", "log": "set up\n"}
	var c Copy
	whole := func() {
		w.same(want, w.At(c.Dir).Files())
		w.same(2, len(records(w.Git("worktree", "list", "--porcelain", "-z")))/3)
	}
	w.killEverywhere(func() {}, func(Once) (err error) {
		c, err = w.copies.Open(ctx, "a", 0, w.root)
		return err
	}, whole)

	w.At(c.Dir).Write("a", "work")
	want["a"] = "work"
	closeIt, reopen := func(Once) error { return w.copies.Close(ctx, c) }, func(Once) error { return w.copies.Reopen(ctx, c) }
	w.killEverywhere(func() {}, closeIt, func() {
		w.same(false, unshared.Exists(c.Dir))
		w.ok(reopen(Once{}))
		whole()
	})
	w.killEverywhere(func() { w.ok(closeIt(Once{})) }, reopen, whole)
	w.killEverywhere(func() {}, func(Once) error { return w.copies.Drop(ctx, c) }, w.nothingIsLeft)
}

func TestKilledLanding(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	w := newWorld(t, map[string]string{"text": tenLines, "file": "x", "folder/f": "x", "log": "x\nx\nx\nx\n"})
	ctx := t.Context()
	c, work := w.open("a", w.root)
	work.Remove("file")
	work.Remove("folder")
	// The patch of log would apply a second time.
	for path, content := range map[string]string{"text": "0\n" + tenLines, "file/f": "y", "folder": "y", "log": "x\nx\nx\nx\nx\n"} {
		work.Write(path, content)
	}
	want := work.Files()
	w.ok(w.copies.Close(ctx, c))
	reset := func() {
		w.Git("reset", "-q", "--hard")
		w.Git("clean", "-qfd")
	}
	land := func(once Once) error {
		refused, err := w.copies.Land(ctx, c, w.root, once)
		if refused != "" {
			return errors.New(refused)
		}
		return err
	}
	w.killEverywhere(reset, land, func() { w.same(want, w.Files()) })
	want["text"] += "11\n"
	moved := func() { reset(); w.Write("text", tenLines+"11\n") }
	w.killEverywhere(moved, land, func() { w.same(want, w.Files()) })

	// Work that a resume added to a copy whose landing was cut lands too.
	moved()
	var cut Once
	w.ok(land(Once{Record: func(mark string) error { cut.Earlier = mark; return nil }}))
	w.ok(w.copies.Reopen(ctx, c))
	work.Write("more", "x")
	want["more"] = "x"
	w.ok(errors.Join(w.copies.Close(ctx, c), land(cut)))
	w.same(want, w.Files())

	w.Write("log", "the user's")
	w.fails(land(cut), "other changes in log")
	w.same("the user's", w.Read("log"))
}

func TestKilledCommit(t *testing.T) {
	for _, files := range []map[string]string{nil, {"a": "a"}} {
		t.Run(fmt.Sprint(len(files), " commits before"), func(t *testing.T) {
			t.Parallel()
			w, ctx, rounds := newWorld(t, files), t.Context(), 0
			var branch, sha string
			w.killEverywhere(func() { rounds++ }, func(once Once) (err error) {
				branch, err = w.copies.Repo.OpenBranch(ctx, fmt.Sprint(rounds), once)
				return err
			}, func() {
				w.same([]string{fmt.Sprint("combo/", rounds), branch}, []string{branch, w.Git("branch", "--show-current")})
			})
			// The hook leaves the tree dirty, so a second commit would have something to take.
			w.Write(".git/hooks/post-commit", "#!/bin/sh\necho x >>dirt\n")
			w.Write("dirt", "")
			commits := len(files)
			w.killEverywhere(func() { commits++ }, func(once Once) (err error) {
				sha, err = w.commitAll(branch, "Work", once)
				return err
			}, func() {
				w.same([]string{fmt.Sprint(commits), sha}, []string{w.Git("rev-list", "--count", "HEAD"), w.Git("rev-parse", "HEAD")})
			})
		})
	}
}

// TestKilledInsideGit starts from what git itself leaves when it is killed.
func TestKilledInsideGit(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"a": "a"})
	leave := func(paths ...string) {
		for _, path := range paths {
			w.Write(path, "")
			w.ok(os.Chtimes(w.Path(path), past, past))
		}
	}
	halfMade := ".git/worktrees/" + filepath.Base(w.copies.named("other", 0).Dir)
	leave(halfMade+"/locked", halfMade+"/commondir")
	w.Write(halfMade+"/gitdir", w.copies.named("other", 0).Dir+"/.git\n")
	c, work := w.open("a", w.root)
	work.Write("a", "work")
	leave(".git/refs/heads/"+c.Branch+".lock", ".git/combo-busy", ".git/packed-refs.lock")
	w.same("", w.land(c, w.root))
	w.nothingIsLeft()

	branch, err := w.copies.Repo.OpenBranch(t.Context(), "x", Once{})
	w.ok(err)
	leave(".git/index.lock", ".git/HEAD.lock", ".git/refs/heads/combo/x.lock")
	w.Write(".git/combo-busy", branch)
	w.ok(os.Chtimes(w.Path(".git/combo-busy"), past, past))
	sha, err := w.commitAll(branch, "Work", Once{})
	w.ok(err)
	w.same("work", w.Git("show", sha+":a"))
}
