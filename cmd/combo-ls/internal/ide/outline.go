package ide

import (
	"cmp"

	"github.com/combo-flows/combo/check"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/faults/styled"
)

// Symbol is one entry of a file's outline.
type Symbol struct {
	Name, Detail string
	// Kind is a node's, and empty for anything else.
	Kind flow.Kind
	// Span is all of it, and holds NameSpan.
	Span, NameSpan source.Span
	Children       []*Symbol
}

// Outline returns a flow's nodes as a tree, and then its sections.
func (d *Document) Outline() []*Symbol {
	info := d.names().info
	if info == nil {
		return nil
	}
	var root Symbol
	symbols := map[*check.NodeInfo]*Symbol{nil: &root}
	for _, n := range info.Nodes {
		// A node under an alias is written elsewhere.
		if parent := symbols[n.Parent]; parent != nil && (n.Parent == nil || parent.Span.Touches(n.Value.Span.Start)) {
			symbols[n] = nodeSymbol(n)
			parent.Children = append(parent.Children, symbols[n])
		}
	}
	for _, section := range info.Sections {
		if section.Name != "" {
			root.Children = append(root.Children, &Symbol{Name: "## " + section.Name, Span: sectionSpan(section), NameSpan: section.NameSpan})
		}
	}
	return root.Children
}

func nodeSymbol(n *check.NodeInfo) *Symbol {
	s := &Symbol{
		Name:     cmp.Or(n.ID, n.Path),
		Detail:   string(n.Kind),
		Kind:     cmp.Or(n.Kind, flow.KindAgent),
		Span:     n.Value.Span,
		NameSpan: n.Decl.Span,
	}
	if !s.Span.Touches(s.NameSpan.Start) {
		s.NameSpan = s.Span
	}
	if subject := cmp.Or(n.Value.Get(string(n.Kind)).Str(), n.Value.Get(string(n.Kind)+"-from").Str()); subject != "" {
		s.Detail += " " + syntax.Clip(styled.OneLine(subject))
	}
	return s
}

func sectionSpan(section syntax.Section) source.Span {
	if section.Prose.Start == section.Prose.End {
		return section.Heading
	}
	return section.Heading.To(section.Prose)
}

// Fold is some lines, from 1, that can be folded into the first.
type Fold struct{ First, Last int }

// Folds returns the parts of a flow that span lines: its frontmatter, what is nested in it, and its sections.
func (d *Document) Folds() []Fold {
	info := d.names().info
	if info == nil {
		return nil
	}
	front := info.Document.Front
	folds := []Fold{{d.File.LineOf(front.Start) - 1, d.File.LineOf(front.End)}}
	add := func(span source.Span) {
		if fold := (Fold{d.File.LineOf(span.Start), d.File.LineOf(span.End)}); fold.Last > fold.First && fold.First > folds[len(folds)-1].First {
			folds = append(folds, fold)
		}
	}
	var walk func(v *syntax.Value)
	walk = func(v *syntax.Value) {
		if v.Span.Start < v.Span.End && d.File.Text[v.Span.Start] == '*' {
			return
		}
		for _, item := range v.Items {
			add(item.Span)
			walk(item)
		}
		for _, pair := range v.Pairs {
			add(pair.Span())
			walk(pair.Value)
		}
	}
	walk(info.Document.Root)
	for _, section := range info.Sections {
		add(sectionSpan(section))
	}
	return folds
}
