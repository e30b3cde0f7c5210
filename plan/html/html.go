// Package html writes a run as one HTML page: its diagram, a timeline, its
// costs and every transcript.
//
// The page has no script and loads nothing. Whatever a file, a tool or a model
// wrote is shown as text, and never as markup or a link.
package html

import (
	"embed"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/progress"
)

// Run is what a page shows.
type Run struct {
	// Name tells the run from others of its flow.
	Name     string
	Input    any
	Progress *progress.Run
	// Transcripts holds the entries of each subagent, in any order.
	Transcripts [][]agent.Entry
}

//go:embed page.html page.css
var files embed.FS

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page.html").Funcs(template.FuncMap{
		"glyph": plan.Glyph, "duration": plan.Duration, "tokens": plan.Tokens, "cost": plan.Cost, "spent": plan.Spent,
	}).ParseFS(files, "page.html", "page.css"))
})

type page struct {
	Run
	State         progress.State
	End           *journal.RunEnd
	Input, Output string
	Summary       progress.Summary
	Sheets        []plan.Sheet
	Diagram       []box
	Timeline      timeline
	Subagents     []transcript
}

// Write writes the page.
func Write(w io.Writer, run Run) error {
	r := run.Progress
	p := page{Run: run, State: r.State(), End: r.End(), Summary: r.Summary(), Input: show(run.Input, r.Flow.Input)}
	if p.End != nil {
		p.Output = show(p.End.Output, r.Flow.Output())
	}
	nodes, subagents, lives := plan.Sheets(p.Summary)
	p.Sheets = []plan.Sheet{nodes, subagents, lives}
	p.Diagram = boxes(plan.New(r.Flow).Rows, r.NodeStates())
	var anchors map[string]string
	p.Subagents, anchors = transcripts(run.Transcripts)
	p.Timeline = newTimeline(r, anchors)

	var text strings.Builder
	if err := pageTemplate().Execute(&text, p); err != nil {
		return err
	}
	_, err := io.WriteString(w, styled.Escape(text.String()))
	return err
}

func show(value any, t *types.Type) string {
	if value == nil {
		return ""
	}
	return types.Show(value, t)
}
