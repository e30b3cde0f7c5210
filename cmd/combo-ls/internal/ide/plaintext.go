package ide

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// PlainText returns what some Markdown says, for an editor that would show its marks.
func PlainText(markdown string) string {
	source := []byte(markdown)
	// With no parser of HTML, a placeholder such as <flow> is text.
	blocks := parser.WithBlockParsers(
		util.Prioritized(parser.NewListParser(), 1), util.Prioritized(parser.NewListItemParser(), 2),
		util.Prioritized(parser.NewATXHeadingParser(), 3), util.Prioritized(parser.NewFencedCodeBlockParser(), 4),
		util.Prioritized(parser.NewParagraphParser(), 5),
	)
	inlines := parser.WithInlineParsers(
		util.Prioritized(parser.NewCodeSpanParser(), 1), util.Prioritized(parser.NewLinkParser(), 2),
		util.Prioritized(parser.NewEmphasisParser(), 3),
	)
	return plainTextOf(parser.NewParser(blocks, inlines).Parse(text.NewReader(source)), source)
}

func plainTextOf(n ast.Node, source []byte) string {
	var parts []string
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		parts = append(parts, plainTextOf(child, source))
	}
	switch n := n.(type) {
	case *ast.Text:
		words := n.Value(source)
		if !n.IsRaw() {
			words = util.UnescapePunctuations(words)
		}
		if n.SoftLineBreak() || n.HardLineBreak() {
			return string(words) + "\n"
		}
		return string(words)
	case *ast.FencedCodeBlock:
		return strings.TrimSuffix(string(n.Lines().Value(source)), "\n")
	case *ast.Document:
		return strings.Join(parts, "\n\n")
	case *ast.List:
		return strings.Join(parts, "\n")
	case *ast.ListItem:
		return "- " + strings.Join(parts, "\n")
	default:
		return strings.Join(parts, "")
	}
}
