package lsp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/cmd/combo-ls/internal/ide"
	"github.com/combo-flows/combo/faults/styled"
)

func (m *message) Completion(_ context.Context, params *protocol.CompletionParams) (protocol.CompletionResult, error) {
	d, err := m.snapshot.Completer(pathOf(params.TextDocument.URI))
	if d == nil {
		return nil, err
	}
	offset := m.offset(d.File, params.Position)
	before := d.File.Text[d.File.Line(d.File.LineOf(offset)).Start:offset]
	indent := len(before) - len(strings.TrimLeft(before, " "))
	list := &protocol.CompletionList{Items: []protocol.CompletionItem{}}
	if params.Context.TriggerKind == protocol.CompletionTriggerKindTriggerCharacter && indent == len(before) {
		// A space that indents a line asks for nothing.
		return list, nil
	}
	found := d.Complete(offset)
	if !d.IsFlow() {
		// Enter accepts an item, so the list must close once a word is whole, and only a client that asks again can be told to.
		// For a flow, an editor has a setting that does this with no further check.
		list.IsIncomplete = true
		typed := d.File.At(found.Span).Text()
		isWhole := slices.ContainsFunc(found.Items, func(item ide.Completion) bool { return item.Text.Plain(indent) == typed })
		if isWhole && params.Context.TriggerKind == protocol.CompletionTriggerKindTriggerForIncompleteCompletions {
			return list, nil
		}
	}
	replaced := m.rangeOf(d.File, found.Span)
	for i, item := range found.Items {
		shown := protocol.CompletionItem{
			Label: styled.EscapeLine(item.Label), Kind: completionKind(item.Role), SortText: protocol.NewOptional(fmt.Sprintf("%05d", i)),
		}
		if shown.Kind > protocol.CompletionItemKindReference && !m.server.can.allItemKinds {
			shown.Kind = protocol.CompletionItemKindValue
		}
		edit := &protocol.TextEdit{Range: replaced, NewText: item.Text.Plain(indent)}
		if m.server.can.snippets && item.Text.IsSnippet() {
			edit.NewText = string(item.Text)
			shown.InsertTextFormat = protocol.InsertTextFormatSnippet
		} else if strings.Contains(edit.NewText, "\n") {
			edit.NewText = strings.ReplaceAll(edit.NewText, "\n", d.File.Newline())
			if m.server.can.insertAsIs {
				shown.InsertTextMode = protocol.InsertTextModeAsIs
			}
		}
		shown.TextEdit = edit
		if item.Detail != "" {
			shown.Detail = protocol.NewOptional(styled.EscapeLine(item.Detail))
		}
		if item.Doc != "" {
			shown.Documentation = markup(item.Doc, m.server.can.markdownDocs)
		}
		list.Items = append(list.Items, shown)
	}
	return list, nil
}

func completionKind(role findings.Role) protocol.CompletionItemKind {
	switch role {
	case findings.Key:
		return protocol.CompletionItemKindProperty
	case findings.Node, findings.Value, findings.Variable:
		return protocol.CompletionItemKindVariable
	case findings.Field:
		return protocol.CompletionItemKindField
	case findings.Function, findings.Tool:
		return protocol.CompletionItemKindFunction
	case findings.EnumValue, findings.Word:
		return protocol.CompletionItemKindEnumMember
	case findings.TypeName:
		return protocol.CompletionItemKindTypeParameter
	case findings.Agent:
		return protocol.CompletionItemKindClass
	case findings.Flow, findings.Skill:
		return protocol.CompletionItemKindModule
	case ide.Snippet:
		return protocol.CompletionItemKindSnippet
	case ide.Folder:
		return protocol.CompletionItemKindFolder
	default:
		return protocol.CompletionItemKindFile
	}
}
