package lsp

import (
	"errors"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// abilities is what the client said that it can do.
type abilities struct {
	encoding                         protocol.PositionEncodingKind
	watch, showDocument              bool
	snippets, documentChanges        bool
	createFiles, renameFiles         bool
	markdownHovers, markdownDocs     bool
	nestedSymbols, prepareRename     bool
	actionLiterals, preferredActions bool
	// allSymbolKinds and allItemKinds say that kinds past those of the first LSP are safe to send.
	allSymbolKinds, allItemKinds bool
	insertAsIs                   bool
	diagnostics                  diagnosticParts
	applyEdits                   bool
	// refresh lists the requests that make the client ask again for what it shows.
	refresh []string
	// previewCommand is the client's own command that opens its preview, if it has one.
	previewCommand string
	// actsOnRuns says that the client has the commands that run combo on a past run.
	actsOnRuns bool
}

func yes(flag *bool) bool { return flag != nil && *flag }

func abilitiesOf(c protocol.ClientCapabilities) abilities {
	can := abilities{encoding: protocol.PositionEncodingKindUTF16}
	if c.General != nil {
		known := []protocol.PositionEncodingKind{
			protocol.PositionEncodingKindUTF8,
			protocol.PositionEncodingKindUTF16,
			protocol.PositionEncodingKindUTF32,
		}
		isKnown := func(e protocol.PositionEncodingKind) bool { return slices.Contains(known, e) }
		if i := slices.IndexFunc(c.General.PositionEncodings, isKnown); i >= 0 {
			can.encoding = c.General.PositionEncodings[i]
		}
	}
	can.showDocument = c.Window != nil && c.Window.ShowDocument != nil && c.Window.ShowDocument.Support
	if c.TextDocument != nil {
		can.readTextDocument(c.TextDocument)
	}
	if c.Workspace != nil {
		can.readWorkspace(c.Workspace)
	}
	return can
}

func (can *abilities) readTextDocument(t *protocol.TextDocumentClientCapabilities) {
	can.markdownHovers = t.Hover != nil && slices.Contains(t.Hover.ContentFormat, protocol.MarkupKindMarkdown)
	can.prepareRename = t.Rename != nil && yes(t.Rename.PrepareSupport)
	can.allItemKinds = t.Completion != nil && t.Completion.CompletionItemKind != nil && t.Completion.CompletionItemKind.ValueSet != nil
	if t.Completion != nil && t.Completion.CompletionItem != nil {
		item := t.Completion.CompletionItem
		can.snippets = yes(item.SnippetSupport)
		can.markdownDocs = slices.Contains(item.DocumentationFormat, protocol.MarkupKindMarkdown)
		can.insertAsIs = slices.Contains(item.InsertTextModeSupport.ValueSet, protocol.InsertTextModeAsIs)
	}
	if symbols := t.DocumentSymbol; symbols != nil {
		can.nestedSymbols = yes(symbols.HierarchicalDocumentSymbolSupport)
		can.allSymbolKinds = symbols.SymbolKind != nil && symbols.SymbolKind.ValueSet != nil
	}
	if actions := t.CodeAction; actions != nil {
		can.actionLiterals = actions.CodeActionLiteralSupport.CodeActionKind.ValueSet != nil
		can.preferredActions = yes(actions.IsPreferredSupport)
	}
	if published := t.PublishDiagnostics; published != nil {
		can.diagnostics = diagnosticParts{related: yes(published.RelatedInformation), page: yes(published.CodeDescriptionSupport)}
	}
}

func (can *abilities) readWorkspace(w *protocol.WorkspaceClientCapabilities) {
	can.watch = w.DidChangeWatchedFiles != nil && yes(w.DidChangeWatchedFiles.DynamicRegistration)
	can.applyEdits = yes(w.ApplyEdit)
	if edit := w.WorkspaceEdit; edit != nil {
		can.createFiles = slices.Contains(edit.ResourceOperations, protocol.ResourceOperationKindCreate)
		can.renameFiles = slices.Contains(edit.ResourceOperations, protocol.ResourceOperationKindRename)
		can.documentChanges = yes(edit.DocumentChanges) || can.createFiles || can.renameFiles
	}
	if w.InlayHint != nil && yes(w.InlayHint.RefreshSupport) {
		can.refresh = append(can.refresh, protocol.MethodWorkspaceInlayHintRefresh)
	}
	if w.CodeLens != nil && yes(w.CodeLens.RefreshSupport) {
		can.refresh = append(can.refresh, protocol.MethodWorkspaceCodeLensRefresh)
	}
	if w.SemanticTokens != nil && yes(w.SemanticTokens.RefreshSupport) {
		can.refresh = append(can.refresh, protocol.MethodWorkspaceSemanticTokensRefresh)
	}
}

// ask sends a request whose answer does not matter. Waiting for one in a notification's handler would deadlock.
func (s *server) ask(method string, params any) {
	go func() {
		_, err := s.conn.Call(s.lifetime, method, params, nil)
		if _, refused := errors.AsType[*jsonrpc2.Error](err); refused {
			s.options.Log.Printf("the client refused %s: %v", method, err)
		}
	}()
}

func (s *server) notify(method string, params any) {
	// A write that fails ends the connection, which then says why.
	_ = s.conn.Notify(s.lifetime, method, params)
}

// refresh has the client ask again for its hints, lenses and colours.
func (s *server) refresh() {
	for _, method := range s.can.refresh {
		s.ask(method, nil)
	}
}
