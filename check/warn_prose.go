package check

import (
	"iter"
	"sort"
	"strings"

	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults/source"
)

// prose is the Markdown of one section. Few sections deserve a warning, so it is parsed only to confirm one.
type prose struct {
	file *source.File
	span source.Span
	// code is nil until it is parsed.
	code *syntax.Code
}

// mention is what looks like an address, between backticks or in a template's braces.
type mention struct {
	address string
	// span is the address, or all of a template.
	span     source.Span
	template bool
}

// templates are the ways to write a placeholder. Of two that start alike, the longer is first.
var templates = []struct{ open, close string }{{"${{", "}}"}, {"${", "}"}, {"{{{", "}}}"}, {"{{", "}}"}}

// mentions yields them in order, wherever in the Markdown they are.
func (p *prose) mentions() iter.Seq[mention] {
	return func(yield func(mention) bool) {
		body := p.file.Text[:p.span.End]
		for at := p.span.Start; at < len(body); at++ {
			if c := body[at]; c != '`' && c != '$' && c != '{' {
				continue
			}
			m, found := mentionAt(body, at)
			if !found {
				continue
			}
			// A backslash says that the author wants the very characters.
			escaped := body[at-1] == '\\'
			if !escaped && !yield(m) {
				return
			}
			at = m.span.End - 1
		}
	}
}

func mentionAt(body string, at int) (mention, bool) {
	if body[at] == '`' {
		address, rest := cutAddress(body[at+1:])
		span := source.Span{Start: at + 1, End: at + 1 + len(address)}
		return mention{address: address, span: span}, address != "" && strings.HasPrefix(rest, "`")
	}
	for _, form := range templates {
		inside, opens := strings.CutPrefix(body[at:], form.open)
		if !opens {
			continue
		}
		address, rest := cutAddress(strings.TrimLeft(inside, " \t"))
		rest, closes := strings.CutPrefix(strings.TrimLeft(rest, " \t"), form.close)
		return mention{address: address, span: source.Span{Start: at, End: len(body) - len(rest)}, template: true}, address != "" && closes
	}
	return mention{}, false
}

// cutAddress cuts the names and dots from the start of a text.
func cutAddress(s string) (address, rest string) {
	end := 0
	for end < len(s) && (syntax.IsNameByte(s[end]) || s[end] == '.') {
		end++
	}
	return s[:end], s[end:]
}

// codeSpans returns the text between each pair of backticks, outside blocks of code.
func (p *prose) codeSpans() (spans []source.Span) {
	text := p.file.At(p.span).Text()
	// An editor asks at every keystroke, and most sections have no block that would need the parser.
	for _, sign := range []string{"``", "~~~", "    ", "\t", "\\`"} {
		if strings.Contains(text, sign) {
			return p.parsed().Inline
		}
	}
	at := p.span.Start
	for line := range strings.Lines(text) {
		parts := strings.Split(line, "`")
		for i, part := range parts {
			if i%2 == 1 && i < len(parts)-1 {
				spans = append(spans, source.Span{Start: at, End: at + len(part)})
			}
			at += len(part) + len("`")
		}
		at -= len("`")
	}
	return spans
}

// isCodeSpan reports whether a span is all that is between a pair of backticks.
func (p *prose) isCodeSpan(span source.Span) bool {
	code, found := spanAround(p.parsed().Inline, span)
	return found && code == span
}

// isSample reports whether a span is in a block of code. Alone on an indented line it is no code, but a quotation.
func (p *prose) isSample(span source.Span) bool {
	_, fenced := spanAround(p.parsed().Fenced, span)
	line, indented := spanAround(p.parsed().Indented, span)
	return fenced || indented && len(strings.TrimSpace(p.file.At(line).Text())) > span.End-span.Start
}

// standsApart reports whether a span is a word of its own, outside backticks.
func (p *prose) standsApart(span source.Span) bool {
	_, inCode := spanAround(p.parsed().Inline, span)
	joins := func(c byte) bool { return syntax.IsNameByte(c) || strings.IndexByte("`/\\{}$", c) >= 0 }
	after := strings.TrimPrefix(p.file.Text[span.End:p.span.End], ".")
	return !inCode && !joins(p.file.Text[span.Start-1]) && (after == "" || !joins(after[0]))
}

func spanAround(sorted []source.Span, inner source.Span) (source.Span, bool) {
	i := sort.Search(len(sorted), func(i int) bool { return sorted[i].End > inner.Start })
	if i == len(sorted) || sorted[i].Start > inner.Start {
		return source.Span{}, false
	}
	return sorted[i], true
}

func (p *prose) parsed() *syntax.Code {
	if p.code == nil {
		p.code = syntax.CodeIn(p.file.At(p.span))
	}
	return p.code
}
