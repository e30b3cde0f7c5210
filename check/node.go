package check

import (
	"slices"
	"time"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults/source"
)

// node is a node as written, misshapen or not.
type node struct {
	mapping *syntax.Value
	// values holds the keys that could be read.
	values findings.Values
	// variant and kind are nil when not even a guess can be made.
	variant *Variant
	kind    kind

	// id is as written, and empty when unusable. path then names the node by its place.
	id, path string
	decl     source.Location
	// The node is the index-th of the sequence that it is in.
	in        *sequence
	index     int
	sequences []*sequence
	section   *syntax.Section

	// refused is set by a fault of shape in the node itself.
	refused bool
	// kindGuessed is set when no single key marks the variant. unread is set under
	// a key that is only guessed at. Such a node is there for an editor alone.
	kindGuessed, unread bool
	// draft is the node with nil for whatever did not resolve, and checked is the same once all of it did. A refused node has neither.
	draft, checked *flow.Node
}

// kind is what differs between the kinds of node.
//
//sumtype:decl
type kind interface {
	// read makes the first pass over the node's own keys, and reads the nodes under it.
	read(f *file, n *node)
	// output returns the type of the node's output. It reports nothing.
	output(f *file, n *node) *types.Type
	// resolve makes the second pass, after that of the nodes under it.
	resolve(f *file, n *node, body resolved) (flow.Spec, effects)
}

func newKind(k flow.Kind) kind {
	switch k {
	case flow.KindAgent:
		return &agentNode{}
	case flow.KindChoice:
		return &choiceNode{}
	case flow.KindParallel:
		return &parallelNode{}
	case flow.KindMap:
		return &mapNode{}
	case flow.KindLoop:
		return &loopNode{}
	case flow.KindCheck:
		return checkNode{}
	case flow.KindRun:
		return &runNode{}
	case flow.KindCommit:
		return commitNode{}
	case flow.KindAsk:
		return &askNode{}
	case flow.KindCall:
		return &callNode{}
	case flow.KindRequire:
		return requireNode{}
	case flow.KindValue:
		return &valueNode{}
	}
	panic("the table of keys has a kind that newKind lacks: " + k)
}

// sequence is a list of nodes that run in order.
type sequence struct {
	// owner is the block that it belongs to, or nil at the root.
	owner *node
	nodes []*node
}

// last returns the sequence's last node, or nil.
func (s *sequence) last() *node {
	if len(s.nodes) == 0 {
		return nil
	}
	return s.nodes[len(s.nodes)-1]
}

func (s *sequence) incomplete() bool {
	return slices.ContainsFunc(s.nodes, func(n *node) bool { return n.checked == nil })
}

// resolved is the second pass over the sequences of a block.
type resolved struct {
	sequences [][]*flow.Node
	effects   effects
}

// effects is what happens at or under a node, calls included.
type effects struct {
	// writer is the first node that can change the tree, or nowhere.
	writer source.Location
	// writingAgent is that node's agent, if it has one.
	writingAgent *catalog.Agent
	commits      bool
	// needsCopies is set when a block has been reported for lacking copies.
	needsCopies bool
}

func (e effects) and(later effects) effects {
	if e.writer.File == nil {
		e.writer, e.writingAgent = later.writer, later.writingAgent
	}
	return effects{e.writer, e.writingAgent, e.commits || later.commits, e.needsCopies || later.needsCopies}
}

func (n *node) is(k flow.Kind) bool { return n.variant != nil && n.variant.Kind == k }

func (n *node) hasSection() bool { return n.variant != nil && n.variant.Kind.HasSection() }

// knows reports whether the table of the node's variant has a key.
func (n *node) knows(key string) bool { return n.variant != nil && n.variant.has(key) }

func (n *node) parent() *node { return n.in.owner }

// at returns the place of one of the node's keys, for a fault.
func (n *node) at(key string) string { return findings.At(n.path, key) }

// has reports whether a key is written, whatever its value.
func (n *node) has(key string) bool { return n.mapping.Get(key) != nil }

func (n *node) str(key string) string { return n.values.Get(key).Str() }

func (n *node) count(key string) int { return int(n.values.Get(key).Float()) }

func (n *node) timeout() time.Duration { return findings.ParseDuration(n.str("timeout")) }

func (n *node) items(key string) []*syntax.Value {
	if v := n.values.Get(key); v != nil {
		return v.Items
	}
	return nil
}

// around returns the nearest block around the node that passes a test, or nil.
func (n *node) around(test func(block *node) bool) *node {
	block := n.parent()
	for block != nil && !test(block) {
		block = block.parent()
	}
	return block
}

// within reports whether the node is block or is under it.
func (n *node) within(block *node) bool {
	return n == block || n.around(func(outer *node) bool { return outer == block }) != nil
}

// dead reports whether the node or a block around it is refused, so that it has no fault of resolution.
func (n *node) dead() bool {
	return n.refused || n.around(func(block *node) bool { return block.refused }) != nil
}

func (f *file) resolveSequence(s *sequence) ([]*flow.Node, effects) {
	nodes := make([]*flow.Node, len(s.nodes))
	var all effects
	for i, n := range s.nodes {
		all = all.and(f.resolveNode(n))
		nodes[i] = n.draft
	}
	return nodes, all
}

func (f *file) resolveNode(n *node) effects {
	if n.refused || n.kind == nil {
		f.unresolved++
	}
	if n.kind == nil {
		return effects{}
	}
	defer f.Mute(n.refused)()
	unresolvedBefore, faultsBefore := f.unresolved, len(f.Faults)
	// Settling a block's types on the way in keeps each draft under it small.
	output := f.outputOf(n)
	f.blockType(n)

	var body resolved
	for _, s := range n.sequences {
		nodes, under := f.resolveSequence(s)
		body = resolved{append(body.sequences, nodes), body.effects.and(under)}
	}
	spec, own := n.kind.resolve(f, n, body)
	if f.Muted {
		return effects{}
	}
	n.draft = &flow.Node{ID: n.id, Path: n.path, Decl: n.decl, Continue: n.values.Get("on-fail") != nil, Type: output, Spec: spec}
	complete := !slices.ContainsFunc(n.sequences, (*sequence).incomplete)
	if complete && f.Limit == nil && f.unresolved == unresolvedBefore && len(f.Faults) == faultsBefore {
		n.checked = n.draft
	}
	return body.effects.and(own)
}
