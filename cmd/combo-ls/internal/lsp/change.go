package lsp

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/combo-flows/combo/cmd/combo-ls/internal/ide"
	"github.com/combo-flows/combo/faults/styled"
)

// refusal is the error of a request that was understood and cannot be met. A client shows its message.
func refusal(err error) error {
	if err == nil {
		return nil
	}
	return jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), styled.Escape(err.Error()))
}

func (m *message) PrepareRename(_ context.Context, params *protocol.PrepareRenameParams) (protocol.PrepareRenameResult, error) {
	d, offset, err := m.cursor(params.TextDocumentPositionParams)
	if d == nil {
		return nil, err
	}
	ref, err := d.Renamable(offset)
	if err != nil {
		return nil, refusal(err)
	}
	return &protocol.PrepareRenamePlaceholder{Range: m.rangeOf(d.File, ref.Span), Placeholder: ref.Name}, nil
}

func (m *message) Rename(ctx context.Context, params *protocol.RenameParams) (*protocol.WorkspaceEdit, error) {
	d, offset, err := m.cursor(params.TextDocumentPositionParams)
	if d == nil {
		return nil, err
	}
	change, err := d.Rename(ctx, offset, strings.TrimSpace(params.NewName))
	if len(change.Moves) > 0 && !m.server.can.renameFiles {
		if change.MustMove {
			err = errors.New("this name is that of a file, and this editor cannot rename a file")
		}
		change.Moves = nil
	}
	for _, file := range change.Files {
		// The client would make the edits in its buffer, and saving that would bring the old file back.
		if m.snapshot.Outdated(file.File.Path) {
			err = fmt.Errorf("%s has changed or gone on the disk since the editor read it: reload or close it first", file.File.Path)
		}
	}
	if err != nil {
		return nil, refusal(err)
	}
	return m.workspaceEdit(change), nil
}

func (m *message) workspaceEdit(change ide.Change) *protocol.WorkspaceEdit {
	edit := &protocol.WorkspaceEdit{}
	if !m.server.can.documentChanges {
		edit.Changes = map[uri.URI][]protocol.TextEdit{}
		for _, file := range change.Files {
			edit.Changes[m.uriOf(file.File.Path)] = m.textEdits(file)
		}
		return edit
	}
	for _, file := range change.Files {
		edit.DocumentChanges = append(edit.DocumentChanges, m.documentEdit(file.File.Path, m.textEdits(file)))
	}
	for _, move := range change.Moves {
		rename := &protocol.RenameFile{Kind: "rename", OldURI: m.uriOf(move.From), NewURI: uri.File(move.To)}
		edit.DocumentChanges = append(edit.DocumentChanges, rename)
	}
	return edit
}

func (m mapper) textEdits(file ide.FileEdits) []protocol.TextEdit {
	edits := make([]protocol.TextEdit, len(file.Edits))
	for i, edit := range file.Edits {
		edits[i] = protocol.TextEdit{Range: m.rangeOf(file.File, edit.Span), NewText: edit.Text}
	}
	return edits
}

// documentEdit names the version of an open file, so that the client refuses edits to a text that it no longer has.
func (m mapper) documentEdit(path string, edits []protocol.TextEdit) *protocol.TextDocumentEdit {
	change := &protocol.TextDocumentEdit{Edits: make([]protocol.TextDocumentEditElement, len(edits))}
	change.TextDocument.URI = m.uriOf(path)
	if m.snapshot.Buffer(path) != nil {
		change.TextDocument.Version = new(m.snapshot.Buffer(path).Version)
	}
	for i := range edits {
		change.Edits[i] = &edits[i]
	}
	return change
}
