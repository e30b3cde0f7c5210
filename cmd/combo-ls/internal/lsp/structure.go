package lsp

import (
	"context"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/combo-flows/combo/check/cond"
	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/cmd/combo-ls/internal/ide"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/faults/styled"
)

func (m *message) DocumentSymbol(_ context.Context, params *protocol.DocumentSymbolParams) (protocol.DocumentSymbolResult, error) {
	d, err := m.document(params.TextDocument.URI)
	if d == nil {
		return nil, err
	}
	symbols := m.symbols(d.File, d.Outline())
	if !m.server.can.nestedSymbols {
		return flatten(symbols, uri.URI(d.Buffer.Name), nil), nil
	}
	return protocol.DocumentSymbolSlice(symbols), nil
}

// flatten lists each symbol before those that it holds. container is the name of the one that holds them all, or nil.
func flatten(symbols []protocol.DocumentSymbol, in uri.URI, container *string) (flat protocol.SymbolInformationSlice) {
	for _, s := range symbols {
		flat = append(flat, protocol.SymbolInformation{
			BaseSymbolInformation: protocol.BaseSymbolInformation{Name: s.Name, Kind: s.Kind, ContainerName: container},
			Location:              protocol.Location{URI: in, Range: s.Range},
		})
		flat = append(flat, flatten(s.Children, in, &s.Name)...)
	}
	return flat
}

func (m *message) symbols(file *source.File, outline []*ide.Symbol) []protocol.DocumentSymbol {
	var symbols []protocol.DocumentSymbol
	for _, s := range outline {
		kind := symbolKind(s.Kind)
		if kind > protocol.SymbolKindArray && !m.server.can.allSymbolKinds {
			kind = protocol.SymbolKindMethod
		}
		symbols = append(symbols, protocol.DocumentSymbol{
			Name: styled.EscapeLine(s.Name), Detail: new(styled.EscapeLine(s.Detail)), Kind: kind,
			Range: m.rangeOf(file, s.Span), SelectionRange: m.rangeOf(file, s.NameSpan), Children: m.symbols(file, s.Children),
		})
	}
	return symbols
}

// symbolKind picks an icon.
func symbolKind(kind flow.Kind) protocol.SymbolKind {
	switch kind {
	case flow.KindAgent:
		return protocol.SymbolKindFunction
	case flow.KindChoice:
		return protocol.SymbolKindEnum
	case flow.KindMap, flow.KindParallel:
		return protocol.SymbolKindArray
	case flow.KindLoop:
		return protocol.SymbolKindNamespace
	case flow.KindCall:
		return protocol.SymbolKindModule
	case flow.KindCheck, flow.KindRequire:
		return protocol.SymbolKindBoolean
	case flow.KindValue:
		return protocol.SymbolKindConstant
	case flow.KindRun, flow.KindCommit, flow.KindAsk:
		return protocol.SymbolKindEvent
	}
	// A symbol with no kind is not a node.
	return protocol.SymbolKindString
}

func (m *message) FoldingRanges(_ context.Context, params *protocol.FoldingRangeParams) ([]protocol.FoldingRange, error) {
	d, err := m.document(params.TextDocument.URI)
	if d == nil {
		return nil, err
	}
	var ranges []protocol.FoldingRange
	for _, fold := range d.Folds() {
		ranges = append(ranges, protocol.FoldingRange{StartLine: uint32(fold.First - 1), EndLine: uint32(fold.Last - 1)})
	}
	return ranges, nil
}

func (m *message) InlayHint(_ context.Context, params *protocol.InlayHintParams) ([]protocol.InlayHint, error) {
	d, err := m.document(params.TextDocument.URI)
	if d == nil {
		return nil, err
	}
	var hints []protocol.InlayHint
	for _, hint := range d.Hints(m.span(d.File, params.Range)) {
		shown := protocol.InlayHint{
			Position:    m.position(d.File, hint.Offset),
			Label:       protocol.String(styled.EscapeLine(hint.Label)),
			PaddingLeft: new(true),
		}
		if hint.IsType {
			shown.Kind = protocol.InlayHintKindType
		}
		hints = append(hints, shown)
	}
	return hints, nil
}

// tokenTypes gives each role one of the standard types, which every theme colours. Roles that share a type are adjacent.
var tokenTypes = [...]struct {
	role findings.Role
	name string
}{
	{findings.Node, "variable"}, {findings.Value, "variable"}, {findings.Field, "property"}, {findings.Variable, "parameter"},
	{findings.Function, "function"}, {findings.Tool, "function"}, {findings.EnumValue, "enumMember"}, {findings.TypeName, "type"},
	{findings.Agent, "class"}, {findings.Flow, "class"}, {findings.Skill, "class"},
	{cond.Keyword, "keyword"}, {cond.Operator, "operator"}, {cond.String, "string"}, {cond.Number, "number"},
}

// The modifiers, as bits.
const (
	declaration = 1 << iota
	defaultLibrary
)

// legendOf returns the legend's types, and the number of each role's.
func legendOf() (names []string, numbers map[findings.Role]uint32) {
	numbers = map[findings.Role]uint32{}
	for _, t := range tokenTypes {
		if len(names) == 0 || names[len(names)-1] != t.name {
			names = append(names, t.name)
		}
		numbers[t.role] = uint32(len(names) - 1)
	}
	return names, numbers
}

func legend() protocol.SemanticTokensLegend {
	names, _ := legendOf()
	return protocol.SemanticTokensLegend{TokenTypes: names, TokenModifiers: []string{"declaration", "defaultLibrary"}}
}

func (m *message) SemanticTokensFull(_ context.Context, params *protocol.SemanticTokensParams) (*protocol.SemanticTokens, error) {
	d, err := m.document(params.TextDocument.URI)
	if d == nil {
		return nil, err
	}
	return m.tokens(d, source.Span{End: len(d.File.Text)}), nil
}

func (m *message) SemanticTokensRange(_ context.Context, params *protocol.SemanticTokensRangeParams) (*protocol.SemanticTokens, error) {
	d, err := m.document(params.TextDocument.URI)
	if d == nil {
		return nil, err
	}
	return m.tokens(d, m.span(d.File, params.Range)), nil
}

func (m mapper) tokens(d *ide.Document, within source.Span) *protocol.SemanticTokens {
	_, numbers := legendOf()
	tokens := d.Tokens(within)
	data := make([]uint32, 0, 5*len(tokens))
	// Each token is placed from the one before, so a long line is measured once.
	line, from := 1, 0
	for _, token := range tokens {
		lines := d.File.LineOf(token.Span.Start) - line
		line += lines
		if lines > 0 {
			from = d.File.Line(line).Start
		}
		var modifiers uint32
		if token.Declares {
			modifiers = declaration
		} else if token.Builtin {
			modifiers = defaultLibrary
		}
		gap := m.width(d.File.Text[from:token.Span.Start])
		length := m.width(d.File.At(token.Span).Text())
		data = append(data, uint32(lines), gap, length, numbers[token.Role], modifiers)
		from = token.Span.Start
	}
	if len(data) > 0 {
		data[1] += m.margin(d.File, int(data[0])+1)
	}
	return &protocol.SemanticTokens{Data: data}
}
