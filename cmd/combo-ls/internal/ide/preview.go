package ide

import (
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/mermaid"
	"github.com/combo-flows/combo/plan"
)

// Preview is a flow as a diagram, with its last dry run or test.
type Preview struct {
	Name string
	// Faults counts those that keep the flow from being drawn.
	Faults  int
	Mermaid string
	Nodes   []PreviewNode
	// Run is nil when the flow has not run since it last changed.
	Run *Result
}

// PreviewNode is one shape of the diagram.
type PreviewNode struct {
	// ID is the shape's, and Path the node's.
	ID, Path string
	Decl     source.Location
	Visits   Visits
}

// Flow returns the file of the flow that the document is, or is about, or nil.
func (d *Document) Flow() *source.File {
	if d.result == nil || d.result.Entry == nil {
		return nil
	}
	return d.result.Entry.File()
}

// Preview returns the preview of the document's [Document.Flow], which must not be nil.
func (d *Document) Preview() Preview {
	p := Preview{Name: d.result.Name, Faults: len(d.result.Faults)}
	if d.result.Flow == nil {
		return p
	}
	diagram := mermaid.New(plan.New(d.result.Flow))
	var visits map[string]Visits
	p.Mermaid = diagram.Text
	if r := d.lastRun(); r != nil {
		p.Mermaid = diagram.Coloured(r.states)
		p.Run = &r.Result
		visits = r.visits
	}
	for _, shape := range diagram.Shapes {
		p.Nodes = append(p.Nodes, PreviewNode{shape.ID, shape.Row.Path, shape.Row.Node.Decl, visits[shape.Row.Path]})
	}
	return p
}
