// Package html writes a run as one HTML page: what went wrong, its diagram, a
// timeline, what it changed, its costs and every transcript.
//
// The page has no script and loads nothing. Whatever a file, a tool or a model
// wrote is shown as text, and never as markup or a link. All that folds is a
// details element, which a browser opens by itself when a link leads inside it.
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
	// Name tells the run from others of its flow, and RerunOf is the run whose visits it reuses, if any.
	Name, RerunOf string
	Input         any
	Progress      *progress.Run
	// Transcripts holds the entries of each subagent, in any order.
	Transcripts [][]agent.Entry
	// Diffs are the whole run's and each visit's. ChangeNotes are sentences about them, or say why there are none.
	Diffs       []FileDiff
	ChangeNotes []string
	// Shortfall says why a run that ended well is no success.
	Shortfall string
}

//go:embed page.html timeline.html changes.html page.css
var files embed.FS

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page.html").Funcs(template.FuncMap{
		"glyph": plan.Glyph, "duration": plan.Duration, "tokens": plan.Tokens, "cost": plan.Cost, "count": styled.Count[int],
		"isLong": func(length int) bool { return length > longList },
	}).ParseFS(files, "*"))
})

// longList is the most files, transcripts or rows of a table that show unfolded.
const longList = 20

type page struct {
	Run
	State         progress.State
	End           *journal.RunEnd
	Input, Output string
	Summary       progress.Summary
	Sheets        []plan.Sheet
	Troubles      troubles
	Lives         []life
	Diagram       []box
	Timeline      timeline
	Changes       changes
	Subagents     []transcript
}

// Write writes the page.
func Write(w io.Writer, run Run) error {
	var text strings.Builder
	if err := pageTemplate().Execute(&text, newPage(run)); err != nil {
		return err
	}
	_, err := io.WriteString(w, styled.Escape(text.String()))
	return err
}

func newPage(run Run) page {
	r := run.Progress
	p := page{Run: run, State: r.State(), End: r.End(), Summary: r.Summary(), Input: show(run.Input, r.Flow.Input)}
	if p.End != nil {
		p.Output = show(p.End.Output, r.Flow.Output())
	}
	nodes, subagents, lives := plan.Sheets(p.Summary)
	p.Sheets = []plan.Sheet{nodes, subagents, lives}

	var turns map[string][]turn
	p.Subagents, turns = transcripts(run.Transcripts)
	standing := r.Standing()
	p.Timeline = newTimeline(r, turns)
	p.Troubles = findTroubles(r, p.Timeline.all, standing)
	p.Changes = newChanges(run.Diffs, p.Timeline)
	p.Timeline.fold()
	p.Lives = livesOf(r)
	p.Diagram = diagram{r.NodeStates(), standing, p.Timeline}.boxes(plan.New(r.Flow).Rows)
	return p
}

// LastLife returns the life that the run was left by. There must be one.
func (p page) LastLife() life { return p.Lives[len(p.Lives)-1] }

func show(value any, t *types.Type) string {
	if value == nil {
		return ""
	}
	return types.Show(value, t)
}
