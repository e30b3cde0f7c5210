package check

import (
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// stray is a node that comes after a block, and was probably meant to be in its body.
type stray struct {
	block, node *node
	// fault is the one that gave it away.
	fault *faults.Fault
}

// noteStray remembers a name that did not resolve, if indenting a node into the block before it would explain that.
func (s scope) noteStray(name string, fault *faults.Fault) {
	f := s.f
	if f.Muted || len(f.strays) >= findings.MaxSuggestions {
		return
	}
	loop, named := s.in.owner, f.byID[name]
	endsIteration := loop != nil && loop.is(flow.KindLoop) && s.ended == len(s.in.nodes)
	followsMap := s.ended > 0 && s.ended < len(s.in.nodes) && s.in.nodes[s.ended-1].is(flow.KindMap)
	switch {
	case endsIteration && named != nil && named.in == loop.in && named.index > loop.index:
		f.strays = append(f.strays, stray{loop, named, fault})
	case name == "item" && followsMap:
		f.strays = append(f.strays, stray{s.in.nodes[s.ended-1], s.in.nodes[s.ended], fault})
	}
}

// explainStrays gives each stray node one fault, in place of one for each name that it hides or cannot see.
func (f *file) explainStrays() {
	for _, s := range f.strays {
		// A fault that has a fix by now has a better explanation.
		if s.fault.Fix != nil || !slices.Contains(f.Faults, s.fault) {
			continue
		}
		id, block := syntax.Clip(s.node.id), syntax.Clip(s.block.id)
		s.fault.Hint = "if `" + id + "` belongs in `" + block + "`, indent it under that node's `do`"
		s.fault.Fix = f.indentInto(s.block, s.node)
		if s.block.is(flow.KindLoop) {
			s.fault.Message = "`" + id + "` is outside the loop `" + block + "`, so it runs only after the loop has ended"
		}
		f.Faults = slices.DeleteFunc(f.Faults, s.causes)
	}
}

// hintAtIndenting adds to the fault that has just been reported for a key with nothing under it, whose nodes have probably strayed.
func (f *file) hintAtIndenting(n *node, key string) {
	for _, fault := range f.Faults[max(len(f.Faults)-len(n.mapping.Pairs), 0):] {
		if fault.At == n.at(key) {
			fault.Hint = "indent its nodes under `" + key + "`, further than this node's own `-`"
		}
	}
}

// causes reports whether another fault is about a name that would resolve if the node were in the block.
func (s stray) causes(fault *faults.Fault) bool {
	unresolved := fault.Code == faults.UnknownAddress || fault.Code == faults.ConditionUnknownAddress || fault.Code == faults.UnknownScope
	if !unresolved || fault == s.fault {
		return false
	}
	name := fault.Text()
	if s.block.mapping.Span.Touches(fault.Span.Start) {
		return name == s.node.id
	}
	inBody := slices.ContainsFunc(s.block.sequences[0].nodes, func(n *node) bool { return n.id == name })
	lent := slices.Contains([]string{s.block.id, "item", "previous", "carry", "ledger"}, name)
	return s.node.mapping.Span.Touches(fault.Span.Start) && (inBody || lent)
}

// indentInto returns the fix that moves the nodes after a block, up to last, to the end of its body. It is nil when indenting would not.
func (f *file) indentInto(block, last *node) *faults.Fix {
	body := block.values.Get("do")
	if body == nil || body.Style != syntax.Block || body.Span.End != block.mapping.Span.End {
		return nil
	}
	inner, outer := f.dashColumn(body.Items[0]), f.dashColumn(last.mapping)
	if outer < 0 || inner <= outer {
		return nil
	}
	fix := &faults.Fix{
		Title: "Indent `" + syntax.Clip(last.id) + "` into `" + syntax.Clip(block.id) + "`",
		// A loop cannot work without the node that it tests. But a map's reader may want its output, and nodes between may belong outside.
		Manual: !block.is(flow.KindLoop) || last.index > block.index+1,
	}
	for number := f.File.LineOf(body.Span.End) + 1; number <= f.File.LineOf(last.mapping.Span.End); number++ {
		if line := f.File.Line(number); line.Start < line.End {
			fix.Edits = append(fix.Edits, faults.Edit{Span: source.Span{Start: line.Start, End: line.Start}, Text: strings.Repeat(" ", inner-outer)})
		}
	}
	return fix
}

// dashColumn returns how far the `-` of a list's item is indented, or -1 when that does not start the item's line.
func (f *file) dashColumn(item *syntax.Value) int {
	lead := f.File.Text[f.File.Line(f.File.LineOf(item.Span.Start)).Start:item.Span.Start]
	if strings.TrimSpace(lead) != "-" {
		return -1
	}
	return strings.Index(lead, "-")
}
