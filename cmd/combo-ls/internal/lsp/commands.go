package lsp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/combo-flows/combo/cmd/combo-ls/internal/ide"
	"github.com/combo-flows/combo/faults/styled"
)

const (
	planCommand    = "combo.plan"
	dryRunCommand  = "combo.dryRun"
	pathsCommand   = "combo.paths"
	testCommand    = "combo.test"
	previewCommand = "combo.preview"
	createCommand  = "combo.createFile"
	applyCommand   = "combo.applyEdit"
	lastRunCommand = "combo.lastRun"
	visitCommand   = "combo.visit"
)

func commandNames() []string {
	own := []string{planCommand, dryRunCommand, pathsCommand, testCommand, previewCommand, createCommand, lastRunCommand, visitCommand}
	own = append(own, applyCommand)
	return append(own, testingCommands()...)
}

// argument is the one argument of every command. A URI alone will do too.
type argument struct {
	URI string `json:"uri"`
	// Show is false when the client will show the result itself.
	Show  *bool   `json:"show,omitzero"`
	Test  string  `json:"test,omitzero"`
	Input *string `json:"input,omitzero"`
	// Path is the file that a quick fix creates.
	Path string `json:"path,omitzero"`
	// Edit is that of a quick fix, for a client that takes only commands.
	Edit protocol.LSPAny `json:"edit,omitzero"`
	// Node is a node's path. Line, from 0, stands for the node that is written there.
	Node string  `json:"node,omitzero"`
	Line *uint32 `json:"line,omitzero"`
	// DropDryRun lets the hints and the preview show the last real run again.
	DropDryRun bool `json:"dropDryRun,omitzero"`
	// Visit is a visit's path in the last real run, and Part what to read of it.
	Visit string   `json:"visit,omitzero"`
	Part  ide.Part `json:"part,omitzero"`
}

// outcome is the answer of a command that makes a text.
type outcome struct {
	Title string `json:"title"`
	OK    bool   `json:"ok"`
	Text  string `json:"text"`
	// URI is the document that the client was asked to show, if any.
	URI uri.URI `json:"uri,omitzero"`
}

func command(title, name string, arg argument) protocol.Command {
	data, _ := protocol.Marshal(arg) // strings always encode
	return protocol.Command{Title: title, Command: name, Arguments: []protocol.LSPAny{data}}
}

func readArgument(params *protocol.ExecuteCommandParams) (arg argument, path string, err error) {
	switch {
	case len(params.Arguments) == 0:
	case params.Arguments[0].Kind() == '"':
		err = protocol.Unmarshal(params.Arguments[0], &arg.URI)
	default:
		err = protocol.Unmarshal(params.Arguments[0], &arg)
	}
	parsed, badURI := uri.Parse(arg.URI)
	if err != nil || badURI != nil || arg.URI == "" {
		return arg, "", jsonrpc2.NewError(jsonrpc2.InvalidParams, params.Command+` takes one argument: {"uri": "file:///…"}`)
	}
	return arg, pathOf(parsed), nil
}

func (m *message) ExecuteCommand(ctx context.Context, params *protocol.ExecuteCommandParams) (protocol.LSPAny, error) {
	arg, path, err := readArgument(params)
	if err != nil {
		return nil, err
	}
	if slices.Contains(testingCommands(), params.Command) {
		return m.testing(ctx, params, path)
	}
	d, err := m.snapshot.Load(path)
	var answer any
	switch {
	case err != nil:
	case params.Command == previewCommand:
		answer, err = m.preview(d)
	case d == nil:
		err = errors.New("this file is not a flow, and not the tests or the answers of one")
	case params.Command == applyCommand:
		m.apply(arg.Edit)
	case params.Command == createCommand:
		err = m.create(d, arg.Path)
	case params.Command == lastRunCommand:
		answer, err = m.lastRun(d, arg)
	default:
		answer, err = m.produce(ctx, d, params.Command, arg)
	}
	if err != nil {
		return nil, refusal(err)
	}
	return protocol.Marshal(answer)
}

func (m *message) produce(ctx context.Context, d *ide.Document, name string, arg argument) (outcome, error) {
	var result ide.Result
	var err error
	switch name {
	case planCommand:
		result, err = d.Plan()
	case dryRunCommand:
		result, err = d.DryRun(ctx, arg.Input)
	case pathsCommand:
		result, err = d.Paths(ctx)
	case testCommand:
		result, err = d.Test(ctx, arg.Test)
	case visitCommand:
		result, err = readVisit(d, arg)
	default:
		err = fmt.Errorf("there is no command %q", name)
	}
	if err != nil {
		return outcome{}, err
	}
	if name == dryRunCommand || name == testCommand {
		m.server.refresh()
		m.server.previewChanged(m.mapper, d)
	}
	answer := outcome{Title: result.Title, OK: result.OK, Text: result.Text}
	if arg.Show != nil && !*arg.Show {
		return answer, nil
	}
	what := strings.TrimPrefix(name, "combo.")
	if name == visitCommand {
		what = strings.ReplaceAll(arg.Visit, "/", ".") + "." + string(arg.Part)
	}
	path, err := m.snapshot.Generated.Result(d.Buffer.File.Path, what, result.Text)
	if err != nil {
		return outcome{}, fmt.Errorf("cannot write the result: %w", err)
	}
	answer.URI = uri.File(path)
	m.show(answer.URI)
	return answer, nil
}

// show opens a file, or else says where it is. It does not wait: a client that waits for the command
// may not answer until that has ended.
func (m *message) show(u uri.URI) {
	if m.server.can.showDocument {
		m.server.ask(protocol.MethodWindowShowDocument, &protocol.ShowDocumentParams{URI: u, TakeFocus: new(true)})
		return
	}
	where := "Written to " + styled.EscapeLine(u.FsPath())
	m.server.notify(protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: protocol.MessageTypeInfo, Message: where})
}

func (m *message) create(d *ide.Document, path string) error {
	if err := d.CreateMissing(path); err != nil {
		return err
	}
	m.server.publisher.recheck()
	m.show(uri.File(path))
	return nil
}
