package flow

import (
	"iter"
	"time"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults/source"
)

// Flow is a flow with no fault.
type Flow struct {
	Name        string
	Description string
	File        *source.File
	Origin      catalog.Origin
	Input       *types.Type
	// Model, Timeout and MaxRequests are the defaults of its agent nodes and its callees'. Each is zero when unset.
	Model       string
	Timeout     time.Duration
	MaxRequests int
	// Nodes is empty only in what [Job] returns.
	Nodes []*Node
}

// Job returns what stands for the flow of a run that Go code conducts. Its turns are known only as they start.
func Job(name string) *Flow { return &Flow{Name: name, Input: types.String} }

// IsJob reports whether the flow came from [Job].
func (f *Flow) IsJob() bool { return len(f.Nodes) == 0 }

// Output returns the type of the flow's output, which is its last root node's.
func (f *Flow) Output() *types.Type {
	if f.IsJob() {
		return nil
	}
	return f.Nodes[len(f.Nodes)-1].Type
}

// Node is one node of a flow.
type Node struct {
	ID string
	// Path is the node path within its own file, such as "deliver/pairs/review".
	Path string
	// Decl is the node's id in its file.
	Decl source.Location
	// Continue is set by `on-fail: continue`.
	Continue bool
	// Type is the type of the node's output.
	Type *types.Type
	// Spec is what is particular to its kind, such as an *Agent or a *Loop.
	Spec Spec
}

// Kind returns the node's kind.
func (n *Node) Kind() Kind { return n.Spec.kind() }

// Sequences returns the sequences directly under a block, in file order: a
// choice's cases then its default, a parallel's branches, or a body. A call has none.
func (n *Node) Sequences() [][]*Node {
	var sequences [][]*Node
	switch spec := n.Spec.(type) {
	case *Choice:
		for _, c := range spec.Cases {
			sequences = append(sequences, c.Do)
		}
		sequences = append(sequences, spec.Default)
	case *Parallel:
		for _, branch := range spec.Branches {
			sequences = append(sequences, branch.Do)
		}
	case *Map:
		sequences = append(sequences, spec.Do)
	case *Loop:
		sequences = append(sequences, spec.Do)
	case *Agent, *Check, *Run, *Commit, *Ask, *Call, *Require, *Value:
		// They hold no nodes.
	}
	return sequences
}

// Callee returns the flow that the node runs, or nil.
func (n *Node) Callee() *Flow {
	switch spec := n.Spec.(type) {
	case *Call:
		return spec.Flow
	case *Agent, *Choice, *Parallel, *Map, *Loop, *Check, *Run, *Commit, *Ask, *Require, *Value:
		// They name no flow.
	}
	return nil
}

// All yields every node of the flow's own file, each block before what it holds.
func (f *Flow) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { each(f.Nodes, yield) }
}

func each(nodes []*Node, yield func(*Node) bool) bool {
	for _, n := range nodes {
		if !yield(n) {
			return false
		}
		for _, sequence := range n.Sequences() {
			if !each(sequence, yield) {
				return false
			}
		}
	}
	return true
}

// Reachable returns f and every flow that it can call, each once, in the order first met.
func (f *Flow) Reachable() []*Flow {
	var flows []*Flow
	seen := map[*Flow]bool{}
	var visit func(*Flow)
	visit = func(f *Flow) {
		seen[f] = true
		flows = append(flows, f)
		for n := range f.All() {
			if callee := n.Callee(); callee != nil && !seen[callee] {
				visit(callee)
			}
		}
	}
	visit(f)
	return flows
}
