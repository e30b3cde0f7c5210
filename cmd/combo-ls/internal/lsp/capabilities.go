package lsp

import "go.lsp.dev/protocol"

func capabilities(can abilities) protocol.ServerCapabilities {
	const on = protocol.Boolean(true)
	return protocol.ServerCapabilities{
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
		RenameProvider:            &protocol.RenameOptions{PrepareProvider: new(true)},
		CodeActionProvider: &protocol.CodeActionOptions{
			CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix, fixAllKind},
		},
		CodeLensProvider:       &protocol.CodeLensOptions{},
		SemanticTokensProvider: &protocol.SemanticTokensOptions{Legend: legend(), Full: on, Range: on},
		ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: commandNames()},
		Workspace: &protocol.WorkspaceOptions{
			WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: on},
		},
	}
}
