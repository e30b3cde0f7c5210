package lsp

import (
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/combo-flows/combo/cmd/combo-ls/internal/ide"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/runner/progress"
)

const previewChangedMethod = "combo/previewChanged"

// preview is the answer of `combo.preview`.
type preview struct {
	URI         uri.URI       `json:"uri"`
	Root        string        `json:"root"`
	Name        string        `json:"name"`
	Faults      int           `json:"faults"`
	Mermaid     string        `json:"mermaid"`
	Nodes       []previewNode `json:"nodes"`
	OtherFaults []string      `json:"otherFaults,omitzero"`
	TakenEdges  []string      `json:"takenEdges,omitzero"`
	Run         *previewRun   `json:"run,omitzero"`
}

type previewNode struct {
	ID       string            `json:"id"`
	Path     string            `json:"path"`
	Location protocol.Location `json:"location"`
	Faults   []string          `json:"faults,omitzero"`
	State    progress.State    `json:"state,omitzero"`
	Summary  string            `json:"summary,omitzero"`
}

type previewRun struct {
	Title   string         `json:"title"`
	State   progress.State `json:"state"`
	Summary string         `json:"summary"`
	Text    string         `json:"text"`
	Real    *realRun       `json:"real,omitzero"`
}

// preview returns nil for a file that is not about a flow.
func (m *message) preview(d *ide.Document) (*preview, error) {
	if d == nil || d.Flow() == nil {
		return nil, nil
	}
	flow := m.uriOfFile(d.Flow())
	m.server.previewed.Store(flow, true)
	p, err := d.Preview()
	if err != nil {
		return nil, err
	}
	shown := &preview{URI: flow, Name: p.Name, Faults: p.Faults, Mermaid: p.Mermaid, OtherFaults: p.OtherFaults, TakenEdges: p.TakenEdges}
	shown.Root = d.Root()
	if p.Run != nil {
		shown.Run = &previewRun{Title: p.Run.Title, State: p.Run.State, Summary: p.Run.Summary, Text: p.Run.Text}
	}
	if p.Run != nil && p.Run.Real != nil {
		shown.Run.Real = new(describeReal(p.Run.Real))
	}
	uris := map[*source.File]uri.URI{}
	for _, n := range p.Nodes {
		node := previewNode{ID: n.ID, Path: n.Path, Location: m.locationAmong(uris, n.Decl), Faults: n.Faults}
		if p.Run != nil {
			ran := p.Run.Node(n.Path, n.Kind)
			node.State, node.Summary = ran.State, ran.Summary
		}
		if node.State == progress.Pending || node.State == progress.Skipped {
			node.State = "unreached"
		}
		shown.Nodes = append(shown.Nodes, node)
	}
	return shown, nil
}

// previewChanged tells a client that has asked for the preview of a document's flow to ask again.
func (s *server) previewChanged(m mapper, d *ide.Document) {
	if d.Flow() == nil {
		return
	}
	u := m.uriOfFile(d.Flow())
	if _, watched := s.previewed.Load(u); watched {
		s.notify(previewChangedMethod, protocol.TextDocumentIdentifier{URI: u})
	}
}
