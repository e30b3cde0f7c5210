package lsp

import (
	"errors"
	"fmt"
	"io"
	"log"
	"path/filepath"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/combo-flows/combo/cmd/combo-ls/internal/ide"
)

// refusedWith sends messages as they are written to a new server, and waits for the errors that it answers with.
func refusedWith(t *testing.T, want []jsonrpc2.Code, messages ...string) {
	t.Helper()
	toServer, fromEditor := io.Pipe()
	toEditor, fromServer := io.Pipe()
	home, served := t.TempDir(), make(chan error)
	go func() {
		options := Options{Options: ide.Options{Home: home, UserDir: home, CacheDir: home}, Log: log.New(testLog{t}, "", 0)}
		served <- Serve(t.Context(), toServer, fromServer, options)
	}()
	defer func() { _, _, _ = fromEditor.Close(), toEditor.Close(), <-served }()
	go func() {
		for _, m := range append([]string{`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}`}, messages...) {
			fmt.Fprintf(fromEditor, "Content-Length: %d\r\n\r\n%s", len(m), m)
		}
	}()
	for stream := newStream(toEditor, io.Discard); len(want) > 0; {
		m, _, err := stream.Read(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if answer, ok := m.(*jsonrpc2.Response); ok && answer.ID() != jsonrpc2.NewNumberID(1) {
			if refused, ok := errors.AsType[*jsonrpc2.Error](answer.Err()); !ok || refused.Code != want[0] {
				t.Fatalf("want the code %d, got %v", want[0], answer.Err())
			}
			want = want[1:]
		}
	}
}

func TestAMalformedMessageLeavesTheConnectionOpen(t *testing.T) {
	refusedWith(t, []jsonrpc2.Code{jsonrpc2.ParseError, jsonrpc2.InvalidRequest, jsonrpc2.InvalidRequest, jsonrpc2.MethodNotFound},
		`{"jsonrpc":"2.0",`, `[]`, `{"id":2,"method":5}`, `{"jsonrpc":"2.0","id":3,"method":"unheardOf"}`)
}

func TestARequestCanBeCancelled(t *testing.T) {
	items := make([]string, 200)
	for i := range items {
		items[i] = fmt.Sprint("x", i)
	}
	each := "map: [" + strings.Join(items, ", ") + "], do: "
	slow := "---\nname: f\ndescription: d\ninput: string\n" +
		"nodes: [{ id: m, " + each + "[{ id: n, " + each + "[{ id: a, agent: scout }] }] }]\n---\n## a\nLook.\n"
	u := uri.File(filepath.Join(t.TempDir(), flowFile))
	refusedWith(
		t,
		[]jsonrpc2.Code{jsonrpc2.Code(protocol.LSPErrorCodesRequestCancelled)},
		fmt.Sprintf(`{"jsonrpc":"2.0","method":"textDocument/didOpen","params":{"textDocument":{"uri":%q,"version":1,"text":%q}}}`, u, slow),
		fmt.Sprintf(
			`{"jsonrpc":"2.0","id":"slow","method":"workspace/executeCommand","params":{"command":%q,"arguments":[%q]}}`,
			dryRunCommand,
			u,
		),
		`{"jsonrpc":"2.0","method":"$/cancelRequest","params":{"id":"slow"}}`,
	)
}

func TestAFileThatWasTooLargeIsExactOnceItIsCutDown(t *testing.T) {
	const lines = 90_000
	e, text := start(t, "{}", nil), oneNode("f", "agent: scout")
	e.set(flowFile, strings.Repeat(strings.Repeat("x", 99)+"\n", lines)+text)
	e.expect(flowFile, "limit-exceeded")
	e.change(flowFile, text, object{"range": between(0, 0, lines, 0), "text": ""})
	e.expect(flowFile, "")
}
