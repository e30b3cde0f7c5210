package lsp

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/combo-flows/combo/cmd/combo-ls/internal/ide"
	"github.com/combo-flows/combo/faults/source"
)

// fullClient has every ability that the server looks for.
const fullClient = `{
	"window": {"showDocument": {"support": true}},
	"textDocument": {
		"completion": {
			"completionItem": {"snippetSupport": true, "documentationFormat": ["markdown"], "insertTextModeSupport": {"valueSet": [1, 2]}},
			"completionItemKind": {"valueSet": [1]}},
		"hover": {"contentFormat": ["markdown"]}, "rename": {"prepareSupport": true},
		"documentSymbol": {"hierarchicalDocumentSymbolSupport": true, "symbolKind": {"valueSet": [1]}},
		"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}, "isPreferredSupport": true},
		"publishDiagnostics": {"relatedInformation": true, "codeDescriptionSupport": true}},
	"workspace": {
		"workspaceEdit": {"documentChanges": true, "resourceOperations": ["create", "rename"]},
		"didChangeWatchedFiles": {"dynamicRegistration": true}, "inlayHint": {"refreshSupport": true}}}`

// patience is how long a test waits for a message that should come at once.
const patience = 15 * time.Second

type object = map[string]any

// editor is a client of a real server, over pipes, with a project in a temporary folder.
type editor struct {
	testing.TB
	mapper
	dir    string
	conn   jsonrpc2.Conn
	server *server
	served chan error

	texts    map[string]string
	versions map[string]int32

	mu      sync.Mutex
	changed chan struct{}
	// published holds the last diagnostics by the URI as it was sent, and heard every other message by its method.
	published map[string]jsonrpc2.RawMessage
	heard     map[string][]string
}

type testLog struct{ testing.TB }

func (l testLog) Write(line []byte) (int, error) {
	l.Errorf("the server logged: %s", line)
	return len(line), nil
}

func connect(t testing.TB, files map[string]string) *editor {
	t.Helper()
	e := &editor{
		TB: t, dir: t.TempDir(), served: make(chan error, 1), texts: map[string]string{}, versions: map[string]int32{},
		changed: make(chan struct{}, 1), published: map[string]jsonrpc2.RawMessage{}, heard: map[string][]string{},
	}
	e.snapshot = ide.New(ide.Options{CacheDir: e.dir})
	e.write(".git/HEAD", "")
	for name, text := range files {
		e.write(name, text)
	}
	toServer, fromEditor, err := os.Pipe()
	e.must(err)
	toEditor, fromServer, err := os.Pipe()
	e.must(err)
	home := e.path("home")
	options := Options{
		Options: ide.Options{Home: home, UserDir: filepath.Join(home, "user"), CacheDir: filepath.Join(home, "cache")},
		Log:     log.New(testLog{e}, "", 0),
	}
	e.server = newServer(toServer, fromServer, options)
	done := make(chan struct{})
	go func() {
		e.served <- e.server.serve(context.Background())
		close(done)
	}()
	e.conn = jsonrpc2.NewConn(jsonrpc2.NewStream(struct {
		io.ReadCloser
		io.Writer
	}{toEditor, fromEditor}), jsonrpc2.WithCodec(codec{}))
	e.conn.Go(context.Background(), e.hear)
	t.Cleanup(func() {
		fromEditor.Close()
		<-done
		fromServer.Close()
		toServer.Close()
		<-e.conn.Done()
	})
	return e
}

// start returns an editor whose server is initialized.
func start(t testing.TB, capabilities string, files map[string]string) *editor {
	t.Helper()
	e := connect(t, files)
	e.initialize(capabilities)
	return e
}

func (e *editor) initialize(capabilities string) {
	e.Helper()
	result := call[protocol.InitializeResult](e, "initialize", object{
		"capabilities": protocol.LSPAny(capabilities), "rootUri": uri.File(e.dir), "initializationOptions": object{"previewCommand": "show"},
	})
	e.encoding = result.Capabilities.PositionEncoding
	e.notify("initialized", object{})
}

func (e *editor) hear(_ context.Context, req *jsonrpc2.Request) (any, error) {
	var about struct {
		URI string `json:"uri"`
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if req.Method() == protocol.MethodTextDocumentPublishDiagnostics && protocol.Unmarshal(req.Params(), &about) == nil {
		e.published[about.URI] = req.Clone().Params()
	} else {
		method := strings.Clone(req.Method())
		e.heard[method] = append(e.heard[method], string(req.Params()))
	}
	select {
	case e.changed <- struct{}{}:
	default:
	}
	return nil, nil
}

func (e *editor) must(err error) {
	e.Helper()
	if err != nil {
		e.Fatal(err)
	}
}

func (e *editor) path(name string) string { return filepath.Join(e.dir, name) }

// uri takes a file's name in the project, or a URI that is to be sent as it is.
func (e *editor) uri(name string) string {
	if strings.HasPrefix(name, "file:") || strings.HasPrefix(name, "untitled:") {
		return name
	}
	return string(uri.File(e.path(name)))
}

func (e *editor) name(u uri.URI) string {
	name, err := filepath.Rel(e.dir, u.FsPath())
	e.must(err)
	return filepath.ToSlash(name)
}

// write saves a file as a shell would, with no word to the server.
func (e *editor) write(name, text string) {
	e.must(os.MkdirAll(filepath.Dir(e.path(name)), 0o777))
	e.must(os.WriteFile(e.path(name), []byte(text), 0o666))
}

// file returns a file's buffer, or else what the disk has.
func (e *editor) file(name string) *source.File {
	if text, open := e.texts[name]; open {
		return source.NewFile(name, text)
	}
	data, err := os.ReadFile(e.path(name))
	e.must(err)
	return source.Decode(name, data)
}

func (e *editor) notify(method string, params any) {
	e.must(e.conn.Notify(context.Background(), method, params))
}

func try[T any](e *editor, method string, params any) (result T, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_, err = e.conn.Call(ctx, method, params, &result)
	return result, err
}

func call[T any](e *editor, method string, params any) T {
	e.Helper()
	result, err := try[T](e, method, params)
	if err != nil {
		e.Fatalf("%s %v: %v", method, params, err)
	}
	return result
}

// set opens a file with a text, or replaces the text of an open one.
func (e *editor) set(name, text string) {
	if _, open := e.texts[name]; open {
		e.change(name, text, object{"text": text})
		return
	}
	e.texts[name] = text
	e.versions[name]++
	e.notify(
		"textDocument/didOpen",
		object{"textDocument": object{"uri": e.uri(name), "languageId": "markdown", "version": e.versions[name], "text": text}},
	)
}

// change sends edits that leave an open file with a text.
func (e *editor) change(name, text string, edits ...object) {
	e.texts[name] = text
	e.versions[name]++
	e.notify(
		"textDocument/didChange",
		object{"textDocument": object{"uri": e.uri(name), "version": e.versions[name]}, "contentChanges": edits},
	)
}

func (e *editor) close(name string) {
	delete(e.texts, name)
	e.notify("textDocument/didClose", e.about(name))
}

func (e *editor) about(name string) object { return object{"textDocument": object{"uri": e.uri(name)}} }

func (e *editor) at(name string, offset int) object {
	params := e.about(name)
	params["position"] = e.position(e.file(name), offset)
	return params
}

func with(params object, key string, value any) object {
	params[key] = value
	return params
}

func (e *editor) whole(name string) object {
	file := e.file(name)
	return with(e.about(name), "range", e.rangeOf(file, source.Span{End: len(file.Text)}))
}

// await waits until the messages heard so far pass a test.
func (e *editor) await(what string, done func() bool) {
	e.Helper()
	for deadline := time.After(patience); ; {
		e.mu.Lock()
		finished := done()
		e.mu.Unlock()
		if finished {
			return
		}
		select {
		case <-e.changed:
		case <-deadline:
			e.Fatalf("no %s came; the diagnostics are %s", what, e.published)
		}
	}
}

// diagnosticsWhen returns the diagnostics of a file's current version once they pass a test.
func (e *editor) diagnosticsWhen(name string, ready func([]protocol.Diagnostic) bool) (found []protocol.Diagnostic) {
	e.Helper()
	e.await("diagnostics of "+name, func() bool {
		var params protocol.PublishDiagnosticsParams
		if raw := e.published[e.uri(name)]; raw == nil || protocol.Unmarshal(raw, &params) != nil {
			return false
		}
		version, versioned := params.Version.Get()
		_, open := e.texts[name]
		found = params.Diagnostics
		return versioned == open && (!open || version == e.versions[name]) && ready(found)
	})
	return found
}

func (e *editor) diagnosticsOf(name string) []protocol.Diagnostic {
	e.Helper()
	return e.diagnosticsWhen(name, func([]protocol.Diagnostic) bool { return true })
}

func codesOf(diagnostics []protocol.Diagnostic) string {
	var codes []string
	for _, d := range diagnostics {
		codes = append(codes, fmt.Sprint(d.Code))
	}
	return strings.Join(codes, " ")
}

// expect waits for a file's faults to be those with some codes, with spaces between.
func (e *editor) expect(name, codes string) {
	e.Helper()
	e.diagnosticsWhen(name, func(found []protocol.Diagnostic) bool { return codesOf(found) == codes })
}

// edited returns the text of each file that an edit changes, by its name afterwards. A file that is moved away has none.
func (e *editor) edited(edit *protocol.WorkspaceEdit) map[string]string {
	texts := map[string]string{}
	for u, edits := range edit.Changes {
		texts[e.name(u)] = e.spliced(e.file(e.name(u)), edits)
	}
	for _, change := range edit.DocumentChanges {
		switch change := change.(type) {
		case *protocol.CreateFile:
			texts[e.name(change.URI)] = ""
		case *protocol.RenameFile:
			from := e.name(change.OldURI)
			texts[e.name(change.NewURI)], texts[from] = texts[from], ""
		case *protocol.TextDocumentEdit:
			var edits []protocol.TextEdit
			for _, element := range change.Edits {
				edits = append(edits, *element.(*protocol.TextEdit))
			}
			name, file := e.name(change.TextDocument.URI), source.NewFile("", "")
			if _, created := texts[name]; !created {
				file = e.file(name)
			}
			texts[name] = e.spliced(file, edits)
		}
	}
	return texts
}

func (e *editor) spliced(file *source.File, edits []protocol.TextEdit) string {
	text, done := "", 0
	for _, edit := range edits {
		span := e.span(file, edit.Range)
		text, done = text+file.Text[done:span.Start]+edit.NewText, span.End
	}
	return text + file.Text[done:]
}
