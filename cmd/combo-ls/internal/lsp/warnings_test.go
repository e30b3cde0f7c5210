package lsp

import (
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

func TestAWarningHasItsSeverityRangeAndFix(t *testing.T) {
	const text = "---\nname: f\ndescription: d\ninput: string\nnodes:\n  - id: look\n    agent: scout\n---\n## look\n🙂 {{input}} in `diff`\n"
	const closed = ".pi/flows/closed.md"
	e := start(t, fullClient, map[string]string{closed: strings.Replace(text, "name: f", "name: closed", 1)})
	if fixes := e.applyEachFix(flowFile, strings.ReplaceAll(text, "\n", "\r\n")); fixes != 2 {
		t.Errorf("got %d fixes", fixes)
	}
	e.set(flowFile, text)
	e.expect(closed, "template-syntax unread-address")
	got := e.diagnosticsOf(flowFile)[0]
	want := protocol.Range{Start: protocol.Position{Line: 9, Character: 3}, End: protocol.Position{Line: 9, Character: 12}}
	if got.Severity != protocol.DiagnosticSeverityWarning || got.Range != want {
		t.Errorf("got the severity %v at %v", got.Severity, got.Range)
	}
}
