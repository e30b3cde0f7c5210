package progress

import (
	"slices"
	"strconv"
	"strings"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/sites"
)

// Visit is what a fold knows of one visit path: a node's visit, or an arm of
// one, which is an iteration, an item or a branch.
type Visit struct {
	Path string
	// Node is the node visited, or an arm's block, and site is where that is. Both are nil at the root.
	Node *flow.Node
	Site *sites.Site
	// Number is an arm's, from 1. It is 0 for a node's visit.
	Number   int
	Parent   *Visit
	Children []*Visit
	// Spans are what it ran and spent in each life. Losing a copy does not refund them.
	Spans []*Span
	facts
}

// facts are what losing a copy forgets.
type facts struct {
	// life is the last one that entered the visit, or nil.
	life     *Life
	End      *journal.VisitEnd
	Items    []any
	Landing  *journal.CopyLanded
	Attempt  int
	Activity []*Activity
	// Notes is what a verdict did and what a person told its turns, in the life that last entered it.
	Notes []journal.Entry
}

// at returns the visit at a path, made if need be, or nil when the flow has no such visit.
func (r *Run) at(path string) *Visit {
	if v, known := r.visits[path]; known {
		return v
	} else if r.Flow.IsJob() {
		return r.jobTurn(path)
	}
	place := r.tree.Visit(path)
	if place.Site == nil || place.PastMax {
		return nil
	}
	v := &Visit{Path: path, Node: place.Site.Node, Site: place.Site, Parent: r.at(journal.Parent(path))}
	if place.Inside {
		v.Number = armNumber(v.Node, path[len(v.Parent.Path):])
	}
	v.Parent.Children = append(v.Parent.Children, v)
	r.visits[path] = v
	return v
}

// armNumber undoes [ArmStep].
func armNumber(block *flow.Node, step string) int {
	if spec, ok := block.Spec.(*flow.Parallel); ok {
		return 1 + slices.IndexFunc(spec.Branches, func(b flow.Branch) bool { return b.Name == step[1:] })
	}
	number, _ := strconv.Atoi(strings.Trim(step, "#[]"))
	return number
}

// ArmStep returns what an arm adds to the path of its block.
func ArmStep(block *flow.Node, number int) string {
	switch spec := block.Spec.(type) {
	case *flow.Parallel:
		return "/" + spec.Branches[number-1].Name
	case *flow.Map:
		return "[" + strconv.Itoa(number) + "]"
	}
	return "#" + strconv.Itoa(number)
}

func (v *Visit) forget() {
	v.facts = facts{}
	for _, child := range v.Children {
		child.forget()
	}
}

// Spent adds up every life of the agent visits at and under v.
func (v *Visit) Spent() agent.Usage {
	var sum agent.Usage
	if v.Node != nil && v.Node.Kind() == flow.KindAgent {
		for _, span := range v.Spans {
			sum = sum.Add(span.Usage)
		}
	}
	for _, child := range v.Children {
		sum = sum.Add(child.Spent())
	}
	return sum
}

// Arms returns a block's arms by number. One that has not started may be nil.
func (v *Visit) Arms() []*Visit {
	count := len(v.Items)
	switch spec := v.Node.Spec.(type) {
	case *flow.Map:
		count = max(count, len(spec.Items))
	case *flow.Parallel:
		count = len(spec.Branches)
	}
	for _, arm := range v.Children {
		if arm.life != nil {
			count = max(count, arm.Number)
		}
	}
	arms := make([]*Visit, count)
	for _, arm := range v.Children {
		if arm.life != nil {
			arms[arm.Number-1] = arm
		}
	}
	return arms
}

// Taken returns the index of the sequence that a choice took, once that is known.
func (v *Visit) Taken() (int, bool) {
	for _, child := range v.Children {
		if child.life != nil {
			return child.Site.Sequence, true
		}
	}
	return len(v.Node.Sequences()) - 1, v.End != nil && v.End.OK
}

func (v *Visit) Unlanded() bool { return v != nil && v.Landing != nil && !v.Landing.Landed }

// Visit returns the visit at a path, or nil when the journal has not named it.
func (r *Run) Visit(path string) *Visit {
	if path == "" {
		return nil
	}
	return r.visits[path]
}
