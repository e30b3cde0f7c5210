package lsp

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"go.lsp.dev/protocol"

	"github.com/combo-flows/combo/faults"
)

func TestFixAllGivesWhatCheckFixDoes(t *testing.T) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "fixes", "mistakes.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	// In the first, each fix uncovers the next fault. The second lacks files. The last has every mistake that it can hold.
	texts := []string{oneNode("f", "agnet: scuot, reads: [inptu]"), oneNode("f", "agent: newcomer }\n  - { id: b, check: t.sh")}
	worst := string(archive.Files[0].Data)
	for _, mistake := range archive.Files[1:] {
		right, wrong, _ := strings.Cut(string(mistake.Data), arrow)
		worst = strings.Replace(worst, right, wrong, 1)
	}
	for _, text := range append(texts, worst, strings.ReplaceAll(texts[0], "\n", "\r\n")) {
		e := start(t, fullClient, map[string]string{flowFile: text})
		e.set(flowFile, text)
		got := e.edited(e.actions(flowFile, "source.fixAll")[0].Edit)
		e.close(flowFile)
		e.must(faults.FixInRounds(func() ([]faults.Fault, error) { return e.checked(true, e.path(flowFile)), nil }, faults.FixFiles))
		if _, edited := got[flowFile]; !edited {
			got[flowFile] = text
		}
		for name, fixed := range got {
			if diff := cmp.Diff(e.file(name).Text, fixed); diff != "" {
				t.Errorf("%s (-check +editor)\n%s", name, diff)
			}
		}
		if left := e.checked(true); text != worst && len(left) > 0 {
			t.Errorf("%q still has %v", text, left)
		}
	}
}

func TestFixingOnSaveWritesNoPlaceholder(t *testing.T) {
	e := start(t, fullClient, nil)
	e.set(flowFile, oneNode("f", "agnet: scuot"))
	onSave := object{"diagnostics": []any{}, "only": []string{"source.fixAll"}, "triggerKind": protocol.CodeActionTriggerKindAutomatic}
	actions := call[[]protocol.CodeAction](e, "textDocument/codeAction", with(e.whole(flowFile), "context", onSave))
	if got := e.edited(actions[0].Edit)[flowFile]; !strings.HasSuffix(got, "agent: scout }\n---\n") {
		t.Errorf("the flow becomes %q", got)
	}
}

func TestACreatedAgentIsOpened(t *testing.T) {
	e := start(t, fullClient, nil)
	e.set(flowFile, oneNode("f", "agent: mine"))
	action := e.actions(flowFile)[0]
	e.write(agentFile, "")
	e.set(agentFile, e.edited(action.Edit)[agentFile])
	call[any](e, "workspace/executeCommand", object{"command": action.Command.Command, "arguments": action.Command.Arguments})
	e.await("request to show it", func() bool { return strings.Contains(strings.Join(e.heard["window/showDocument"], ""), "mine.md") })
	e.expect(flowFile, "")
}
