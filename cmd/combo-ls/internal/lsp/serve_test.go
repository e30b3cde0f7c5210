package lsp

import (
	"errors"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

func (e *editor) refuses(want jsonrpc2.Code, method string, params any) {
	e.Helper()
	_, err := try[any](e, method, params)
	if refused, ok := errors.AsType[*jsonrpc2.Error](err); !ok || refused.Code != want {
		e.Errorf("%s: want the code %d, got %v", method, want, err)
	}
}

func TestTheLifeOfASession(t *testing.T) {
	e := connect(t, nil)
	e.refuses(jsonrpc2.ServerNotInitialized, "textDocument/hover", e.about(flowFile))
	call[any](e, "initialize", object{"capabilities": object{}})
	e.refuses(jsonrpc2.InvalidRequest, "initialize", object{"capabilities": object{}})

	// None of these may close the connection.
	e.notify("$/unheardOf", object{})
	e.notify("unheardOf", nil)
	e.notify("$/cancelRequest", object{"id": 99})
	e.notify("$/cancelRequest", object{"id": []any{}})
	e.change(flowFile, "", object{"text": "never opened"})
	e.close(flowFile)
	e.refuses(jsonrpc2.MethodNotFound, "unheardOf", object{})
	e.refuses(jsonrpc2.ParseError, "textDocument/hover", object{"position": "here"})
	e.refuses(jsonrpc2.InvalidParams, "workspace/executeCommand", object{"command": planCommand})
	e.set(flowFile, oneNode("f", "agent: scout"))
	e.expect(flowFile, "")

	call[any](e, "shutdown", nil)
	e.refuses(jsonrpc2.InvalidRequest, "textDocument/hover", e.about(flowFile))
	e.notify("exit", nil)
	e.must(<-e.served)
}

func TestAnExitWithNoShutdownIsAnError(t *testing.T) {
	e := start(t, "{}", nil)
	e.notify("exit", nil)
	if <-e.served == nil {
		t.Error("the server ended well")
	}
}

func TestAResultOpensAsADocument(t *testing.T) {
	e := start(t, fullClient, map[string]string{flowFile: oneNode("f", "agent: scout")})
	for i, agent := range []string{"planner", "coder"} {
		e.set(flowFile, oneNode("f", "agent: "+agent))
		result := call[outcome](e, "workspace/executeCommand", execute(planCommand, object{"uri": e.uri(flowFile)}))
		e.await("request to show it", func() bool { return len(e.heard["window/showDocument"]) == i+1 })
		if text := e.file(e.name(result.URI)).Text; text != result.Text || !strings.Contains(text, agent) {
			t.Errorf("the document is not the plan of the buffer: %s", text)
		}
	}
}

func TestThePreviewFollowsEditsAndRuns(t *testing.T) {
	e := start(t, fullClient, map[string]string{calleeFile: oneNode("g", "agent: scout")})
	about := object{"uri": e.uri(flowFile), "show": false}
	look := func(after int) preview {
		e.await("change of the preview", func() bool { return len(e.heard[previewChangedMethod]) >= after })
		return call[preview](e, "workspace/executeCommand", execute(previewCommand, about))
	}
	e.set(flowFile, oneNode("f", "flow: g, input: input"))
	p := look(0)
	if !strings.HasPrefix(p.Mermaid, "flowchart") || p.Run != nil || len(p.Nodes) != 3 || e.name(p.Nodes[2].Location.URI) != calleeFile {
		t.Errorf("before a run: %+v", p)
	}
	call[outcome](e, "workspace/executeCommand", execute(dryRunCommand, about))
	if p := look(1); p.Run == nil || p.Run.State != "ok" || p.Nodes[2].Path != "a/a" || p.Nodes[2].State != "ok" {
		t.Errorf("after a run: %+v", p)
	}
	e.set(calleeFile, oneNode("g", "agent: coder"))
	if p := look(2); p.Run != nil || !strings.Contains(p.Mermaid, "coder") {
		t.Errorf("after an edit of the callee: %+v", p)
	}
	e.set(flowFile, "---\n")
	if p := look(2); p.Faults != 1 || p.Mermaid != "" {
		t.Errorf("with a fault: %+v", p)
	}
}

func TestAClientWithNoAbilities(t *testing.T) {
	e := start(t, "{}", map[string]string{calleeFile: oneNode("g", "agent: scout")})
	text := oneNode("f", "agent: mine")
	e.set(flowFile, text)
	create := e.actions(flowFile)[0].Command
	call[any](e, "workspace/executeCommand", object{"command": create.Command, "arguments": create.Arguments})
	e.expect(flowFile, "")

	edit := call[*protocol.WorkspaceEdit](e, "textDocument/rename", with(e.at(flowFile, strings.Index(text, "mine")), "newName", "yours"))
	if texts := e.edited(edit); len(edit.Changes) != 2 || !strings.Contains(texts[agentFile], "name: yours") {
		t.Errorf("the rename gives %v", texts)
	}
	e.refuses(
		jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed),
		"textDocument/rename",
		with(e.at(flowFile, len("---\nname: ")), "newName", "h"),
	)

	result := call[outcome](e, "workspace/executeCommand", object{"command": planCommand, "arguments": []string{e.uri(calleeFile)}})
	e.await(
		"word of where the plan is",
		func() bool { return strings.Contains(strings.Join(e.heard["window/showMessage"], ""), "g.plan.txt") },
	)
	if e.file(e.name(result.URI)).Text != result.Text || !strings.Contains(result.Text, "scout") {
		t.Errorf("the plan of a file that is not open is %+v", result)
	}

	e.set(flowFile, "---\r\nnodes:\r\n  - ma")
	for _, item := range call[protocol.CompletionList](e, "textDocument/completion", e.at(flowFile, len(e.texts[flowFile]))).Items {
		if got := item.TextEdit.(*protocol.TextEdit).NewText; item.Label == "map node" &&
			got != "id: name\r\n    map: [one, two]\r\n    do:\r\n      - " {
			t.Errorf("a snippet as plain text is %q", got)
		}
	}
}
