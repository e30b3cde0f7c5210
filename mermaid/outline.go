package mermaid

import (
	"slices"
	"strings"

	"github.com/combo-flows/combo/check"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/plan"
)

// node is all that a drawing needs of a node, whether or not it checks.
type node struct {
	id, path string
	decl     source.Location
	// kind is empty when it cannot be told.
	kind    flow.Kind
	subject string
	// settings are the notes that shape a block's edges.
	settings []string
	arms     []arm
}

// arm is one sequence under a node. title goes on the edge that leads to it.
type arm struct {
	title string
	nodes []*node
}

// fromRows outlines checked nodes, whose paths go after prefix.
func fromRows(rows []*plan.Row, prefix string) []*node {
	nodes := make([]*node, len(rows))
	for i, row := range rows {
		n := &node{id: row.Node.ID, path: prefix + row.Path, decl: row.Node.Decl, kind: row.Node.Kind(), subject: plan.Subject(row.Node)}
		n.settings = slices.DeleteFunc(plan.Notes(row.Node), func(note string) bool { return note == "ledger" })
		for _, a := range row.Arms {
			n.arms = append(n.arms, arm{a.Title(), fromRows(a.Rows, prefix)})
		}
		nodes[i] = n
	}
	return nodes
}

// written holds the nodes of a file with faults, by the block that each is in. The roots are under nil.
type written map[*check.NodeInfo][]*check.NodeInfo

func fromInfo(info *check.Info) []*node {
	under := written{}
	for _, n := range info.Nodes {
		under[n.Parent] = append(under[n.Parent], n)
	}
	var roots []*node
	for _, n := range under[nil] {
		roots = append(roots, under.outline(n))
	}
	return roots
}

// outline draws a node that checks just as a sound flow would, so that a fault elsewhere does not move it.
func (w written) outline(n *check.NodeInfo) *node {
	if n.Checked != nil {
		rows := plan.New(&flow.Flow{Nodes: []*flow.Node{n.Checked}}).Rows
		return fromRows(rows, strings.TrimSuffix(n.Path, n.ID))[0]
	}
	drawn := &node{id: n.ID, path: n.Path, decl: n.Decl, kind: n.Kind, subject: brief(n.Value.Get(string(n.Kind)))}
	if n.ID == "" {
		drawn.id = "(no id)"
	}
	if n.Kind == flow.KindLoop {
		drawn.settings = []string{"until " + drawn.subject}
		drawn.subject = "again"
	}
	drawn.arms = w.arms(n)
	return drawn
}

// arms sorts the nodes under a block into the lists that they are written in.
func (w written) arms(block *check.NodeInfo) (arms []arm) {
	left := w[block]
	add := func(title string, list *syntax.Value) {
		a := arm{title: title}
		for list != nil && len(left) > 0 && list.Span.Touches(left[0].Value.Span.Start) {
			a.nodes = append(a.nodes, w.outline(left[0]))
			left = left[1:]
		}
		arms = append(arms, a)
	}
	if cases := block.Value.Get("choice"); cases != nil {
		for _, c := range cases.Items {
			add("when "+brief(c.Get("when")), c)
		}
		add("default", block.Value.Get("default"))
	}
	if branches := block.Value.Get("parallel"); branches != nil {
		for _, branch := range branches.Pairs {
			add(branch.Key.Text, branch.Value)
		}
	}
	// What is left is a body, or is under a key that is misspelt.
	var body arm
	for _, n := range left {
		body.nodes = append(body.nodes, w.outline(n))
	}
	if body.nodes != nil {
		arms = append(arms, body)
	}
	return arms
}

// brief returns a scalar, which may be nil, on one short line.
func brief(v *syntax.Value) string {
	if v == nil {
		return ""
	}
	return syntax.Clip(styled.OneLine(v.Text))
}
