package lsp

import "go.lsp.dev/protocol"

func capabilities(can abilities) protocol.ServerCapabilities {
	const on = protocol.Boolean(true)
	offered := protocol.ServerCapabilities{
		PositionEncoding: can.encoding,
		TextDocumentSync: &protocol.TextDocumentSyncOptions{
			OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: &protocol.SaveOptions{},
		},
		CompletionProvider:        &protocol.CompletionOptions{TriggerCharacters: []string{".", "[", `"`, "`", "/", " "}},
		HoverProvider:             on,
		DefinitionProvider:        on,
		ReferencesProvider:        on,
		DocumentHighlightProvider: on,
		DocumentSymbolProvider:    on,
		FoldingRangeProvider:      on,
		InlayHintProvider:         on,
		RenameProvider:            on,
		CodeActionProvider:        on,
		CodeLensProvider:          &protocol.CodeLensOptions{},
		SemanticTokensProvider:    &protocol.SemanticTokensOptions{Legend: legend(), Full: on, Range: on},
		ExecuteCommandProvider:    protocol.ExecuteCommandOptions{Commands: commandNames()},
		Workspace: &protocol.WorkspaceOptions{
			WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: on},
		},
	}
	// LSP allows these options only to a client that has declared what they are about.
	if can.prepareRename {
		offered.RenameProvider = &protocol.RenameOptions{PrepareProvider: new(true)}
	}
	if can.actionLiterals {
		kinds := []protocol.CodeActionKind{protocol.CodeActionKindQuickFix, fixAllKind}
		offered.CodeActionProvider = &protocol.CodeActionOptions{CodeActionKinds: kinds}
	}
	return offered
}
