package check

import (
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/types"
)

// limitLists tells each agent node of a good flow the `max` of the maps that read its lists.
func (f *file) limitLists() {
	for _, n := range f.nodes {
		if from := n.values.Get("map-from"); from != nil {
			t := listTrace{limit: n.count("max"), seen: map[*node]bool{}}
			t.address(f.before(n), from.Str(), nil)
		}
	}
}

// listTrace follows a list back to the agent nodes that can have written it.
type listTrace struct {
	limit int
	// seen holds the blocks already gone through, since a carry can lead to itself.
	seen map[*node]bool
}

// address traces the list that is at some fields under an address.
func (t listTrace) address(s scope, text string, under []string) {
	b, fields, _ := s.follow(text)
	t.value(s.f, b, slices.Concat(fields, under))
}

func (t listTrace) value(f *file, b binding, fields []string) {
	if b.node == nil || t.seen[b.node] {
		return
	}
	switch kind := b.node.kind.(type) {
	case *agentNode:
		path := strings.Join(fields[1:], ".")
		if kind.spec.ListLimits == nil {
			kind.spec.ListLimits = map[string]int{}
		}
		if limit, limited := kind.spec.ListLimits[path]; !limited || t.limit < limit {
			kind.spec.ListLimits[path] = t.limit
		}
	case *loopNode:
		if b.root == flow.RootBlock && len(fields) > 0 && fields[0] == "carry" {
			t.seen[b.node] = true
			t.address(f.before(b.node), kind.first.Str(), fields[1:])
			t.address(f.afterBody(b.node), kind.next.Str(), fields[1:])
		}
	case *mapNode:
		if from := b.node.values.Get("map-from"); from != nil && b.root == flow.RootItem {
			t.seen[b.node] = true
			t.address(f.before(b.node), from.Str(), append([]string{types.ElementStep}, fields...))
		}
	case *choiceNode:
		for _, s := range b.node.sequences {
			if len(fields) > 1 && fields[1] == "output" {
				t.value(f, binding{flow.RootNode, s.last()}, fields[1:])
			}
		}
	case *valueNode:
		// It may drop items or add some, so the limit is not that of any list that it reads.
	case *parallelNode, *callNode, *askNode, checkNode, *runNode, commitNode, requireNode:
		// An address into a parallel already leads to the node of the branch. A callee is
		// shared by its callers, so none of them may limit it. The rest give no agent's list.
	}
}
