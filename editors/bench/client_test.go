package bench

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/combo-flows/combo/editors/internal/rig"
)

type object = map[string]any

// A subject is a server and the file that it is given.
type subject struct {
	command        []string
	env            []string
	root           string
	path, language string
	text           string
}

func newSubject(b *testing.B, command []string, name, language, text string) subject {
	root := b.TempDir()
	path := filepath.Join(root, name)
	must(b, os.MkdirAll(filepath.Dir(path), 0o755))
	must(b, os.WriteFile(path, []byte(text), 0o644))
	return subject{command, rig.Env(b), root, path, language, text}
}

// A client is the least of an editor: it has one file open, and renames the one mistake in it.
type client struct {
	b *testing.B
	subject
	process     *exec.Cmd
	stop        func()
	in          io.Writer
	out         *textproto.Reader
	incremental bool
	version     int
}

type message struct {
	ID     *json.RawMessage
	Method string
	Params struct{ Diagnostics []struct{ Message string } }
	Result json.RawMessage
}

// open starts the server, opens the file and waits for its diagnostics.
func open(b *testing.B, s subject) *client {
	c := start(b, s)
	// With no token among its options, the peer makes no client for GitHub's API.
	c.send(object{"id": 1, "method": "initialize", "params": object{
		"processId": os.Getpid(), "rootUri": fileURI(s.root), "capabilities": object{}, "initializationOptions": object{"actsOnRuns": true},
	}})
	reply := c.receive()
	for reply.Method != "" {
		reply = c.receive()
	}
	var server struct {
		Capabilities struct{ TextDocumentSync json.RawMessage }
	}
	must(b, json.Unmarshal(reply.Result, &server))
	var sync struct{ Change int }
	if raw := server.Capabilities.TextDocumentSync; json.Unmarshal(raw, &sync.Change) != nil {
		must(b, json.Unmarshal(raw, &sync))
	}
	c.incremental = sync.Change == 2
	c.notify("initialized", object{})
	c.notify("textDocument/didOpen", object{"textDocument": object{
		"uri": fileURI(s.path), "languageId": s.language, "version": 0, "text": s.text,
	}})
	c.awaitMistake()
	return c
}

func start(b *testing.B, s subject) *client {
	ctx, cancel := context.WithTimeout(b.Context(), 10*time.Minute)
	process := exec.CommandContext(ctx, s.command[0], s.command[1:]...)
	process.Dir, process.Env, process.Stderr = s.root, s.env, os.Stderr
	in, err := process.StdinPipe()
	must(b, err)
	out, err := process.StdoutPipe()
	must(b, err)
	must(b, process.Start())
	stop := func() { cancel(); _ = process.Wait() }
	return &client{b: b, subject: s, process: process, stop: stop, in: in, out: textproto.NewReader(bufio.NewReader(out))}
}

// edit gives the file a text that the server has not seen, and waits for its diagnostics.
func (c *client) edit() {
	before, after, _ := strings.Cut(c.text, mistake(c.version))
	c.version++
	c.text = before + mistake(c.version) + after
	change := object{"text": c.text}
	if c.incremental {
		line, column := strings.Count(before, "\n"), len(before)-strings.LastIndex(before, "\n")-1
		change = object{"text": mistake(c.version), "range": object{
			"start": object{"line": line, "character": column},
			"end":   object{"line": line, "character": column + len(mistake(c.version-1))},
		}}
	}
	c.notify("textDocument/didChange", object{
		"textDocument": object{"uri": fileURI(c.path), "version": c.version}, "contentChanges": []object{change},
	})
	c.awaitMistake()
}

// awaitLastRun asks for the lenses, as an editor does at once, and requires them to know of a real run.
func (c *client) awaitLastRun() {
	c.send(object{"id": 2, "method": "textDocument/codeLens", "params": object{"textDocument": object{"uri": fileURI(c.path)}}})
	m := c.receive()
	for m.ID == nil {
		m = c.receive()
	}
	if !strings.Contains(string(m.Result), "combo.tryPrompt") {
		c.b.Fatalf("the lenses know of no run: %s", m.Result)
	}
}

// awaitMistake requires the next diagnostics to be the current mistake and nothing else.
func (c *client) awaitMistake() {
	m := c.receive()
	for m.Method != "textDocument/publishDiagnostics" {
		m = c.receive()
	}
	if found := m.Params.Diagnostics; len(found) != 1 || !strings.Contains(found[0].Message, mistake(c.version)) {
		c.b.Fatalf("%s: got %v, want one diagnostic about %s", c.path, found, mistake(c.version))
	}
}

// peakMegabytes is 0 where the system does not tell.
func (c *client) peakMegabytes() float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.process.Process.Pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kilobytes float64
	_, _ = fmt.Sscan(peak, &kilobytes)
	return kilobytes / 1024
}

func (c *client) notify(method string, params object) {
	c.send(object{"method": method, "params": params})
}

func (c *client) send(m object) {
	m["jsonrpc"] = "2.0"
	body, err := json.Marshal(m)
	must(c.b, err)
	_, err = fmt.Fprintf(c.in, "Content-Length: %d\r\n\r\n%s", len(body), body)
	must(c.b, err)
}

func (c *client) receive() (m message) {
	header, err := c.out.ReadMIMEHeader()
	must(c.b, err)
	length, err := strconv.Atoi(header.Get("Content-Length"))
	must(c.b, err)
	body := make([]byte, length)
	_, err = io.ReadFull(c.out.R, body)
	must(c.b, err)
	must(c.b, json.Unmarshal(body, &m))
	if m.ID != nil && m.Method != "" {
		c.send(object{"id": m.ID, "result": nil})
	}
	return m
}

func fileURI(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
