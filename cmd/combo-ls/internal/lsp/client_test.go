package lsp

import (
	"regexp"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

func TestAClientIsSentOnlyWhatItDeclares(t *testing.T) {
	text := oneNode("f", "loop: true, max: 2, do: [{ id: b, ask: Why? }] }\n  - { id: c, flow: g, input: inptu }\n  - { id: d, agent: scout")
	for capabilities, declared := range map[string]bool{fullClient: true, "{}": false} {
		e := connect(t, map[string]string{calleeFile: oneNode("g", "agent: nobody"), ".pi/checks/t.sh": ""})
		sent := string(call[protocol.LSPAny](e, "initialize", object{"capabilities": protocol.LSPAny(capabilities)}))
		ask := func(method string, params object) {
			sent += string(call[protocol.LSPAny](e, "textDocument/"+method, params))
		}
		e.set(flowFile, text)
		diagnostics, err := protocol.Marshal(e.diagnosticsOf(flowFile))
		e.must(err)
		sent += string(diagnostics)
		ask("documentSymbol", e.about(flowFile))
		ask("codeAction", with(e.whole(flowFile), "context", object{"diagnostics": []any{}}))
		ask("hover", e.at(flowFile, strings.Index(text, "scout")))
		ask("completion", e.at(flowFile, strings.Index(text, "scout")))
		ask("completion", e.at(flowFile, strings.Index(text, "string")))
		for _, part := range []string{
			"prepareProvider", "codeActionKinds", "relatedInformation", "codeDescription", "children", `"edit"`, "isPreferred",
			`"contents":{"kind":"markdown"`, `"documentation":{"kind":"markdown"`, `"kind":24`, `"kind":(19|20|25)`,
		} {
			if regexp.MustCompile(part).MatchString(sent) != declared {
				t.Errorf("%s is declared: %t, but the client is sent %s", part, declared, sent)
			}
		}
		if !declared && !strings.Contains(sent, `"containerName":"a"`) {
			t.Errorf("the symbols are not a flat list: %s", sent)
		}
	}
}

func TestMarkdownAsPlainText(t *testing.T) {
	got := markup("**a** `b\\*` \\<c\\> [d](e) <f>\n\n- g: `h`\n- i\n\n```yaml\nj: *k\n```", false).Value
	if want := "a b\\* <c> d <f>\n\n- g: h\n- i\n\nj: *k"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAClientThatTakesOnlyCommandsIsAskedToMakeTheEdit(t *testing.T) {
	e := start(t, `{"workspace": {"applyEdit": true}}`, nil)
	e.set(flowFile, oneNode("f", "agent: scuot"))
	fix := e.actions(flowFile)[0].Command
	call[any](e, "workspace/executeCommand", object{"command": fix.Command, "arguments": fix.Arguments})
	var asked protocol.ApplyWorkspaceEditParams
	e.await("edit", func() bool {
		return protocol.Unmarshal([]byte(strings.Join(e.heard["workspace/applyEdit"], "")), &asked) == nil
	})
	if got := e.edited(&asked.Edit)[flowFile]; got != oneNode("f", "agent: scout") {
		t.Errorf("the flow becomes %q", got)
	}
}
