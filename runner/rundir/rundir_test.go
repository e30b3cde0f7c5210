package rundir_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/rundir"
)

const key = "sk-test-0123456789"

const files = `
-- .pi/flows/f.md --
---
name: f
description: d
input: string
nodes:
  - { id: look, agent: Docs/Reader }
  - { id: more, flow: explore, input: input }
  - { id: tests, check: ci/test.sh }
---
## look
Look.
-- .pi/agents/any.md --
---
name: Docs/Reader
description: d
skills: style
---
The key is ` + key + `.
-- .pi/skills/deep/style/SKILL.md --
---
description: How to write
---
See rules.txt.
-- .pi/skills/deep/style/rules.txt --
Be short.
-- .pi/skills/deep/style/.env --
TOKEN=hush
-- ci/test.sh --
curl -H "Key: ` + key + `"
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// newProject returns a project's root, and what makes a run in it.
func newProject(t testing.TB) (root string, create func(path string) (*rundir.Writer, error)) {
	t.Helper()
	root = t.TempDir()
	ok(t, txtar.Write(txtar.Parse([]byte(files)), root))
	p := must(project.Open(project.Options{Dir: root, Home: t.TempDir(), UserDir: t.TempDir()}))
	result := must(p.Flow("f"))
	if result.Flow == nil {
		t.Fatal(result.Faults[0].Message)
	}
	script := filepath.Join(root, "ci", "test.sh")
	snapshot := &rundir.Snapshot{
		Flow: result.Flow, Redactor: agent.Redactor([]string{key}),
		Scripts: map[string]*source.File{"ci/test.sh": source.Decode(script, must(os.ReadFile(script)))},
	}
	return root, func(path string) (*rundir.Writer, error) {
		w, err := rundir.Create(path, rundir.Manifest{Flow: "f", Input: "go", Root: root}, snapshot)
		if err == nil {
			t.Cleanup(func() { _ = w.Close() })
		}
		return w, err
	}
}

func newRun(t testing.TB) *rundir.Writer {
	t.Helper()
	_, create := newProject(t)
	return must(create(""))
}

func TestTheSnapshotOutlivesItsFiles(t *testing.T) {
	w := newRun(t)
	equal(t, w.Changed(), nil)
	equal(t, must(w.Scripts()), map[string]string{"ci/test.sh": `curl -H "Key: ` + key + "\"\n"})

	for _, folder := range []string{".pi/agents", ".pi/skills", "ci"} {
		ok(t, os.RemoveAll(filepath.Join(w.Root, folder)))
	}
	d := must(rundir.Open(w.Path))
	equal(t, d.Changed(), []string{".pi/agents/any.md", ".pi/skills/deep/style/SKILL.md", ".pi/skills/deep/style/rules.txt", "ci/test.sh"})
	equal(t, must(d.Scripts()), map[string]string{"ci/test.sh": "curl -H \"Key: [redacted]\"\n"})
	agents := must(d.CheckedFlow()).Agents()
	equal(t, []string{agents[0].Name, agents[1].Name, agents[2].Name}, []string{"Docs/Reader", "scout", "synthesiser"})
	skill := agents[0].Skills[0]
	equal(t, skill.Name, "style")
	equal(t, string(must(os.ReadFile(filepath.Join(filepath.Dir(skill.File.Path), "rules.txt")))), "Be short.\n")
}

func TestARunIsPrivateAndHoldsNoKey(t *testing.T) {
	w := newRun(t)
	if mode := must(os.Stat(w.Path)).Mode().Perm(); mode != 0o700 && runtime.GOOS != "windows" {
		t.Errorf("its mode is %o", mode)
	}
	equal(t, string(must(os.ReadFile(filepath.Join(rundir.Home(w.Root), ".gitignore")))), "*\n")
	ok(t, filepath.WalkDir(w.Path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && entry.Name() != "lock" {
			if text := string(must(os.ReadFile(path))); strings.Contains(text, key) || strings.Contains(text, "hush") {
				t.Errorf("%s holds a key", path)
			}
		}
		return err
	}))
}

func TestRunsAreMadeExclusively(t *testing.T) {
	root, create := newProject(t)
	named := filepath.Join(t.TempDir(), "out")
	var making sync.WaitGroup
	made := make(chan bool, 8)
	for range cap(made) {
		making.Go(func() {
			must(create(""))
			_, err := create(named)
			made <- err == nil
		})
	}
	making.Wait()
	close(made)
	winners := 0
	for won := range made {
		if won {
			winners++
		}
	}
	runs, broken := rundir.List(rundir.Home(root))
	equal(t, []int{len(runs), len(broken), winners}, []int{8, 0, 1})
	equal(t, must(rundir.Open(named)).Tree(), root)

	if _, err := create(root); err == nil || !strings.Contains(err.Error(), "not empty") {
		t.Errorf("a folder with files in it gave %v", err)
	}
	must(os.Stat(filepath.Join(root, "ci", "test.sh")))
}

func TestOneProcessHoldsARun(t *testing.T) {
	w := newRun(t)
	if _, err := w.Lock(); !errors.Is(err, rundir.ErrLive) || !w.Live() {
		t.Fatalf("a second lock gave %v", err)
	}
	ok(t, w.Close())
	equal(t, w.Live(), false)
	ok(t, must(w.Lock()).Remove())
	if _, err := os.Stat(w.Path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("after Remove: %v", err)
	}
}

func TestAMovedProjectTakesItsRuns(t *testing.T) {
	w := newRun(t)
	ok(t, w.Close())
	moved := filepath.Join(t.TempDir(), "moved")
	ok(t, os.Rename(w.Root, moved))
	runs, _ := rundir.List(rundir.Home(moved))
	equal(t, runs[0].Tree(), moved)
	equal(t, runs[0].Changed(), nil)
}

func TestAJournalCutAnywhereTakesTwoMoreLives(t *testing.T) {
	w := newRun(t)
	first, second := &journal.BranchOpened{Branch: "é"}, &journal.Carry{Path: "fix#2", Value: "x"}
	ok(t, errors.Join(w.Append(first, second), w.Close()))
	path := filepath.Join(w.Path, "journal.jsonl")
	whole := must(os.ReadFile(path))
	for cut := range len(whole) + 1 {
		ok(t, os.WriteFile(path, whole[:cut], 0o600))
		var want []journal.Entry
		if cut >= strings.Index(string(whole), "\n") {
			want = append(want, first)
		}
		if cut >= len(whole)-1 {
			want = append(want, second)
		}
		ok(t, must(w.Lock()).Close())
		equal(t, must(os.ReadFile(path)), whole[:cut])
		for range 2 {
			life := must(w.Lock())
			equal(t, life.Earlier, want)
			ok(t, errors.Join(life.Append(second), life.Close()))
			want = append(want, second)
		}
		equal(t, must(w.Entries()), want)
	}
}

func TestAFailedWriteStands(t *testing.T) {
	w := newRun(t)
	ok(t, w.Close())
	if w.Append(&journal.Budget{}) == nil || w.Sync() == nil {
		t.Error("a journal that cannot be written gave no error")
	}
}

func TestSyncsAreShared(t *testing.T) {
	w := newRun(t)
	for range 50 {
		ok(t, w.Append(&journal.Budget{}))
	}
	var syncing sync.WaitGroup
	for range 50 {
		syncing.Go(func() { must(0, w.Sync()) })
	}
	syncing.Wait()
	equal(t, w.Flushes(), 1)
	ok(t, errors.Join(w.Append(&journal.Budget{}), w.Sync(), w.Sync()))
	equal(t, w.Flushes(), 2)
}

func TestTranscriptsOfAnyName(t *testing.T) {
	w := newRun(t)
	names := []string{"scout#1", "Scout#1", "a#1/b#1", "../../up", strings.Repeat("é", 300), strings.Repeat("é", 301)}
	for life := range 2 {
		for _, name := range names {
			equal(t, w.Transcripts().Has(name), life > 0)
			transcript, earlier, err := w.Transcripts().Open(name)
			ok(t, err)
			equal(t, len(earlier), life)
			ok(t, errors.Join(transcript.Append(agent.Entry{N: life + 1, Subagent: name}), transcript.Sync(), transcript.Close()))
		}
		torn := must(os.OpenFile(filepath.Join(w.Path, "transcripts", "scout#1.jsonl"), os.O_WRONLY|os.O_APPEND, 0))
		must(torn.WriteString(`{"n":9,"ty`))
		ok(t, torn.Close())
	}
	all := must(w.ReadTranscripts())
	for _, name := range names {
		equal(t, all[name], []agent.Entry{{N: 1, Subagent: name}, {N: 2, Subagent: name}})
	}
}

func TestOtherFormats(t *testing.T) {
	for manifest, want := range map[string]string{
		`{"format":1,"flow":"f","later":{}}`: "<nil>",
		`{"format":3,"flow":{}}`:             "needs a newer combo",
		`{"format":1,"fl`:                    "is damaged",
		`{"flow":"f"}`:                       "not a run directory",
	} {
		dir := t.TempDir()
		ok(t, os.WriteFile(filepath.Join(dir, "run.json"), []byte(manifest), 0o600))
		if _, err := rundir.Open(dir); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gave %v, want %s", manifest, err, want)
		}
	}
}
