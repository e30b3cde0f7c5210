//go:build unix

package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/internal/unshared"
)

// fakeWitness takes a file for tracked when its folder is "tracked", and for ignored when its path holds "hid".
type fakeWitness struct {
	tree string
	told []string
	// meanwhile runs before each change, and err takes the place of each.
	meanwhile func()
	err       error
}

func witnessed(t *testing.T) (bench, *fakeWitness) {
	b := newBench(t)
	tree, err := unshared.RealPath(b.Dir)
	if err != nil {
		t.Fatal(err)
	}
	w := &fakeWitness{tree: tree, meanwhile: func() {}}
	b.box.Witness = func(dir, visit string) Witness {
		if dir != b.Dir || visit != "v" {
			t.Errorf("a witness was asked for in %s, for %s", dir, visit)
		}
		return w
	}
	return b, w
}

func (w *fakeWitness) Write(ctx context.Context, path string, content []byte, write func() error) (ignoredBy string, err error) {
	if w.err != nil {
		return "", w.err
	}
	w.told = append(w.told, fmt.Sprintf("%s %q", strings.TrimPrefix(path, w.tree), content))
	w.meanwhile()
	if w.Ignored(ctx)(path) {
		ignoredBy = ".gitignore:3:hid*"
	}
	return ignoredBy, write()
}

func (w *fakeWitness) Command(_ context.Context, _ string, run func()) error {
	if w.err == nil {
		w.told = append(w.told, "command")
		run()
	}
	return w.err
}

func (*fakeWitness) Foreign(_ context.Context, path string) bool {
	return filepath.Base(filepath.Dir(path)) != "tracked"
}

func (w *fakeWitness) Ignored(context.Context) func(string) bool {
	return func(path string) bool {
		holdsWork := filepath.Base(path) == "hid-with-work"
		return !holdsWork && strings.Contains(strings.TrimPrefix(path, w.tree), "hid")
	}
}

func changes() []agent.Call {
	return []agent.Call{
		{Tool: "write", Arguments: `{"path":"new","content":"x"}`},
		{Tool: "edit", Arguments: `{"path":"f","edits":[{"oldText":"a","newText":"b"}]}`},
		{Tool: "bash", Arguments: `{"command":"touch made"}`},
	}
}

func TestTheWitnessIsToldOfEachChange(t *testing.T) {
	b, w := witnessed(t)
	b.Write("f", "\uFEFFa\r\n")
	if _, err := b.reply(changes()...); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{`/new "x"`, `/f "\ufeffb\r\n"`, "command"}, w.told); diff != "" {
		t.Error(diff)
	}
	if got := b.call("write", `{"path":"hid/a","content":"x"}`); !strings.Contains(got, "by the rule .gitignore:3:hid*") {
		t.Errorf("got %s", got)
	}
}

func TestTheWitnessesErrorIsKept(t *testing.T) {
	b, w := witnessed(t)
	b.Write("f", "a")
	w.err = fmt.Errorf("no record: %w", &fs.PathError{Op: "open", Path: "record", Err: fs.ErrNotExist})
	for _, call := range changes() {
		if _, err := b.reply(call); !errors.Is(err, w.err) || len(b.Files()) != 1 {
			t.Errorf("%s gave %v, and left %v", call.Tool, err, b.Files())
		}
	}
}

func TestAnEditMadeWhileTheWitnessWorksIsKept(t *testing.T) {
	for i, name := range []string{"new", "f"} {
		b, w := witnessed(t)
		b.Write("f", "a")
		w.meanwhile = func() { b.Write(name, "theirs") }
		if _, err := b.reply(changes()[i]); !errors.Is(err, errOvertaken) || b.Read(name) != "theirs" {
			t.Errorf("%s is %q, after %v", name, b.Read(name), err)
		}
	}
}

func TestWhatTheWitnessHides(t *testing.T) {
	b, _ := witnessed(t)
	for _, name := range []string{"a", "hid.json", "hid/deep/b", "key.pem", "tracked/key.pem", "tracked/.env", "tracked/hid.txt"} {
		b.Write(name, "x")
	}
	for _, c := range [][3]string{
		{"grep", `{"pattern":"x"}`, "a:1:x\ntracked/key.pem:1:x\n"},
		{"find", `{"pattern":"*"}`, "a\nkey.pem\ntracked/\ntracked/.env\ntracked/key.pem\n"},
		{"find", `{"pattern":"*.txt","path":"tracked"}`, "[No results.]\n"},
		{"grep", `{"pattern":"x","path":"hid"}`, "hid/deep/b:1:x\n"},
		{"find", `{"pattern":"*","path":"hid/deep"}`, "hid/deep/b\n"},
		{"read", `{"path":"tracked/key.pem"}`, "x"},
		{"write", `{"path":"tracked/key.pem","content":"y"}`, "Wrote 1 bytes to tracked/key.pem."},
	} {
		if got := b.call(c[0], c[1]); got != c[2] {
			t.Errorf("%s %s: got %q", c[0], c[1], got)
		}
	}
	b.Write("hid-with-work/old", "x")
	if got := b.call("find", `{"pattern":"*","path":"hid-with-work"}`); got != "hid-with-work/old\n" {
		t.Errorf("found %q", got)
	}
	work := &agent.Work{Agent: &catalog.Agent{}, Turn: agent.Turn{Dir: b.Dir, Visit: "v"}}
	if got := b.box.FalseSecrets(t.Context(), work); !slices.Equal(got, []string{"tracked/key.pem"}) {
		t.Errorf("the false secrets are %v", got)
	}
}
