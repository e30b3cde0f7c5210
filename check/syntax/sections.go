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

// Section is a `## name` heading and the prose under it.
type Section struct {
	Name string
	// Heading is the heading's line, and NameSpan the name in it.
	Heading, NameSpan source.Span
	// Prose is trimmed, so it is empty when the section says nothing.
	Prose source.Span
}

const marker = "## "

// Sections splits the body. The preamble is the trimmed text before the first section.
func (d *Document) Sections() (preamble source.Span, sections []Section) {
	fenced := d.fencedLines()
	prose := d.Body
	closeProse := func(end int) {
		prose.End = end
		if len(sections) == 0 {
			preamble = d.trim(prose)
		} else {
			sections[len(sections)-1].Prose = d.trim(prose)
		}
	}
	for line := d.File.LineOf(d.Body.Start); line <= d.File.Lines(); line++ {
		heading := d.File.Line(line)
		if !strings.HasPrefix(d.File.At(heading).Text(), marker) || fenced[heading.Start] {
			continue
		}
		closeProse(heading.Start)
		name := d.trim(source.Span{Start: heading.Start + len(marker), End: heading.End})
		sections = append(sections, Section{Name: d.File.At(name).Text(), Heading: heading, NameSpan: name})
		prose.Start = heading.End
	}
	closeProse(d.Body.End)
	return preamble, sections
}

// FencedHeadings returns, by name, a line that would start a section if it were not inside a code fence.
func (d *Document) FencedHeadings() map[string]source.Span {
	headings := map[string]source.Span{}
	for start := range d.fencedLines() {
		line := d.File.Line(d.File.LineOf(start))
		name, isHeading := strings.CutPrefix(d.File.At(line).Text(), marker)
		name = strings.TrimSpace(name)
		if isHeading && line.Start > headings[name].Start {
			headings[name] = line
		}
	}
	return headings
}

// NearHeadings returns, by lower-case name, the lines outside fences that look like a heading and
// start no section, such as `### name`, `# name` and `##name`. Each has no Prose.
func (d *Document) NearHeadings() map[string][]Section {
	headings := map[string][]Section{}
	fenced := d.fencedLines()
	for number := d.File.LineOf(d.Body.Start); number <= d.File.Lines(); number++ {
		line := d.File.Line(number)
		text := d.File.At(line).Text()
		if fenced[line.Start] || strings.HasPrefix(text, marker) || !strings.HasPrefix(strings.TrimSpace(text), "#") {
			continue
		}
		name := strings.Trim(text, "#`: \t\u00a0")
		lower := strings.ToLower(name)
		headings[lower] = append(headings[lower], Section{Name: name, Heading: line})
	}
	return headings
}

// fenceParser knows only fences and paragraphs, so that no other construct can hide a heading.
var fenceParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewFencedCodeBlockParser(), 1),
		util.Prioritized(parser.NewParagraphParser(), 2),
	))
})

// fencedLines returns the offsets at which lines inside code fences start.
func (d *Document) fencedLines() map[int]bool {
	body := d.File.At(d.Body).Text()
	if !strings.Contains(body, "```") && !strings.Contains(body, "~~~") {
		return nil
	}
	// goldmark does not end a line at a lone CR. Both swaps keep every offset.
	body = strings.ReplaceAll(strings.ReplaceAll(body, "\r\n", " \n"), "\r", "\n")
	fenced := map[int]bool{}
	root := fenceParser().Parse(text.NewReader([]byte(body)))
	for block := root.FirstChild(); block != nil; block = block.NextSibling() {
		if block.Kind() == ast.KindFencedCodeBlock {
			for i := range block.Lines().Len() {
				fenced[d.Body.Start+block.Lines().At(i).Start] = true
			}
		}
	}
	return fenced
}
