package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/combo-flows/combo/runner/model/modeltest"
)

// TestBuildOnAnotherProject takes `build` through a module that this one depends on, in which a person is at work.
func TestBuildOnAnotherProject(t *testing.T) {
	t.Parallel()
	source, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/spf13/pflag").Output()
	if err != nil {
		t.Fatal(err)
	}
	w := newWorld(t, nil, flagBuilder)
	if err := os.CopyFS(w.Dir, os.DirFS(strings.TrimSpace(string(source)))); err != nil {
		t.Fatal(err)
	}
	w.Write(".pi/checks/test.sh", "test -z \"$(gofmt -e -l bool.go trit.go)\" && grep -q 'func IsSet' bool.go\n")
	w.Commit("Import")
	w.Write("bool.go", w.Read("bool.go")+"\n// MINE: an unfinished thought.\n")
	w.Write("flag.go", "// MINE: staged.\n"+w.Read("flag.go"))
	w.Git("add", "flag.go")
	w.Write("MINE.txt", "MINE: notes\r\n")
	w.Remove("LICENSE")
	before := w.state()

	w.start("run", "build", "add a three-valued flag").exits(0, "changed 2 files: bool.go, trit.go\n")
	for _, r := range w.server.Requests() {
		if strings.Contains(r.Prompt(), "MINE") {
			t.Errorf("a model is shown the person's work:\n%s", r.Prompt())
		}
	}
	patch := w.start("diff").exits(0).stdout.String()
	same(t, "the lines of the diff", regexp.MustCompile(`(?m)^[-+].*`).FindAllString(patch, -1), []string{
		"--- a/bool.go", "+++ b/bool.go", "+// IsSet reports whether a flag is true.", "+func IsSet(b *bool) bool { return *b }", "+",
		"--- /dev/null", "+++ b/trit.go", "+package pflag", "+", "+type trit int",
	})
	w.start("undo").exits(0)
	after := w.state()
	delete(after, "<output>")
	same(t, "the tree after the undo", after, before)
}

func flagBuilder(r modeltest.Request) modeltest.Reply {
	has := func(text string) bool { return strings.Contains(r.Prompt(), text) }
	switch {
	case has("Cut the change"):
		return modeltest.Call("submit", `{"tasks": [{"text": "Add the helper"}, {"text": "Add the type"}]}`)
	case has("Do the subtask") && len(r.Results()) > 0:
		return modeltest.Text("Done.")
	case has("Do the subtask") && has("Add the helper"):
		const anchor = "// -- bool Value\n"
		helper := "// IsSet reports whether a flag is true.\nfunc IsSet(b *bool) bool { return *b }\n\n"
		return modeltest.Call(
			"edit",
			map[string]any{"path": "bool.go", "edits": []any{map[string]any{"oldText": anchor, "newText": helper + anchor}}},
		)
	case has("Do the subtask"):
		return modeltest.Call("write", map[string]any{"path": "trit.go", "content": "package pflag\n\ntype trit int\n"})
	case has("Review the change"):
		return judge(1, true, "")
	case has("Audit the change"):
		return judge(1, has(`"passed": true`), "Make the tests pass")
	}
	return modeltest.Text("It is in bool.go.")
}
