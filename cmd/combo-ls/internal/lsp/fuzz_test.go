package lsp

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// FuzzHandlers opens any text as any file of a project, edits it, and makes every
// request at any place. A request may be refused, but the server must not panic, which it logs.
func FuzzHandlers(f *testing.F) {
	data, err := os.ReadFile("testdata/scripts.txtar")
	if err != nil {
		f.Fatal(err)
	}
	var names []string
	files := map[string]string{}
	for _, file := range txtar.Parse(data).Files {
		if text := strings.Replace(string(file.Data), slot, "", 1); !strings.HasPrefix(file.Name, "? ") {
			f.Add(uint8(len(names)), text, uint8(strings.Count(text, "\n")/2), uint8(14), "x")
			names = append(names, file.Name)
			files[file.Name] = text
		}
	}
	for _, typed := range []string{"[", `"`, "\r", "😀", "*a", "\n---\n", "\ufeff"} {
		f.Add(uint8(1), files[names[1]], uint8(15), uint8(34), typed)
	}
	// One server takes every input, since starting one costs far more than an input does.
	e := start(f, fullClient, files)
	f.Fuzz(func(t *testing.T, file uint8, text string, line, character uint8, typed string) {
		if len(text) > 1<<13 {
			t.Skip()
		}
		name := names[int(file)%len(names)]
		e.TB = t
		defer e.close(name)
		text = strings.ToValidUTF8(text, "?")
		typed = strings.ToValidUTF8(typed, "?")
		at := between(int(line), int(character), int(line)+len(typed)%2, int(character)/2)
		e.set(names[0], files[names[0]])
		e.set(name, text)
		e.change(name, text, object{"range": at, "text": typed})
		for _, about := range []string{name, names[0]} {
			e.askEverything(object{
				"textDocument": object{"uri": e.uri(about)}, "position": at.Start, "range": at, "newName": typed,
				"context": object{"diagnostics": []any{}, "only": []string{"quickfix", "source"}},
			})
		}
		for _, command := range []string{planCommand, previewCommand} {
			e.survives("workspace/executeCommand", execute(command, object{"uri": e.uri(name), "show": false}))
		}
	})
}

func (e *editor) askEverything(params object) {
	for method := range strings.FieldsSeq(`completion hover definition references documentHighlight prepareRename rename codeAction
		documentSymbol foldingRange inlayHint codeLens semanticTokens/full semanticTokens/range`) {
		e.survives("textDocument/"+method, params)
	}
}

func (e *editor) survives(method string, params object) {
	_, err := try[jsonrpc2.RawMessage](e, method, params)
	refused, ok := errors.AsType[*jsonrpc2.Error](err)
	if err != nil && (!ok || refused.Code != jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed)) {
		e.Errorf("%s: %v", method, err)
	}
}
