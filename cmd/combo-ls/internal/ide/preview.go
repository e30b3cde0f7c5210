package ide

import (
	"slices"
	"strings"

	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/mermaid"
	"github.com/combo-flows/combo/plan"
)

// Preview is a flow as a diagram, with its faults and its last run.
type Preview struct {
	Name   string
	Faults int
	// Mermaid is empty when too little of the text parses.
	Mermaid string
	Nodes   []PreviewNode
	// OtherFaults are the messages of the faults that are on no node.
	OtherFaults []string
	// Run may be nil. TakenEdges are the ids of the edges that it went along.
	Run        *Trace
	TakenEdges []string
}

// PreviewNode is one shape of the diagram.
type PreviewNode struct {
	mermaid.Shape
	Faults []string
}

// Flow returns the file of the flow that the document is, or is about, or nil.
func (d *Document) Flow() *source.File {
	if d.result == nil || d.result.Entry == nil {
		return nil
	}
	return d.result.Entry.File()
}

// Preview returns the preview of the document's [Document.Flow], which must not be nil.
func (d *Document) Preview() (Preview, error) {
	own, err := d.flowDocument()
	if err != nil {
		return Preview{}, err
	}
	p := Preview{Name: own.result.Name, Faults: len(own.result.Faults), Run: own.trace()}
	info := own.names().info
	var diagram mermaid.Diagram
	switch {
	case own.result.Flow != nil:
		diagram = mermaid.New(plan.New(own.result.Flow))
	case info != nil && len(info.Nodes) > 0:
		diagram = mermaid.Sketch(info)
	}
	p.Mermaid = diagram.Named
	faultsOf := map[string][]string{}
	for _, fault := range own.result.Faults {
		path := own.NodeAt(fault.Span.Start)
		faultsOf[path] = append(faultsOf[path], fault.Message)
	}
	p.OtherFaults = faultsOf[""]
	for _, shape := range diagram.Shapes {
		p.Nodes = append(p.Nodes, PreviewNode{shape, faultsOf[shape.Path]})
	}
	for _, edge := range diagram.Edges {
		if p.Run != nil && p.Run.took(edge) {
			p.TakenEdges = append(p.TakenEdges, edge.ID)
		}
	}
	return p, nil
}

// flowDocument returns the document of the flow itself, since only that knows the nodes of one with faults.
func (d *Document) flowDocument() (*Document, error) {
	if d.kind == flowFile || d.result.Flow != nil {
		return d, nil
	}
	own, err := d.snapshot.Load(d.Flow().Path)
	if own == nil {
		return d, err
	}
	return own, nil
}

// NodeAt returns the path of the node whose YAML or section holds an offset, or nothing.
func (d *Document) NodeAt(offset int) string {
	r := d.names()
	if r.info == nil {
		return ""
	}
	if n := r.info.NodeAt(offset); n != nil {
		return n.Path
	}
	if r.inBody(offset) {
		return ""
	}
	// A line that does not parse is in no node, and belongs to the one that it is indented under.
	line := d.File.At(d.File.Line(d.File.LineOf(offset))).Text()
	indent := len(line) - len(strings.TrimLeft(line, " "))
	for _, n := range slices.Backward(r.info.Nodes) {
		start := n.Value.Span.Start
		if column := start - d.File.Line(d.File.LineOf(start)).Start; start < offset && column <= indent {
			return n.Path
		}
	}
	return ""
}
