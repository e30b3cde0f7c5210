//go:build unix

package git

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/combo-flows/combo/check/checktest"
	"github.com/combo-flows/combo/runner/gittest"
)

// write changes a file as a file tool would.
func (w *world) write(path, content string) {
	w.T.Helper()
	_, err := w.record.Write(w.T.Context(), w.root, "code", w.Path(path), []byte(content), func() { w.Write(path, content) })
	w.ok(err)
}

func (w *world) undo() error {
	_, err := w.record.Undo(w.T.Context(), filepath.Join(w.recordDir, "undone.patch"))
	return err
}

func (w *world) patch() string {
	w.T.Helper()
	var patch strings.Builder
	w.ok(w.record.Patch(w.T.Context(), "", &patch))
	return patch.String()
}

func (w *world) commitOwn() (string, error) {
	w.T.Helper()
	branch, err := w.copies.Repo.OpenBranch(w.T.Context(), "x", Once{})
	w.ok(err)
	return w.record.Commit(w.T.Context(), Order{Visit: "save", Branch: branch, Message: "Work"}, Once{})
}

// Whatever git does to line ends, a diff and a commit hold one changed line, and an undo gives back the very bytes.
func TestLineEnds(t *testing.T) {
	t.Parallel()
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	for name, c := range map[string]struct{ committed, onDisk, autocrlf, attributes string }{
		"autocrlf":                   {tenLines, crlf(tenLines), "true", ""},
		"autocrlf, saved with LF":    {tenLines, tenLines, "true", ""},
		"autocrlf, committed CRLF":   {crlf(tenLines), crlf(tenLines), "true", ""},
		"text=auto, saved with CRLF": {tenLines, crlf(tenLines), "false", "* text=auto\n"},
		"eol=crlf":                   {tenLines, crlf(tenLines), "false", "* text eol=crlf\n"},
	} {
		for _, by := range []string{"tool", "command"} {
			t.Run(name+" by a "+by, func(t *testing.T) {
				t.Parallel()
				w := newWorld(t, map[string]string{"a": c.committed})
				w.Git("config", "core.autocrlf", c.autocrlf)
				w.Write(".git/info/attributes", c.attributes)
				w.Write("a", c.onDisk)
				w.Git("add", "a")
				changed := strings.Replace(c.onDisk, "5", "five", 1)
				if by == "tool" {
					w.write("a", changed)
				} else {
					w.command(func() { w.Write("a", changed) })
				}
				w.same(1, strings.Count(w.patch(), "\n+")-1)
				sha, err := w.commitOwn()
				w.ok(err)
				w.same("1\t1\ta", w.Git("show", "--format=", "--numstat", sha))
				w.Git("reset", "-q", "HEAD~")
				w.Write("a", strings.Replace(changed, "10", "ten", 1))
				w.newLife()
				w.ok(w.undo())
				w.same(strings.Replace(c.onDisk, "10", "ten", 1), w.Read("a"))
			})
		}
	}
}

func TestOddChangesAreCommittedAndUndone(t *testing.T) {
	t.Parallel()
	odd := []string{"a b", `"q"`, "new\nline", ":(glob)*", "-dash", `back\slash`, "é"}
	if runtime.GOOS == "linux" {
		odd = append(odd, "caf\xe9")
	}
	files := map[string]string{"file": "x", "folder/f": "x", "empty": "x"}
	for _, name := range odd {
		files[name] = "old\n"
	}
	w := newWorld(t, files)
	w.turnHostile()
	w.Git("config", "core.hooksPath", os.DevNull)
	w.Git("config", "commit.gpgsign", "false")
	w.Git("config", "core.safecrlf", "false")
	before := w.Files()
	w.command(func() {
		w.Remove("file")
		w.Remove("folder")
		w.Write("file/f", "y")
		w.Symlink("folder", "file")
		w.Write("empty", "")
		for _, name := range odd {
			w.Write(name, "new\n")
			w.Write("sub/"+name, "new\n")
		}
	})
	w.write(":(top)x", "x")
	w.newLife()
	w.same(6+2*len(odd), len(w.record.Changed()))
	_, err := w.commitOwn()
	w.ok(err)
	w.same("", w.Git("status", "-s"))
	w.Git("reset", "-q", "HEAD~")
	w.newLife()
	w.ok(w.undo())
	w.same(before, w.Files())
}

func TestDiffLeavesOutWhatLiesBetweenSteps(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"a": tenLines})
	edit := func(from, to string) string { return strings.Replace(w.Read("a"), from+"\n", to+"\n", 1) }
	w.write("a", edit("2", "two"))
	w.Write("a", edit("6", "mine"))
	w.write("a", edit("9", "nine"))
	w.same([]any{1, false}, []any{strings.Count(w.patch(), "diff --git"), strings.Contains(w.patch(), "mine")})

	// A change to the person's own line cannot be had without that line.
	w.write("a", edit("mine", "taken"))
	w.holds(w.patch(), "+two\n", "-mine\n+taken\n")
	_, err := w.commitOwn()
	w.fails(err, "cannot be told apart from yours in a")
	w.ok(w.undo())
	w.same(strings.Replace(tenLines, "6", "mine", 1), w.Read("a"))
}

func TestIgnoringAFileIsNoDeletion(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"a": "a"})
	w.Write("notes", "mine")
	w.command(func() { w.Write(".gitignore", "notes\n") })
	w.same([]string{".gitignore"}, w.record.Changed())
}

func TestLargeFileThatACommandChangedRefusesAnUndo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"a": "a"})
	large := strings.Repeat("x", largestUntracked+1)
	w.Write("by-tool", large)
	w.Write("by-command", large)
	w.write("by-tool", "small")
	w.command(func() { w.Remove("by-command") })
	w.fails(w.undo(), "by-command, an untracked file too large")
	w.same("small", w.Read("by-tool"))
}

func TestKilledChanges(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"a": "a", "b": "b"})
	before, ctx := w.Files(), t.Context()
	fresh := func() {
		w.notes = &memoryLog{}
		w.recordDir = t.TempDir()
		w.Git("reset", "-q", "--hard")
		w.Git("clean", "-qfd")
		w.newLife()
	}
	w.killEverywhere(fresh, func(Once) error {
		_, err := w.record.Write(ctx, w.root, "code", w.Path("a"), []byte("new"), func() { w.Write("a", "new") })
		return err
	}, func() { w.same([]string{"a"}, w.record.Changed()) })

	w.killEverywhere(func() {
		fresh()
		w.write("a", "new")
		w.write("b", "new")
		w.write("c/d", "new")
	}, func(Once) error { return w.undo() }, func() { w.same(before, w.Files()) })
}

// BenchmarkRecordAgainstGit reports, as x-git, how many times the time of `git status` one look
// at a repository of Go's own source takes, with 50 files of the person's uncommitted.
func BenchmarkRecordAgainstGit(b *testing.B) {
	w := worldIn(b, gittest.GoSource(b))
	for _, name := range strings.Fields(w.Git("ls-files", "net/http/*.go"))[:50] {
		w.Write(name, w.Read(name)+"// mine\n")
	}
	// git reads again each file that is as new as its index.
	time.Sleep(settling)
	w.Git("status")
	for name, prepare := range map[string]func(n int){
		"unchanged": func(int) {},
		"one-file":  func(n int) { w.Write("fmt/print.go", fmt.Sprint(n)) },
		"first": func(int) {
			w.notes = &memoryLog{}
			w.recordDir = b.TempDir()
			w.newLife()
		},
	} {
		b.Run(name, func(b *testing.B) {
			w.ok(w.record.Begin(b.Context(), OfPerson))
			var ours, gits time.Duration
			for n := 0; b.Loop(); n++ {
				prepare(n)
				start := time.Now()
				if name == "first" {
					w.ok(w.record.Begin(b.Context(), OfPerson))
				} else {
					w.ok(w.record.End(b.Context()))
				}
				middle := time.Now()
				w.Git("status", "--porcelain")
				ours += middle.Sub(start)
				gits += time.Since(middle)
			}
			b.ReportMetric(float64(ours)/float64(b.N), "ns/op")
			b.ReportMetric(float64(ours)/float64(gits), "x-git")
		})
	}
}

func TestUndoPutsBackWhatGitCannotTell(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{".gitattributes": "* text=auto\n", "crlf": "a\r\nb\r\n", "lf": "a\nb\n", "unwatched": tenLines})
	w.Git("config", "core.autocrlf", "true")
	w.Git("update-index", "--skip-worktree", "unwatched")
	w.Write("closed", "mine")
	w.ok(os.Chmod(w.Path("closed"), 0o600))
	before := w.Files()
	w.command(func() {
		for _, name := range []string{"crlf", "lf", "closed"} {
			w.Remove(name)
		}
		w.Write("unwatched", "changed")
	})
	w.ok(w.undo())
	info, err := os.Stat(w.Path("closed"))
	w.ok(err)
	w.same([]any{before, os.FileMode(0o600)}, []any{w.Files(), info.Mode()})
}

func TestPrivateFileThatThePersonCommitsIsShared(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{".gitignore": "lib/\n"})
	w.Write("lib/a", "old\n")
	w.ok(w.record.Begin(t.Context(), OfPerson))
	w.Write(".gitignore", "")
	w.Commit("Track it")
	w.write("lib/a", "new\n")
	w.holds(w.patch(), "-old\n+new\n")
}

// The person saves the file before each step of a landing in turn, and then of an undo.
func TestSaveDuringALandingOrAnUndoIsKept(t *testing.T) {
	t.Parallel()
	mine := func(text string) string { return strings.Replace(text, "10", "mine", 1) }
	landed := "0\n" + tenLines
	for _, during := range []string{"landing", "undo"} {
		for n, saved := 1, true; saved; n += checktest.Stride() {
			w := newWorld(t, map[string]string{"a": tenLines, "z": tenLines})
			c, work := w.open("each[1]", w.root)
			work.Write("a", landed)
			work.Write("z", landed)
			w.ok(w.copies.Close(t.Context(), c))
			left := n
			save := func() {
				left--
				if left == 0 {
					w.Write("z", mine(w.Read("z")))
				}
			}
			if during == "landing" {
				w.copies.Repo.step = save
			}
			refused, err := w.copies.Land(t.Context(), c, w.root, Once{})
			w.same([]any{"", nil}, []any{refused, err})
			saved = left <= 0
			w.newLife()
			if during == "undo" {
				w.copies.Repo.step = save
			}
			w.ok(w.undo())
			saved = saved || left <= 0
			if saved {
				w.same(map[string]string{"a": tenLines, "z": mine(tenLines)}, w.Files())
			}
		}
	}
}

func TestMovedSecretsAreToldFromFilesLikeThem(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"cfg/open": "o\n", ".gitignore": "local.json\n"})
	w.Write("cfg/prod.env", "k\n")
	w.Write("local.json", "j\n")
	for _, name := range []string{"cfg/open", "cfg/prod.env", "local.json"} {
		w.ok(os.Chtimes(w.Path(name), past, past))
	}
	before := w.Files()
	w.command(func() {
		w.ok(os.Rename(w.Path("cfg"), w.Path("config")))
		w.ok(os.Rename(w.Path("local.json"), w.Path("plain.json")))
	})
	w.same([]string{"cfg/open", "config/open"}, w.record.Changed())
	w.ok(w.undo())
	w.same(before, w.Files())
}
