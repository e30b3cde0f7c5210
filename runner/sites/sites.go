// Package sites unrolls the calls of a checked flow, and says where node paths
// and visit paths lead.
//
// A flow that is called twice is checked once, so one [flow.Node] can stand in two
// places. A [Site] is a node in one place, and its node path, such as "fix/test", names it.
// A visit is one time that a site runs. Its visit path, such as "fix#2/test", also says
// which iteration, item or branch of each block around it the visit is in.
package sites

import (
	"github.com/combo-flows/combo/check/flow"
)

// Site is a node in one place of a flow. The nodes of a flow that is called twice have two sites each.
type Site struct {
	*flow.Node
	// Path is the node path, which runs on through calls.
	Path string
	// Flow is the flow whose file holds the node.
	Flow *flow.Flow
	// Parent is the block or call around it, or nil.
	Parent *Site
	// Under holds a block's sequences in file order, or a callee's root sequence.
	Under [][]*Site
	// Sequence and Place say where it is in Parent.Under.
	Sequence, Place int
	// Index is its place in [Tree.All], and End that of the first site after it that is not under it.
	Index, End int

	// ids holds every site of its file, within one call.
	ids map[string]*Site
}

// Tree is a flow with its calls unrolled. It is immutable.
type Tree struct {
	Flow  *flow.Flow
	Roots []*Site
	// All holds every site, each block before what it holds.
	All []*Site
}

// Of unrolls a flow.
func Of(f *flow.Flow) *Tree {
	t := &Tree{Flow: f}
	t.Roots = t.add(f.Nodes, Site{Flow: f, ids: map[string]*Site{}}, "")
	return t
}

// add makes the sites of a sequence. Each starts as a copy of shared, which holds what they have in common.
func (t *Tree) add(nodes []*flow.Node, shared Site, prefix string) []*Site {
	sequence := make([]*Site, len(nodes))
	for place, node := range nodes {
		s := new(shared)
		s.Node = node
		s.Path = prefix + node.ID
		s.Place = place
		s.Index = len(t.All)
		s.ids[node.ID] = s
		sequence[place] = s
		t.All = append(t.All, s)
		for i, under := range node.Sequences() {
			s.Under = append(s.Under, t.add(under, Site{Flow: s.Flow, Parent: s, Sequence: i, ids: s.ids}, s.Path+"/"))
		}
		if call, ok := node.Spec.(*flow.Call); ok {
			s.Under = [][]*Site{t.add(call.Flow.Nodes, Site{Flow: call.Flow, Parent: s, ids: map[string]*Site{}}, s.Path+"/")}
		}
		s.End = len(t.All)
	}
	return sequence
}

// Named returns the site that an id means in the file and the call of s, or nil.
func (s *Site) Named(id string) *Site { return s.ids[id] }

// Holds reports whether other is s or under it.
func (s *Site) Holds(other *Site) bool { return s.Index <= other.Index && other.Index < s.End }

// Within returns a site and all that are under it, in file order.
func (t *Tree) Within(s *Site) []*Site { return t.All[s.Index:s.End] }

// Around returns the nearest node of a kind that is around s, or nil.
func (s *Site) Around(kind flow.Kind) *Site {
	around := s.Parent
	for around != nil && around.Kind() != kind {
		around = around.Parent
	}
	return around
}

// Call returns the call that leads to the file of s, or nil in the outermost flow.
func (s *Site) Call() *Site { return s.Around(flow.KindCall) }
