package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/combo-flows/combo/cmd/combo-ls/internal/ide"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/styled"
)

const fixAllKind protocol.CodeActionKind = "source.fixAll.combo"

func (m *message) CodeAction(_ context.Context, params *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	d, err := m.document(params.TextDocument.URI)
	if d == nil {
		return nil, err
	}
	asked := func(kind protocol.CodeActionKind) bool {
		return slices.ContainsFunc(params.Context.Only, func(only protocol.CodeActionKind) bool {
			return strings.HasPrefix(string(kind)+".", string(only)+".")
		})
	}
	var actions []*protocol.CodeAction
	if len(params.Context.Only) == 0 || asked(protocol.CodeActionKindQuickFix) {
		for _, action := range d.QuickFixes(m.span(d.File, params.Range)) {
			actions = append(actions, m.quickFix(d, action))
		}
	}
	if asked(fixAllKind) {
		// Saving a file must not write placeholders into it, or add other files, behind the user's back.
		onSave := params.Context.TriggerKind == protocol.CodeActionTriggerKindAutomatic
		allowed := func(fix *faults.Fix) bool {
			if onSave && fix.Draft {
				return false
			}
			return fix.Create == nil || m.server.can.createFiles
		}
		if action, found := d.FixAll(allowed); found {
			actions = append(actions, m.codeAction(d, action, fixAllKind))
		}
	}
	return m.offered(d, actions), nil
}

// offered turns each action into a command, for a client that takes nothing else.
func (m *message) offered(d *ide.Document, actions []*protocol.CodeAction) (offers []protocol.CommandOrCodeAction) {
	for _, action := range actions {
		switch {
		case m.server.can.actionLiterals:
			offers = append(offers, action)
		case action.Edit == nil:
			offers = append(offers, &action.Command)
		case m.server.can.applyEdits:
			edit, _ := protocol.Marshal(action.Edit) // an edit always encodes
			apply := command(action.Title, applyCommand, argument{URI: d.Buffer.Name, Edit: edit})
			offers = append(offers, &apply)
		}
	}
	return offers
}

// apply asks the client to make the edit that a command has brought back.
func (m *message) apply(edit protocol.LSPAny) {
	m.server.ask(protocol.MethodWorkspaceApplyEdit, map[string]protocol.LSPAny{"edit": edit})
}

// quickFix ends a fix that creates a file with a command, which opens that file after writing it if the client has not.
func (m *message) quickFix(d *ide.Document, action ide.Action) *protocol.CodeAction {
	shown := m.codeAction(d, action, protocol.CodeActionKindQuickFix)
	for _, file := range action.Creates {
		shown.Command = command(shown.Title, createCommand, argument{URI: d.Buffer.Name, Path: file.Path})
		// An edit would add its text to that of a tab that has outlived its file.
		if !m.server.can.createFiles || !m.server.can.actionLiterals || m.snapshot.Buffer(file.Path) != nil {
			shown.Edit = nil
		}
	}
	return shown
}

func (m *message) codeAction(d *ide.Document, action ide.Action, kind protocol.CodeActionKind) *protocol.CodeAction {
	var change ide.Change
	if action.Edits != nil {
		change.Files = []ide.FileEdits{{File: d.File, Edits: action.Edits}}
	}
	edit := m.workspaceEdit(change)
	for _, file := range action.Creates {
		create := &protocol.CreateFile{Kind: "create", URI: uri.File(file.Path)}
		edit.DocumentChanges = append(edit.DocumentChanges, create, m.documentEdit(file.Path, []protocol.TextEdit{{NewText: file.Text}}))
	}
	shown := &protocol.CodeAction{Title: styled.EscapeLine(action.Title), Kind: &kind, Diagnostics: m.diagnostics(action.Faults), Edit: edit}
	if m.server.can.preferredActions {
		shown.IsPreferred = new(true)
	}
	return shown
}
