//go:build unix

package git

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/combo-flows/combo/runner/internal/process"
	"github.com/combo-flows/combo/runner/internal/unshared"
)

var past = time.Now().Add(-time.Hour)

func TestNotARepository(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{".gitignore": "ignored/\nkept/*\n!kept/*.go\n"})
	w.Write("ignored/project/a", "")
	w.Write("kept/a.go", "")
	for dir, want := range map[string]error{
		t.TempDir(): ErrNotARepository, w.Path("ignored/project"): ErrNotARepository, w.Path("kept"): nil,
	} {
		if _, err := Find(t.Context(), &process.Runner{}, dir); !errors.Is(err, want) {
			t.Errorf("%s: got %v", dir, err)
		}
	}
}

func TestTracked(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"runs/1/journal.jsonl": ""})
	w.Write("runs/*/journal.jsonl", "")
	w.Symlink("link", "runs/1")
	for path, want := range map[string]bool{
		w.Path("runs/1"): true, w.Path("link"): true, w.Path("runs/*"): false, w.Path("none"): false, t.TempDir(): false,
	} {
		if got, err := Tracked(t.Context(), &process.Runner{}, path); got != want || err != nil {
			t.Errorf("%s: got %v, %v", path, got, err)
		}
	}
}

func TestDiffAndDirty(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"a": "1\n\n2\n", ".gitignore": "*.log\n"})
	w.Git("switch", "-qc", "topic")
	w.Write("earlier", "x\n")
	w.Commit("Earlier")
	w.turnHostile()
	for _, path := range []string{".env", "app/.env.local", "x.log", unshared.DraftOf("a")} {
		w.Write(path, "secret")
	}
	dirty, err := w.copies.Repo.Dirty(t.Context())
	w.ok(err)
	w.same("", strings.Join(dirty, " ")+w.diff(w.root, DiffOptions{}))

	w.Write("a", "1\n\n3\n")
	w.Write("é/.env.example", "KEY=\n")
	index := w.Read(".git/index")
	dirty, err = w.copies.Repo.Dirty(t.Context())
	w.ok(err)
	w.same([]string{"a", "é/.env.example"}, dirty)
	diff := w.diff(w.root, DiffOptions{})
	w.holds(diff, "--- a/a\n+++ b/a\n@@ -1,3 +1,3 @@\n 1\n \n-2\n+3\n", "+++ b/é/.env.example\n")
	w.same([]any{2, index}, []any{strings.Count(diff, "diff --git"), w.Read(".git/index")})

	base, err := w.copies.Repo.MergeBase(t.Context(), "main")
	w.ok(err)
	w.holds(w.diff(w.root, DiffOptions{Base: base}), "+++ b/earlier", "+3\n")
	_, err = w.copies.Repo.MergeBase(t.Context(), "--all")
	w.fails(err, `"--all" is no commit`)
}

func TestLongDiffIsCut(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	for _, path := range []string{"a", "b", "c d"} {
		w.Write(path, strings.Repeat(path+"\n", 15_000))
	}
	var whole string
	diff := w.diff(w.root, DiffOptions{Store: func(text string) (string, error) { whole = text; return "/stored", nil }})
	kept, note, _ := strings.Cut(diff, "[The diff is cut")
	w.holds(note, "in part: b, c d. ", fmt.Sprintf("read /stored with offset=%d.", strings.Count(kept, "\n")+1))
	w.same(true, strings.HasPrefix(whole, kept) && len(kept) <= DiffLimit && len(kept) > DiffLimit-5)
}

func TestBranchNames(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"a": "a"})
	w.Git("branch", "combo/folder/x")
	for _, c := range [][2]string{
		{"Tidy the shed!", "combo/tidy-the-shed"}, {"tidy, the shed", "combo/tidy-the-shed-2"}, {"tidy the shed", "combo/tidy-the-shed-3"},
		{"../@{ 🎉", "combo/run"}, {"Réparer x.lock", "combo/réparer-x-lock"}, {"folder", "combo/folder-2"},
		{strings.Repeat("abcd ", 20), "combo/" + strings.Repeat("abcd-", 7) + "abcd"},
	} {
		name, err := w.copies.Repo.OpenBranch(t.Context(), c[0], Once{})
		w.ok(err)
		w.same([]string{c[1], c[1]}, []string{name, w.Git("branch", "--show-current")})
	}
	w.same("combo/folder-2", w.Git("rev-parse", "--abbrev-ref", "@{-1}"))
}

func TestCommit(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"a": "a", "b": "b"})
	branch, err := w.copies.Repo.OpenBranch(t.Context(), "x", Once{})
	w.ok(err)
	commit := func() (string, error) {
		return w.commitAll(branch, "--Sub\x1b\x00ject\r\n\n# Heading\n", Once{})
	}
	w.Write(".env", "secret")
	w.Write("a", "staged")
	w.Git("add", "a")
	w.Write("a", "a")
	sha, err := commit()
	w.same([]any{"", nil}, []any{sha, err})

	w.Write("new", "x")
	w.Remove("b")
	w.Git("switch", "-q", "main")
	_, err = commit()
	w.fails(err, "is on main", "git switch combo/x")
	w.Git("switch", "-q", branch)

	w.Write(".git/index.lock", "the user's")
	w.ok(os.Chtimes(w.Path(".git/index.lock"), past, past))
	_, err = commit()
	w.fails(err, "index.lock")
	w.Remove(".git/index.lock")

	w.Write(".git/hooks/pre-commit", "#!/bin/sh\necho lint failed\nexit 1\n")
	_, err = commit()
	w.fails(err, "git commit failed", "lint failed")
	w.Remove(".git/hooks")

	sha, err = commit()
	w.ok(err)
	w.same("Test --Subject\n\n# Heading\n\n\nD\tb\nA\tnew", w.Git("show", "--format=%an %B", "--name-status", sha))
	w.same([]string{"MM a\n?? .env", "staged"}, []string{w.Git("status", "-s"), w.Git("show", ":a")})
}
