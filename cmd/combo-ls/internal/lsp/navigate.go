package lsp

import (
	"context"
	"fmt"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/combo-flows/combo/cmd/combo-ls/internal/ide"
	"github.com/combo-flows/combo/faults/source"
)

// markup returns some Markdown as it is, or as plain text for a client that does not take it.
func markup(markdown string, taken bool) *protocol.MarkupContent {
	if !taken {
		return &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: ide.PlainText(markdown)}
	}
	return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: markdown}
}

func (m *message) Hover(_ context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	d, offset, err := m.cursor(params.TextDocumentPositionParams)
	if d == nil {
		return nil, err
	}
	hover, found := d.Hover(offset)
	if !found {
		return nil, nil
	}
	return &protocol.Hover{Contents: markup(hover.Markdown, m.server.can.markdownHovers), Range: new(m.rangeOf(d.File, hover.Span))}, nil
}

func (m *message) Definition(_ context.Context, params *protocol.DefinitionParams) (protocol.DefinitionResult, error) {
	d, offset, err := m.cursor(params.TextDocumentPositionParams)
	if d == nil {
		return nil, err
	}
	decl, found := d.Definition(offset)
	if !found {
		return nil, nil
	}
	if _, err := m.snapshot.Generated.PathOf(decl.File); err != nil {
		return nil, refusal(fmt.Errorf("cannot write a copy of the shipped file: %w", err))
	}
	return protocol.LocationSlice{m.location(decl)}, nil
}

func (m *message) References(ctx context.Context, params *protocol.ReferenceParams) ([]protocol.Location, error) {
	d, offset, err := m.cursor(params.TextDocumentPositionParams)
	if d == nil {
		return nil, err
	}
	uses, err := d.References(ctx, offset)
	locations := make([]protocol.Location, 0, len(uses))
	uris := map[*source.File]uri.URI{}
	for _, use := range uses {
		if at := m.locationAmong(uris, use.Location); at.URI != "" && (params.Context.IncludeDeclaration || !use.Declares) {
			locations = append(locations, at)
		}
	}
	return locations, err
}

func (m *message) DocumentHighlight(_ context.Context, params *protocol.DocumentHighlightParams) ([]protocol.DocumentHighlight, error) {
	d, offset, err := m.cursor(params.TextDocumentPositionParams)
	if d == nil {
		return nil, err
	}
	var highlights []protocol.DocumentHighlight
	for _, use := range d.Highlights(offset) {
		kind := protocol.DocumentHighlightKindRead
		if use.Declares {
			kind = protocol.DocumentHighlightKindWrite
		}
		highlights = append(highlights, protocol.DocumentHighlight{Range: m.rangeOf(d.File, use.Span), Kind: kind})
	}
	return highlights, nil
}
