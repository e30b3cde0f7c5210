package syntax

import (
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/combo-flows/combo/faults/source"
)

// Code is the code in a section, lists and quotes included. Each list is sorted.
type Code struct {
	// Fenced and Indented are the lines of its blocks, and Inline the text between backticks.
	Fenced, Indented, Inline []source.Span
}

// proseParser knows no HTML, since a prompt's tags hold prose.
var proseParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewListParser(), 1),
			util.Prioritized(parser.NewListItemParser(), 2),
			util.Prioritized(parser.NewCodeBlockParser(), 3),
			util.Prioritized(parser.NewATXHeadingParser(), 4),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 5),
			util.Prioritized(parser.NewBlockquoteParser(), 6),
			util.Prioritized(parser.NewParagraphParser(), 7),
		),
		parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 1)),
	)
})

// CodeIn finds the code in some Markdown. Markdown that nests too deep to parse counts as one fence.
func CodeIn(markdown source.Location) *Code {
	// goldmark does not end a line at a lone CR. Both swaps keep every offset.
	body := strings.NewReplacer("\r\n", " \n", "\r", "\n").Replace(markdown.Text())
	if nestsTooDeep(body) {
		return &Code{Fenced: []source.Span{markdown.Span}}
	}
	code := &Code{}
	code.collect(proseParser().Parse(text.NewReader([]byte(body))), markdown.Span.Start)
	return code
}

// nestsTooDeep reports whether a line opens so many lists and quotes that parsing it would take quadratic time.
func nestsTooDeep(body string) bool {
	const mostMarks = 256
	for line := range strings.Lines(body) {
		if len(line)-len(strings.TrimLeft(line, " \t>-+*.)0123456789")) > mostMarks {
			return true
		}
	}
	return false
}

func (c *Code) collect(n ast.Node, start int) {
	place := func(s text.Segment) source.Span {
		return source.Span{Start: start + s.Start, End: start + s.Stop}
	}
	switch n := n.(type) {
	case *ast.FencedCodeBlock:
		if n.Info != nil {
			c.Fenced = append(c.Fenced, place(n.Info.Segment))
		}
		for i := range n.Lines().Len() {
			c.Fenced = append(c.Fenced, place(n.Lines().At(i)))
		}
	case *ast.CodeBlock:
		for i := range n.Lines().Len() {
			c.Indented = append(c.Indented, place(n.Lines().At(i)))
		}
	case *ast.Text:
		if n.Parent().Kind() == ast.KindCodeSpan {
			c.Inline = append(c.Inline, place(n.Segment))
		}
	}
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		c.collect(child, start)
	}
}
