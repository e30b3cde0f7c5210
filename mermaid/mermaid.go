// Package mermaid draws a flow as a Mermaid flowchart.
//
// Shapes have ids of our own, so no id of a flow can be taken for one of
// Mermaid's keywords, and a flow's text is escaped wherever it appears.
package mermaid

import (
	"fmt"
	"strings"

	"github.com/combo-flows/combo/check"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/plan"
)

// Diagram is a flowchart whose shapes and edges can be told apart.
type Diagram struct {
	// Text is the Mermaid source. Named is the same with an id on each edge, which needs Mermaid 11.5.
	Text, Named string
	// Shapes holds every shape and subgraph that stands for a node, in the order drawn. A block may have two.
	Shapes []Shape
	Edges  []Edge
}

// Shape ties an id in the diagram to a node.
type Shape struct {
	// ID is "n" and a number. Mermaid 13 gives it to the SVG element as data-id.
	ID string
	// Path is the node path, which runs on through calls.
	Path string
	// Kind is empty when it cannot be told.
	Kind flow.Kind
	Decl source.Location
}

// Edge ties an id in the diagram to the step that it stands for.
type Edge struct {
	// ID is "e" and a number.
	ID string
	// From and To are node paths. They are empty for the flow's input and its output.
	From, To string
	// Case is, for an edge out of a choice, the title of its case.
	Case string
	// Again is set on the edge that starts a loop's next iteration.
	Again bool
}

// New draws a plan.
func New(p *plan.Plan) Diagram { return draw(p.Flow.Input.Brief(40), fromRows(p.Rows, "")) }

// Sketch draws a flow as it is written, whatever its faults.
func Sketch(info *check.Info) Diagram { return draw(info.Input.Brief(40), fromInfo(info)) }

func draw(input string, nodes []*node) Diagram {
	d := &drawing{}
	d.line("flowchart TD")
	d.depth++
	d.line("start([%s])", label("input", input))
	_, exits := d.sequence(nodes, []exit{{from: Shape{ID: "start"}}})
	d.line("finish([%s])", label("output"))
	d.connect(exits, Shape{ID: "finish"})
	// An edge written inside a subgraph would pull its other end into it.
	return Diagram{d.text.String() + d.plainEdges.String(), d.text.String() + d.namedEdges.String(), d.shapes, d.edges}
}

type drawing struct {
	text, plainEdges, namedEdges strings.Builder
	depth                        int
	shapes                       []Shape
	edges                        []Edge
}

// exit is an edge that waits for its target. again is as in an [Edge].
type exit struct {
	from  Shape
	label string
	again bool
}

func (d *drawing) line(format string, args ...any) {
	d.text.WriteString(strings.Repeat("  ", d.depth) + fmt.Sprintf(format, args...) + "\n")
}

func (d *drawing) newShape(n *node) Shape {
	shape := Shape{fmt.Sprintf("n%d", len(d.shapes)+1), n.path, n.kind, n.decl}
	d.shapes = append(d.shapes, shape)
	return shape
}

func (d *drawing) connect(exits []exit, to Shape) {
	for _, e := range exits {
		arrow := "-->"
		if e.again {
			arrow = "-.->"
		}
		if e.label != "" {
			arrow += "|" + label(e.label) + "|"
		}
		edge := Edge{ID: fmt.Sprintf("e%d", len(d.edges)+1), From: e.from.Path, To: to.Path, Again: e.again}
		if e.from.Kind == flow.KindChoice {
			edge.Case = e.label
		}
		d.edges = append(d.edges, edge)
		fmt.Fprintf(&d.plainEdges, "  %s %s %s\n", e.from.ID, arrow, to.ID)
		fmt.Fprintf(&d.namedEdges, "  %s %s@%s %s\n", e.from.ID, edge.ID, arrow, to.ID)
	}
}

// shape draws a node between the brackets of its kind, with the edges that lead to it.
func (d *drawing) shape(n *node, in []exit, lines ...string) Shape {
	shape, around := d.newShape(n), brackets(n.kind)
	d.line("%s%s%s%s", shape.ID, around[0], label(lines...), around[1])
	d.connect(in, shape)
	return shape
}

// sequence draws nodes after the edges in, and returns its first shape and the edges that leave it.
func (d *drawing) sequence(nodes []*node, in []exit) (first Shape, out []exit) {
	for i, n := range nodes {
		var entry Shape
		entry, in = d.node(n, in)
		if i == 0 {
			first = entry
		}
	}
	return first, in
}

func (d *drawing) node(n *node, in []exit) (first Shape, out []exit) {
	subject := strings.TrimSpace(string(n.kind) + " " + n.subject)
	switch {
	case n.kind == flow.KindChoice && n.arms != nil:
		return d.choice(n, in)
	case n.arms != nil:
		return d.block(n, subject, in)
	case n.kind == flow.KindAgent:
		subject = n.subject
	}
	first = d.shape(n, in, n.id, subject)
	return first, []exit{{from: first}}
}

func (d *drawing) choice(n *node, in []exit) (first Shape, out []exit) {
	first = d.shape(n, in, n.id)
	for _, arm := range n.arms {
		_, exits := d.sequence(arm.nodes, []exit{{from: first, label: arm.title}})
		out = append(out, exits...)
	}
	return first, out
}

// block draws a loop, a map, a parallel or a call as a subgraph.
func (d *drawing) block(n *node, head string, in []exit) (first Shape, out []exit) {
	d.line("subgraph %s [%s]", d.newShape(n).ID, label(n.id))
	d.depth++
	defer func() { d.depth--; d.line("end") }()
	if n.kind == flow.KindLoop && len(n.arms) == 1 && n.arms[0].nodes != nil {
		first, out = d.sequence(n.arms[0].nodes, in)
		test := d.shape(n, out, n.settings...)
		d.connect([]exit{{from: test, label: n.subject, again: true}}, first)
		return first, []exit{{from: test}}
	}
	first = d.shape(n, in, append([]string{head}, n.settings...)...)
	for _, arm := range n.arms {
		_, exits := d.sequence(arm.nodes, []exit{{from: first, label: arm.title}})
		out = append(out, exits...)
	}
	return first, out
}

func brackets(kind flow.Kind) [2]string {
	switch kind {
	case flow.KindChoice:
		return [2]string{"{", "}"}
	case flow.KindLoop:
		return [2]string{"{{", "}}"}
	case flow.KindMap, flow.KindParallel:
		return [2]string{"[/", `\]`}
	case flow.KindAsk:
		return [2]string{"[/", "/]"}
	case flow.KindCommit:
		return [2]string{"[(", ")]"}
	case flow.KindCall:
		return [2]string{"[[", "]]"}
	case flow.KindCheck, flow.KindRun:
		return [2]string{"[", "]"}
	case flow.KindValue:
		return [2]string{"([", "])"}
	case flow.KindRequire:
		return [2]string{">", "]"}
	case flow.KindAgent:
		// It is the commonest, and has the plain rounded box.
	}
	return [2]string{"(", ")"}
}
