//go:build unix

package git

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/combo-flows/combo/runner/gittest"
	"github.com/combo-flows/combo/runner/internal/process"
	"github.com/combo-flows/combo/runner/internal/unshared"
)

const tenLines = "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n"

func TestEveryKindOfChangeLands(t *testing.T) {
	noise := make([]byte, 5<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, size := range []int{len(noise), 1000} {
		// A file that has moved makes the whole patch go through git apply.
		moved := size < len(noise)
		t.Run(fmt.Sprint("moved=", moved), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, map[string]string{
				"text": tenLines, "crlf": "a\r\nb\r\n", "gone/deep/f": "x", "file": "x", "folder/f": "x", "linked/f": "x",
				"script": "x", "old name": "renamed", "private": "x", "staged": "x", ".gitignore": "*.log\n",
			})
			w.Write("staged", "staged")
			w.Git("add", "staged")
			w.Write("staged", "then changed")
			w.Write("untracked", "mine\n")
			w.ok(os.Chmod(w.Path("private"), 0o600))
			w.turnHostile()
			index, head := w.Read(".git/index"), w.Git("rev-parse", "HEAD")

			c, work := w.open("each[1]", w.root)
			w.same(w.Files(), work.Files())
			work.Write("committed", "by the agent\n")
			work.Git("-c", "core.autocrlf=false", "add", "committed")
			work.Git("-c", "core.hooksPath=none", "commit", "--no-gpg-sign", "-qm", "Mine")
			for _, path := range []string{"gone", "file", "folder", "linked", "old name"} {
				work.Remove(path)
			}
			for path, content := range map[string]string{
				"text": "0 \n" + tenLines, "crlf": "a\r\nc\r\n", "binary": "\x00" + string(noise[:size]), "latin": "caf\xe9\n", "empty": "",
				"file/f": "y", "folder": "y", "new name": "renamed", "é \"\n*": "odd", "-x": "y", "untracked": "ours\n", "private": "y",
			} {
				work.Write(path, content)
			}
			work.Symlink("linked", "file")
			w.ok(os.Chmod(work.Path("script"), 0o755))
			want := work.Files()
			if moved {
				w.Write("text", tenLines+"11\n")
				want["text"] += "11\n"
			}

			w.same("", w.land(c, w.root))
			w.same(want, w.Files())
			private, _ := os.Stat(w.Path("private"))
			w.same([]any{index, head, false, os.FileMode(0o600)}, []any{
				w.Read(".git/index"), w.Git("rev-parse", "HEAD"), unshared.Exists(w.Path("gone")), private.Mode(),
			})
			w.nothingIsLeft()
		})
	}
}

func TestFilesThatGitConverts(t *testing.T) {
	for name, setting := range map[string][2]string{
		"core.autocrlf": {".git/config", "[core]\nautocrlf = true\n"},
		"attributes":    {".gitattributes", "*.txt text eol=crlf\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, map[string]string{"a.txt": tenLines, ".gitattributes": ""})
			w.Write(setting[0], w.Read(setting[0])+setting[1])
			w.Remove("a.txt")
			w.Git("checkout", "a.txt")
			// An index that is newer than a file is trusted about it.
			w.ok(os.Chtimes(w.Path("a.txt"), past, past))
			w.Git("add", "a.txt")
			crlf := strings.ReplaceAll(tenLines, "\n", "\r\n")
			c, work := w.open("a", w.root)
			w.same(crlf, work.Read("a.txt"))
			work.Write("a.txt", crlf+"11\r\n")
			w.same(1, strings.Count(w.diff(c.Dir, DiffOptions{}), "\n+1"))
			w.same("", w.land(c, w.root))
			w.same(crlf+"11\r\n", w.Read("a.txt"))
		})
	}
}

func TestEditsThatGitOverlooksAreInACopy(t *testing.T) {
	for _, mark := range []string{"--assume-unchanged", "--skip-worktree"} {
		t.Run(mark, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, map[string]string{"local": "shared\n"})
			w.Git("update-index", mark, "local")
			w.Git("config", "diff.orderFile", "not-in-a-copy")
			w.Write("local", "mine\n")
			c, work := w.open("a", w.root)
			work.Write("local", work.Read("local")+"more\n")
			work.Git("add", "local")
			w.same("", w.land(c, w.root))
			w.same("mine\nmore\n", w.Read("local"))
		})
	}
}

func TestRefusedPatchChangesNothing(t *testing.T) {
	for name, c := range map[string]struct{ theirs, ours, why string }{
		"the same lines":      {"text", "text", "conflicts with other changes in text"},
		"an ignored file":     {"x.log", "x.log", "already exists: x.log"},
		"a file in the way":   {"new", "new/f", "new is not a folder"},
		"a folder in the way": {"new/f", "new", "a folder with other files"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, map[string]string{"text": tenLines})
			copied, work := w.open("a", w.root)
			work.Write("another", "ours")
			work.Write(c.ours, "ours")
			w.Write(".gitignore", "*.log")
			w.Write(c.theirs, "theirs")
			before := w.Files()
			w.holds(w.land(copied, w.root), c.why)
			w.same(before, w.Files())
			w.same("ours", w.Git("show", copied.Branch+":"+c.ours))
		})
	}
}

func TestWhereTheProjectIs(t *testing.T) {
	for name, place := range map[string]func(w *world){
		"no commit yet": func(*world) {},
		"a subfolder": func(w *world) {
			w.Write("top", "x")
			w.Commit("Start")
			w.root = w.Path("apps/one")
		},
		"a sparse checkout": func(w *world) {
			w.Write("in/f", "x")
			w.Write("out/f", "x")
			w.Commit("Start")
			w.Git("sparse-checkout", "set", "--sparse-index", "in")
		},
		"SHA-256 objects": func(w *world) {
			w.Remove(".git")
			w.Git("init", "-q", "--object-format=sha256")
		},
		"a linked worktree": func(w *world) {
			w.Write("top", "x")
			w.Commit("Start")
			w.root = filepath.Join(w.T.TempDir(), "linked")
			w.Git("worktree", "add", "-q", w.root)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, nil)
			place(w)
			project := w.At(w.root)
			project.Write("mine", "mine\n")
			w.newLife()
			outer, outerWork := w.open("a", w.root)
			outerWork.Write("outer", "outer\n")
			inner, innerWork := w.open("a/b", outer.Dir)
			innerWork.Write("inner", innerWork.Read("mine")+innerWork.Read("outer"))
			w.same(1, strings.Count(w.diff(inner.Dir, DiffOptions{}), "diff --git"))
			w.same("", w.land(inner, outer.Dir)+w.land(outer, w.root))
			w.same("mine\nouter\n", project.Read("inner"))
			w.same(3, strings.Count(w.diff(w.root, DiffOptions{}), "diff --git"))
			branch, err := w.copies.Repo.OpenBranch(t.Context(), "x", Once{})
			w.ok(err)
			sha, err := w.commitAll(branch, "Work", Once{})
			w.ok(err)
			w.same(sha+" combo/x ", project.Git("rev-parse", "HEAD")+" "+project.Git("branch", "--show-current")+" "+project.Git("status", "-s"))
			w.nothingIsLeft()
		})
	}
}

func TestSetupEntersNoPatch(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{".gitignore": "node_modules/\n", "lock": "1\n"})
	w.copies.Setup = &process.Script{
		Path: "setup.sh", Content: "set -e; mkdir node_modules; touch node_modules/x; ln -sn nowhere link; echo 2 >>lock",
	}
	c, work := w.open("a", w.root)
	work.Write("new", "x")
	work.Write(".env", "secret")
	w.ok(w.copies.Close(t.Context(), c))
	w.ok(w.copies.Reopen(t.Context(), c))
	inner, innerWork := w.open("a/b", c.Dir)
	want := map[string]string{".gitignore": "node_modules/\n", "lock": "1\n2\n", "link": "-> nowhere", "node_modules/x": "", "new": "x"}
	w.same(want, work.Files())
	w.same(want, innerWork.Files())
	w.same("", w.land(inner, c.Dir)+w.land(c, w.root))
	w.same(map[string]string{".gitignore": "node_modules/\n", "lock": "1\n", "new": "x"}, w.Files())

	w.copies.Setup.Content = "echo no network; exit 1"
	_, err := w.copies.Open(t.Context(), "b", 0, w.root)
	w.fails(err, "setup.sh failed", "no network")
	w.nothingIsLeft()
}

func TestSubmodules(t *testing.T) {
	t.Parallel()
	w, library := newWorld(t, map[string]string{"a": "a"}), gittest.New(t, map[string]string{"lib": "1"})
	for _, name := range []string{"sub", "absent"} {
		w.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.Dir, name)
	}
	w.Commit("Add")
	w.Git("submodule", "deinit", "-q", "absent")
	library.Remove(".")
	w.Write("sub/lib", "uncommitted")
	w.turnHostile()

	c, work := w.open("a", w.root)
	work.Write("a", "changed")
	w.ok(w.copies.Close(t.Context(), c))
	w.ok(w.copies.Reopen(t.Context(), c))
	want := work.Files()
	w.same("uncommitted", want["sub/lib"])
	w.same("", w.land(c, w.root))
	w.same(want, w.Files())
	w.nothingIsLeft()

	for _, folder := range []string{"sub", "absent", "own"} {
		c, work := w.open(folder, w.root)
		if folder == "own" {
			work.Git("-c", "core.hooksPath=none", "init", "-q", folder)
		}
		work.Write(folder+"/lib", "2")
		w.fails(w.copies.Close(t.Context(), c), "cannot land: "+folder, c.Dir)
		w.same("2", work.Read(folder+"/lib"))
	}
}

func TestCopyIsKeptOnAnError(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"a": "a"})
	w.Git("branch", "combo-copy")
	c, work := w.open("a", w.root)
	work.Write("a", "work")
	w.fails(w.copies.Close(t.Context(), c), "git update-ref failed", "kept in "+c.Dir)
	w.Git("branch", "-D", "combo-copy")
	// Not even the loss of the copy's link to git loses the work.
	work.Remove(".git")
	w.ok(w.copies.Close(t.Context(), c))
	_, err := w.copies.Land(t.Context(), c, w.root, Once{Record: func(string) error { return errors.New("disk full") }})
	w.fails(err, "disk full", c.Branch)
	w.same([]any{true, map[string]string{"a": "a"}}, []any{errors.Is(err, ErrNotRecorded), w.Files()})
	w.same("", w.land(c, w.root))
	w.same("work", w.Read("a"))
}

func TestGone(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"a": "a"})
	gone := func(c Copy) string {
		why, err := w.copies.Gone(t.Context(), c)
		w.ok(err)
		return why
	}
	c, work := w.open("a", w.root)
	work.Write("a", "work")
	w.same("", gone(c))
	w.ok(w.copies.Close(t.Context(), c))
	w.same([]any{"", false}, []any{gone(c), unshared.Exists(c.Dir)})
	w.ok(w.copies.Reopen(t.Context(), c))
	w.same("M  a", work.Git("status", "-s"))
	work.Remove(".")
	w.holds(gone(c), c.Dir, "deleted")
	w.fails(w.copies.Close(t.Context(), c), "deleted")
	w.fails(w.copies.Reopen(t.Context(), c), "deleted")
	w.newLife()
	w.copies.Sweep()
	w.nothingIsLeft()

	w.fails(w.copies.Drop(t.Context(), Copy{Dir: w.Dir, Branch: "main", Base: c.Base}), "not a copy")
}

// each works on items in copies, some at a time, lands them, and returns the most worktrees that it saw.
func (w *world) each(items, concurrency int) int {
	ctx, copies, seen := w.T.Context(), make([]Copy, items), make([]int, items)
	var group errgroup.Group
	group.SetLimit(concurrency)
	for i := range copies {
		group.Go(func() (err error) {
			if copies[i], err = w.copies.Open(ctx, fmt.Sprintf("each[%d]", i), 0, w.root); err != nil {
				return err
			}
			entries, _ := os.ReadDir(w.Path(".git/worktrees"))
			folders, _ := os.ReadDir(w.copies.Dir)
			seen[i] = max(len(entries), len(folders))
			return errors.Join(os.WriteFile(filepath.Join(copies[i].Dir, fmt.Sprint(i)), []byte(copies[i].Dir), 0o600),
				w.copies.Close(ctx, copies[i]))
		})
	}
	w.ok(group.Wait())
	most := 0
	for i, c := range copies {
		refused, err := w.copies.Land(ctx, c, w.root, Once{})
		w.ok(errors.Join(err, w.copies.Drop(ctx, c)))
		w.same(c.Dir, refused+w.Read(fmt.Sprint(i)))
		w.Remove(fmt.Sprint(i))
		most = max(most, seen[i])
	}
	w.nothingIsLeft()
	return most
}

func TestTwentyAtOnce(t *testing.T) {
	t.Parallel()
	newWorld(t, map[string]string{"a": "a"}).each(20, 20)
}

// BenchmarkCopies takes 300 items through their copies, 8 at a time.
func BenchmarkCopies(b *testing.B) {
	w, most := newWorld(b, map[string]string{"a": "a"}), 0
	for b.Loop() {
		most = max(most, w.each(300, 8))
	}
	b.ReportMetric(float64(most), "worktrees")
	if most > 8 {
		b.Errorf("%d worktrees at once", most)
	}
}
