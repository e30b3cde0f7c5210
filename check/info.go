package check

import (
	"slices"
	"sort"
	"time"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults/source"
)

// Info is what the checker learnt of a file, faults or not. An editor reads it,
// and resolves nothing itself. Its functions are safe for concurrent use.
type Info struct {
	Document *syntax.Document
	// Input is nil when it is missing or mistaken.
	Input *types.Type
	// Model, Timeout and MaxRequests are the flow's own, and zero when unset.
	Model       string
	Timeout     time.Duration
	MaxRequests int
	// Nodes is every node, each block before what it holds.
	Nodes    []*NodeInfo
	Sections []syntax.Section
	// Conditions is the scalar of every condition and expression.
	Conditions []*syntax.Value
	// Refs is every name, sorted by position: in the YAML, in conditions, in
	// headings, and between backticks in the prose, outside blocks of code.
	Refs []findings.Ref
	// Draft is set when every node has its shape and its type, so that tests can be
	// read against the flow. It cannot run: a name that did not resolve is nil in it.
	Draft *flow.Flow
}

// NodeInfo is one node as written.
type NodeInfo struct {
	// ID is empty when it is missing. Path then names the node by its place.
	ID, Path string
	// Kind is empty when not even a guess can be made.
	Kind flow.Kind
	// Value is the node's mapping, or whatever stands in its place.
	Value *syntax.Value
	// Decl is its id, or all of Value when it has none.
	Decl   source.Location
	Parent *NodeInfo
	// Type is that of its output. It is nil, or has nil parts, after a mistake.
	Type *types.Type
	// Section is nil when it has none.
	Section *syntax.Section
	// Refused is set by a fault of shape, in the node or in a block around it.
	Refused bool
	// Checked is the node as it would run. It is nil when anything in it or under it is unresolved.
	Checked *flow.Node
	// Scope lists the names that the node can read, nearest first.
	Scope func() []findings.Choice
}

// RefAt returns the name that a cursor at offset is in or just after.
func (info *Info) RefAt(offset int) (findings.Ref, bool) { return findings.RefAt(info.Refs, offset) }

// NodeAt returns the innermost node whose YAML or whose section holds offset, or nil.
func (info *Info) NodeAt(offset int) *NodeInfo {
	if offset >= info.Document.Body.Start {
		i := sort.Search(len(info.Sections), func(i int) bool { return info.Sections[i].Heading.Start > offset })
		for _, n := range info.Nodes {
			if i > 0 && n.Section == &info.Sections[i-1] {
				return n
			}
		}
		return nil
	}
	for _, n := range slices.Backward(info.Nodes) {
		if n.Value.Span.Touches(offset) {
			return n
		}
	}
	return nil
}

func (f *file) info(sections []syntax.Section, nodes []*flow.Node) *Info {
	info := &Info{
		Document: f.doc, Input: f.input, Sections: sections, Conditions: f.conditions,
		Model: f.values.Get("model").Str(), Timeout: findings.ParseDuration(f.values.Get("timeout").Str()), MaxRequests: f.maxRequests(),
	}
	defer f.Mute(true)()
	described := make(map[*node]*NodeInfo, len(f.nodes))
	for _, n := range f.nodes {
		described[n] = &NodeInfo{
			ID: n.id, Path: n.path, Value: n.mapping, Decl: n.decl, Parent: described[n.parent()], Type: f.outputOf(n),
			Section: n.section, Refused: n.dead(), Checked: n.checked, Scope: f.before(n).choices,
		}
		if n.variant != nil {
			described[n].Kind = n.variant.Kind
		}
		info.Nodes = append(info.Nodes, described[n])
		if n.id != "" {
			f.Record(findings.Ref{Role: findings.Node, Name: n.id, Span: n.decl.Span, Decl: n.decl, Type: f.outputOf(n)})
		}
		if n.section != nil {
			f.recordProse(n)
		}
		// Listing a scope later must only read the typing.
		f.endedType(n)
		f.blockType(n)
	}
	info.Refs = f.SortedRefs()
	untyped := func(n *node) bool { return n.draft == nil || n.draft.Type.Partial() }
	if len(nodes) > 0 && f.Limit == nil && !f.input.Partial() && !slices.ContainsFunc(f.nodes, untyped) {
		info.Draft = &flow.Flow{Name: f.result.Name, File: f.File, Input: f.input, Nodes: nodes}
	}
	return info
}
