// Package mermaid draws a plan as a Mermaid flowchart.
//
// Shapes have ids of our own, so no id of a flow can be taken for one of
// Mermaid's keywords, and a flow's text is escaped wherever it appears.
package mermaid

import (
	"fmt"
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/runner/progress"
)

// Diagram is a flowchart whose shapes can be told apart.
type Diagram struct {
	// Text is the Mermaid source.
	Text string
	// Shapes holds every shape and subgraph that stands for a node, in the order drawn. A block may have two.
	Shapes []Shape
}

// Shape ties an id in the diagram to a row, which has the node's path and its place in its file.
type Shape struct {
	// ID is "n" and a number. Mermaid 13 gives it to the SVG element as data-id.
	ID  string
	Row *plan.Row
}

// New draws a plan.
func New(p *plan.Plan) Diagram {
	d := &drawing{}
	d.line("flowchart TD")
	d.depth++
	d.line("start([%s])", label("input", p.Flow.Input.Brief(40)))
	_, exits := d.sequence(p.Rows, []exit{{from: "start"}})
	d.line("finish([%s])", label("output"))
	d.connect(exits, "finish")
	// An edge written inside a subgraph would pull its other end into it.
	for _, edge := range d.edges {
		d.line("%s", edge)
	}
	return Diagram{d.text.String(), d.shapes}
}

// Coloured returns the source with each node coloured by its state, as [progress.Run.NodeStates] gives them.
func (d Diagram) Coloured(states map[string]progress.State) string {
	var out strings.Builder
	out.WriteString(d.Text)
	classes := []struct {
		state  progress.State
		colour string
	}{
		{progress.OK, "#2da44e"},
		{progress.Failed, "#e5534b"},
		{progress.Running, "#218bff"},
		{progress.Stopped, "#c69026"},
		{progress.Paused, "#c69026"},
	}
	for _, class := range classes {
		var ids []string
		for _, shape := range d.Shapes {
			if states[shape.Row.Path] == class.state {
				ids = append(ids, shape.ID)
			}
		}
		if ids != nil {
			fmt.Fprintf(&out, "  classDef %s fill:%s22,stroke:%[2]s,stroke-width:2px\n", class.state, class.colour)
			fmt.Fprintf(&out, "  class %s %s\n", strings.Join(ids, ","), class.state)
		}
	}
	return out.String()
}

type drawing struct {
	text   strings.Builder
	depth  int
	edges  []string
	shapes []Shape
}

// exit is an edge that waits for its target.
type exit struct{ from, label string }

func (d *drawing) line(format string, args ...any) {
	d.text.WriteString(strings.Repeat("  ", d.depth) + fmt.Sprintf(format, args...) + "\n")
}

func (d *drawing) id(row *plan.Row) string {
	d.shapes = append(d.shapes, Shape{fmt.Sprintf("n%d", len(d.shapes)+1), row})
	return d.shapes[len(d.shapes)-1].ID
}

func (d *drawing) connect(exits []exit, to string) {
	for _, e := range exits {
		if e.label == "" {
			d.edges = append(d.edges, e.from+" --> "+to)
		} else {
			d.edges = append(d.edges, e.from+" -->|"+label(e.label)+"| "+to)
		}
	}
}

// shape draws a row between two brackets, with the edges that lead to it.
func (d *drawing) shape(row *plan.Row, in []exit, brackets [2]string, lines ...string) string {
	id := d.id(row)
	d.line("%s%s%s%s", id, brackets[0], label(lines...), brackets[1])
	d.connect(in, id)
	return id
}

// sequence draws rows after the edges in, and returns its first shape and the edges that leave it.
func (d *drawing) sequence(rows []*plan.Row, in []exit) (first string, out []exit) {
	for i, row := range rows {
		var entry string
		entry, in = d.row(row, in)
		if i == 0 {
			first = entry
		}
	}
	return first, in
}

func (d *drawing) row(row *plan.Row, in []exit) (first string, out []exit) {
	kind := row.Node.Kind()
	subject := string(kind) + " " + plan.Subject(row.Node)
	switch kind {
	case flow.KindChoice:
		return d.choice(row, in)
	case flow.KindParallel, flow.KindMap, flow.KindLoop, flow.KindCall:
		if row.Arms != nil {
			return d.block(row, in)
		}
	case flow.KindAgent:
		subject = plan.Subject(row.Node)
	case flow.KindCheck, flow.KindRun, flow.KindCommit, flow.KindAsk, flow.KindRequire, flow.KindValue:
		// Each is one shape, which names its kind.
	}
	first = d.shape(row, in, brackets(kind), row.Node.ID, subject)
	return first, []exit{{from: first}}
}

func (d *drawing) choice(row *plan.Row, in []exit) (first string, out []exit) {
	first = d.shape(row, in, brackets(flow.KindChoice), row.Node.ID)
	for _, arm := range row.Arms {
		_, exits := d.sequence(arm.Rows, []exit{{first, arm.Title()}})
		out = append(out, exits...)
	}
	return first, out
}

// block draws a loop, a map, a parallel or a call as a subgraph.
func (d *drawing) block(row *plan.Row, in []exit) (first string, out []exit) {
	d.line("subgraph %s [%s]", d.id(row), label(row.Node.ID))
	d.depth++
	defer func() { d.depth--; d.line("end") }()
	if row.Node.Kind() == flow.KindLoop {
		first, out = d.sequence(row.Arms[0].Rows, in)
		test := d.shape(row, out, brackets(flow.KindLoop), settings(row.Node)...)
		d.edges = append(d.edges, fmt.Sprintf("%s -.->|%s| %s", test, label(plan.Subject(row.Node)), first))
		return first, []exit{{from: test}}
	}
	head := strings.TrimSpace(string(row.Node.Kind()) + " " + plan.Subject(row.Node))
	first = d.shape(row, in, brackets(row.Node.Kind()), append([]string{head}, settings(row.Node)...)...)
	for _, arm := range row.Arms {
		_, exits := d.sequence(arm.Rows, []exit{{first, arm.Name}})
		out = append(out, exits...)
	}
	return first, out
}

// settings are the notes that shape a block's edges.
func settings(node *flow.Node) []string {
	return slices.DeleteFunc(plan.Notes(node), func(note string) bool { return note == "ledger" })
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
