package lsp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/combo-flows/combo/cmd/combo-ls/internal/ide"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/faults/styled"
)

const (
	testFilesCommand = "combo.testFiles"
	listTestsCommand = "combo.listTests"
	runTestsCommand  = "combo.runTests"
	breachCommand    = "combo.breach"
)

// testingCommands serve an editor's own view of tests.
func testingCommands() []string {
	return []string{testFilesCommand, listTestsCommand, runTestsCommand, breachCommand}
}

// testingArgument is what those commands take beside the `uri`.
type testingArgument struct {
	// Files and Coverage are for `combo.runTests`.
	Files []struct {
		URI    uri.URI  `json:"uri"`
		Only   []string `json:"only"`
		Except []string `json:"except"`
	} `json:"files"`
	Coverage bool `json:"coverage"`
	// Test is the ID of the rule for `combo.breach`.
	Test string `json:"test"`
}

func (m *message) testing(ctx context.Context, params *protocol.ExecuteCommandParams, path string) (protocol.LSPAny, error) {
	var arg testingArgument
	if params.Arguments[0].Kind() == '{' {
		if err := protocol.Unmarshal(params.Arguments[0], &arg); err != nil {
			return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, params.Command+": "+err.Error())
		}
	}
	if path == "" {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, params.Command+" takes the URI of a file or a folder")
	}
	var answer any
	var err error
	switch params.Command {
	case testFilesCommand:
		answer, err = m.testFiles(ctx, path)
	case listTestsCommand:
		answer, err = m.listTests(path)
	case runTestsCommand:
		answer, err = m.runTests(ctx, arg)
	case breachCommand:
		answer, err = m.breach(ctx, path, arg.Test)
	}
	if err != nil {
		return nil, refusal(err)
	}
	return protocol.Marshal(answer)
}

func (m *message) testFiles(ctx context.Context, dir string) ([]uri.URI, error) {
	paths, err := m.snapshot.TestFiles(ctx, dir)
	uris := make([]uri.URI, len(paths))
	for i, path := range paths {
		uris[i] = uri.File(path)
	}
	return uris, err
}

// testList is the answer of `combo.listTests`.
type testList struct {
	Tests []listedTest `json:"tests"`
	// Unparsed says why no test is listed, when the file does not parse.
	Unparsed string `json:"unparsed,omitzero"`
}

type listedTest struct {
	ID    string         `json:"id"`
	Name  string         `json:"name"`
	Range protocol.Range `json:"range"`
	Rule  bool           `json:"rule,omitzero"`
}

func (m *message) listTests(path string) (*testList, error) {
	list, err := m.snapshot.TestsIn(path)
	return m.testList(list), err
}

func (m mapper) testList(list *ide.TestList) *testList {
	if list == nil {
		return nil
	}
	shown := &testList{Tests: []listedTest{}}
	if list.Unparsed != nil {
		shown.Unparsed = styled.EscapeLine(list.Unparsed.Message)
	}
	for i, heading := range slices.Concat(list.Tests, list.Rules) {
		isRule := i >= len(list.Tests)
		shown.Tests = append(shown.Tests, listedTest{heading.ID, styled.EscapeLine(heading.Name), m.rangeAt(heading.Decl), isRule})
	}
	return shown
}

func (m mapper) rangeAt(at source.Location) protocol.Range { return m.rangeOf(at.File, at.Span) }

// breach makes the run that breaks a rule the preview's, and returns a file that holds its answers.
func (m *message) breach(ctx context.Context, path, id string) (uri.URI, error) {
	d, err := m.snapshot.Load(path)
	if err != nil {
		return "", err
	}
	if d == nil {
		return "", errors.New("this file is not the tests of a flow")
	}
	answers, err := d.Breach(ctx, id)
	if err != nil {
		return "", err
	}
	m.server.refresh()
	m.server.previewChanged(m.mapper, d)
	written, err := m.snapshot.Generated.Result(path, "counterexample", answers)
	if err != nil {
		return "", fmt.Errorf("cannot write the answers: %w", err)
	}
	return uri.File(written), nil
}
