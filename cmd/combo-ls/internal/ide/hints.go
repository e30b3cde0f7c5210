package ide

import (
	"strings"

	"github.com/combo-flows/combo/check"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/plan"
)

// Hint is a few words to show in the text, at an offset.
type Hint struct {
	Offset int
	Label  string
	IsType bool
}

// Hints returns what follows the id of each node in a span: the type of its
// output unless it writes that itself, the bound of a block or a call, and how its visits ended.
func (d *Document) Hints(within source.Span) []Hint {
	info := d.names().info
	if info == nil {
		return nil
	}
	var hints []Hint
	bounds, run := flow.Bounds{}, d.trace()
	limits := flow.DefaultLimits().In(defaultsOf(info))
	for _, n := range info.Nodes {
		if n.ID == "" || !within.Touches(n.Decl.Span.End) || !n.Value.Span.Touches(n.Decl.Span.End) {
			continue
		}
		at := n.Value.Get("id").Span.End
		if !n.Type.Partial() && n.Value.Get("output") == nil {
			hints = append(hints, Hint{at, "→ " + sketch(n.Type), true})
		}
		if n.Checked != nil && hasBody(n) {
			at := lineEnd(d.File, n.Value)
			hints = append(hints, Hint{Offset: at, Label: "≤ " + plan.Worst(bounds.Node(n.Checked, limits))})
		}
		if run != nil {
			hints = append(hints, Hint{Offset: lineEnd(d.File, n.Value), Label: run.Node(n.Path, n.Kind).Label()})
		}
	}
	return hints
}

// defaultsOf returns a flow that has a file's defaults, whatever its faults, and holds only some nodes.
func defaultsOf(info *check.Info, nodes ...*flow.Node) *flow.Flow {
	return &flow.Flow{Model: info.Model, Timeout: info.Timeout, MaxRequests: info.MaxRequests, Nodes: nodes}
}

// sketch writes a type in a few words: of an object, only the names of its fields.
func sketch(t *types.Type) string {
	const most = 4
	switch t.Kind {
	case types.KindList:
		return "[" + sketch(t.Elem) + "]"
	case types.KindObject:
		var names []string
		for _, field := range t.Fields[:min(len(t.Fields), most)] {
			names = append(names, optional(field.Name, field.Optional))
		}
		if len(t.Fields) > most {
			names = append(names, "…")
		}
		return "{ " + strings.Join(names, ", ") + " }"
	case types.KindText, types.KindString, types.KindNumber, types.KindBoolean, types.KindEnum:
		// They have no fields to leave out.
	}
	return t.Brief(30)
}

func hasBody(n *check.NodeInfo) bool {
	return n.Checked.Callee() != nil || n.Checked.Sequences() != nil
}

// lineEnd returns the end of the line that holds a node's id.
func lineEnd(file *source.File, node *syntax.Value) int {
	return file.Line(file.LineOf(node.Get("id").Span.End)).End
}
