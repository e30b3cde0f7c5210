package ide

import (
	"cmp"
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/cond"
	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/faults/source"
)

// Token is a span to colour. It is on one line.
type Token struct {
	Span source.Span
	// Role is a name's, or else one of package cond's for the other parts of a condition.
	Role findings.Role
	// Declares is set where a name is declared, and Builtin for one of the language's own.
	Declares, Builtin bool
}

// Tokens returns the names and the parts of conditions in a span, in order and with no overlap.
func (d *Document) Tokens(within source.Span) []Token {
	r := d.names()
	tokens := make([]Token, 0, len(r.refs))
	for _, ref := range r.refs {
		if ref.Role != findings.Key && ref.Role != findings.Word && ref.Role != findings.Script && (resolves(ref) || !r.inBody(ref.Span.Start)) {
			tokens = append(tokens, Token{ref.Span, ref.Role, ref.Decl == r.entry.File().At(ref.Span), ref.Decl.File == nil && resolves(ref)})
		}
	}
	for _, v := range r.conditions() {
		for span, role := range cond.Parts(r.entry.File(), v) {
			tokens = append(tokens, Token{Span: span, Role: role})
		}
	}
	slices.SortStableFunc(tokens, func(a, b Token) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	kept := tokens[:0]
	for _, token := range tokens {
		switch last := len(kept) - 1; {
		case token.Span.Start == token.Span.End || token.Span.End <= within.Start || token.Span.Start >= within.End:
		case strings.ContainsAny(d.File.At(token.Span).Text(), "\r\n"):
		case last < 0 || kept[last].Span.End <= token.Span.Start:
			kept = append(kept, token)
		case token.Role == findings.EnumValue:
			// It takes the place of the string that it is in.
			kept[last].Role = token.Role
		}
	}
	return kept
}
