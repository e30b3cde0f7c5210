package lsp

import (
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/combo-flows/combo/cmd/combo-ls/internal/ide"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/progress"
)

// pollEvery is how often the run directories are looked at. A client's own watchers often leave out ignored folders, and see no kill.
const pollEvery = 250 * time.Millisecond

// realRun is what a client needs to act on a run.
type realRun struct {
	Dir  string `json:"dir"`
	Root string `json:"root"`
	// Flow is the file that it was launched on, unless that is a shipped one. It may call the flow that was asked about.
	Flow      uri.URI   `json:"flow,omitzero"`
	Live      bool      `json:"live"`
	Resumable bool      `json:"resumable"`
	Why       string    `json:"why,omitzero"`
	Question  *question `json:"question,omitzero"`
}

type question struct {
	Visit string `json:"visit"`
	journal.Question
}

// lastRun is the answer of `combo.lastRun`.
type lastRun struct {
	realRun
	Title  string         `json:"title"`
	State  progress.State `json:"state"`
	Text   string         `json:"text"`
	Node   string         `json:"node,omitzero"`
	Visits []ide.Visit    `json:"visits"`
	// Edits are the files that a resume would run as they were, each with a digest of what it is now.
	Edits map[string]string `json:"edits,omitzero"`
}

func describeReal(r *ide.RealRun) realRun {
	described := realRun{Dir: r.Dir.Path, Root: r.Dir.Tree(), Live: r.Live, Resumable: r.Resumable, Why: r.Why}
	if launched := r.Dir.FlowSources()[0]; launched.From != "" {
		described.Flow = uri.File(r.Dir.Original(launched))
	}
	if r.Question != nil {
		described.Question = &question{r.Asker, *r.Question}
	}
	return described
}

func (m *message) lastRun(d *ide.Document, arg argument) (*lastRun, error) {
	r, err := d.LastRun()
	if err != nil {
		return nil, err
	}
	m.server.previewed.Store(m.uriOfFile(d.Flow()), true)
	if arg.DropDryRun {
		d.ForgetDryRun()
		m.server.refresh()
		m.server.previewChanged(m.mapper, d)
	}
	node := arg.Node
	if arg.Line != nil && node == "" {
		// The line's end is inside a node that starts after a dash.
		node = d.NodeAt(d.File.Line(min(int(*arg.Line)+1, d.File.Lines())).End)
	}
	last := &lastRun{realRun: describeReal(r), Title: r.Title, State: r.State, Text: r.Text, Node: node, Visits: r.Visits(node)}
	if r.Resumable {
		last.Edits = d.EditsSince(r)
	}
	return last, nil
}

func readVisit(d *ide.Document, arg argument) (ide.Result, error) {
	r, err := d.LastRun()
	if err != nil {
		return ide.Result{}, err
	}
	return r.Read(arg.Visit, arg.Part)
}

// followRuns tells the client whenever the last run of a flow that it has asked about changes.
func (s *server) followRuns(history *ide.History) {
	ticks := time.NewTicker(pollEvery)
	defer ticks.Stop()
	for {
		select {
		case <-s.lifetime.Done():
			return
		case <-ticks.C:
			s.pollRuns(history)
		}
	}
}

func (s *server) pollRuns(history *ide.History) {
	defer s.survive()
	if !history.Poll() {
		return
	}
	s.refresh()
	// A callee's preview and its caller's show the same run, and there are few of either.
	for u := range s.previewed.Range {
		flow, _ := u.(uri.URI)
		s.notify(previewChangedMethod, protocol.TextDocumentIdentifier{URI: flow})
	}
}
