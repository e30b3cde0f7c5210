package lsp

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/combo-flows/combo/cmd/combo-ls/internal/ide"
	"github.com/combo-flows/combo/faults/source"
)

// advance makes a snapshot the current one. edited is the path of the buffer that changed, if one did.
func (s *server) advance(next *ide.Snapshot, edited string) {
	s.snapshot = next
	s.publisher.submit(s.mapper(), edited)
}

func (m *message) store(file *source.File, name string, version int32) {
	m.server.advance(m.snapshot.With(ide.NewBuffer(file.Path, file.Text, name, version)), file.Path)
}

func (m *message) DidOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) error {
	// Decoding normalises a URI, and the client knows its document by the one that it sent.
	var sent struct {
		TextDocument struct {
			URI string `json:"uri"`
		} `json:"textDocument"`
	}
	if err := protocol.Unmarshal(m.params, &sent); err != nil {
		return err
	}
	if item := params.TextDocument; pathOf(item.URI) != "" {
		m.store(source.NewFile(pathOf(item.URI), item.Text), sent.TextDocument.URI, item.Version)
	}
	return nil
}

func (m *message) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	b := m.snapshot.Buffer(pathOf(params.TextDocument.URI))
	if b == nil {
		return nil
	}
	file := b.File
	if len(b.Text) != len(file.Text) {
		file = source.NewFile(file.Path, b.Text)
	}
	for _, change := range params.ContentChanges {
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			file = source.NewFile(file.Path, change.Text)
		case *protocol.TextDocumentContentChangePartial:
			span := m.span(file, change.Range)
			file = source.NewFile(file.Path, file.Text[:span.Start]+change.Text+file.Text[span.End:])
		}
	}
	m.store(file, b.Name, params.TextDocument.Version)
	return nil
}

func (m *message) DidClose(_ context.Context, params *protocol.DidCloseTextDocumentParams) error {
	if b := m.snapshot.Buffer(pathOf(params.TextDocument.URI)); b != nil {
		m.server.advance(m.snapshot.Without(b.File.Path), "")
	}
	return nil
}

func (m *message) DidSave(_ context.Context, params *protocol.DidSaveTextDocumentParams) error {
	m.server.advance(m.snapshot.WithModified(pathOf(params.TextDocument.URI), false), "")
	return nil
}

// modifiedMethod is a notification by which a client may say whether a buffer has unsaved changes.
// That is the only way to tell an unedited tab that was restored after its file had gone from a new buffer.
const modifiedMethod = "combo/modified"

// Request handles the methods that LSP does not have.
func (m *message) Request(ctx context.Context, method string, params any) (any, error) {
	if method != modifiedMethod {
		return m.UnimplementedServer.Request(ctx, method, params)
	}
	var said struct {
		URI      uri.URI `json:"uri"`
		Modified bool    `json:"modified"`
	}
	if err := protocol.Unmarshal(m.params, &said); err != nil {
		return nil, err
	}
	m.server.advance(m.snapshot.WithModified(pathOf(said.URI), said.Modified), "")
	return nil, nil
}

func (m *message) DidChangeWorkspaceFolders(_ context.Context, params *protocol.DidChangeWorkspaceFoldersParams) error {
	settings := m.snapshot.Settings
	removed := pathsOf(params.Event.Removed)
	settings.Folders = slices.Concat(settings.Folders, pathsOf(params.Event.Added))
	settings.Folders = slices.DeleteFunc(settings.Folders, func(folder string) bool { return slices.Contains(removed, folder) })
	m.server.advance(m.snapshot.WithSettings(settings), "")
	return nil
}

// pathsOf leaves out the folders that are not on the disk.
func pathsOf(folders []protocol.WorkspaceFolder) (paths []string) {
	for _, folder := range folders {
		if path := pathOf(folder.URI); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

func (m *message) DidChangeWatchedFiles(context.Context, *protocol.DidChangeWatchedFilesParams) error {
	m.server.advance(m.snapshot.Refreshed(), "")
	return nil
}
