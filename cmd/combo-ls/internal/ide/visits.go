package ide

import (
	"fmt"
	"slices"
	"strings"

	"github.com/combo-flows/combo/check"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/progress"
)

// Part is something of a visit that can be read.
type Part string

// The parts.
const (
	Prompt     Part = "prompt"
	Transcript Part = "transcript"
	Answer     Part = "answer"
)

// Visit is one time that a node really ran.
type Visit struct {
	Path    string         `json:"path"`
	State   progress.State `json:"state"`
	Summary string         `json:"summary"`
	Parts   []Part         `json:"parts"`
	// Writes is set when `combo diff --visit` may have something to print, and Triable when `combo rerun --only` takes it.
	Writes  bool `json:"writes"`
	Triable bool `json:"triable"`
}

// Visits returns those of the node at a path, oldest first.
func (r *RealRun) Visits(node string) []Visit {
	visits := []Visit{}
	survey := flow.NewSurvey(r.run.Flow.Agents())
	for _, v := range r.visits[node] {
		step, _ := plan.StepAt(r.run, v.Path, plan.View{})
		visit := Visit{Path: v.Path, State: r.run.Outcome(v), Summary: summaryOf(step), Parts: partsOf(v), Triable: r.canTry(v)}
		visit.Writes = survey.Node(v.Site.Node).Writes
		visits = append(visits, visit)
	}
	return visits
}

func summaryOf(step plan.Step) string {
	var parts []string
	if step.WallMs > 0 {
		parts = append(parts, plan.Duration(step.WallMs))
	}
	if step.Usage.Tokens() != 0 {
		parts = append(parts, price(step.Usage))
	}
	if step.Detail != "" {
		parts = append(parts, styled.EscapeLine(step.Detail))
	}
	return strings.Join(parts, " · ")
}

func partsOf(v *progress.Visit) []Part {
	parts := []Part{}
	if subagentsOf(v) != nil {
		parts = append(parts, Prompt, Transcript)
	}
	if v.End != nil {
		parts = append(parts, Answer)
	}
	return parts
}

func (r *RealRun) canTry(v *progress.Visit) bool {
	return r.Dir.Reusable && !r.Live && v.Site.Kind() == flow.KindAgent && v.End != nil
}

// subagentsOf returns those that took a visit's turns. A retry, or a later life, may have had one of its own.
func subagentsOf(v *progress.Visit) (names []string) {
	for _, span := range v.Spans {
		if span.Subagent != "" && !slices.Contains(names, span.Subagent) {
			names = append(names, span.Subagent)
		}
	}
	return names
}

// Read returns one part of the visit at a path.
func (r *RealRun) Read(path string, part Part) (Result, error) {
	v := r.run.Visit(path)
	if r.run.VisitState(v) == progress.Pending {
		return Result{}, fmt.Errorf("the run %s has no visit %q", r.Dir.Name(), path)
	}
	if !slices.Contains(partsOf(v), part) {
		return Result{}, fmt.Errorf("%s has no %s", path, part)
	}
	result := Result{Title: path + ": " + string(part), OK: r.run.Outcome(v) == progress.OK}
	if part == Answer {
		result.Text = styled.Escape(r.answerOf(v)) + "\n"
		return result, nil
	}
	entries, err := r.turnsOf(v)
	if part == Prompt {
		entries = promptIn(entries)
	}
	result.Text = write(entries)
	return result, err
}

// answerOf returns what an ended visit gave, or why it gave nothing.
func (r *RealRun) answerOf(v *progress.Visit) string {
	_, report := v.CheckResult()
	var shown string
	switch {
	case v.End.Error != nil:
		shown = v.End.Error.Error()
	case v.Site.Kind() == flow.KindCheck && report != "":
		shown = report
	case r.verdicts[v.Path] != nil:
		shown = types.Show(r.verdicts[v.Path], nil)
	default:
		shown = types.Show(v.End.Output, v.Site.Type)
	}
	return strings.TrimRight(shown, "\n")
}

// turnsOf returns the entries of a visit's turns.
func (r *RealRun) turnsOf(v *progress.Visit) (turns []agent.Entry, err error) {
	for _, subagent := range subagentsOf(v) {
		entries, _, err := r.Dir.TranscriptFrom(subagent, 0)
		if err != nil {
			return nil, err
		}
		turns = append(turns, turnsIn(entries, v.Path)...)
	}
	return turns, nil
}

// turnsIn returns a visit's share of a conversation, after the system prompt that held for it. A transcript
// has that only when it changes, so it may be in an earlier visit's turn.
func turnsIn(conversation []agent.Entry, visit string) []agent.Entry {
	var system, turns []agent.Entry
	within := false
	for _, e := range conversation {
		if e.Type == agent.TurnEntry {
			within = e.Visit == visit
		}
		isSystem := e.Type == agent.StateEntry && e.Key == agent.SystemPrompt
		switch {
		case isSystem && (within || turns == nil):
			system = []agent.Entry{e}
		case within:
			turns = append(turns, e)
		}
		within = within && e.Type != agent.TurnEndEntry
	}
	return append(system, turns...)
}

// promptIn returns what the model had been given when it first replied.
func promptIn(turns []agent.Entry) []agent.Entry {
	for i, e := range turns {
		if e.Type == agent.TurnEndEntry || e.Message != nil && e.Message.Role != agent.UserRole {
			return turns[:i]
		}
	}
	return turns
}

func write(entries []agent.Entry) string {
	var text strings.Builder
	for _, entry := range entries {
		for _, passage := range plan.Passages(entry) {
			text.WriteString("── " + styled.EscapeLine(passage.Title) + "\n\n")
			if passage.Text != "" {
				text.WriteString(styled.Escape(strings.TrimRight(passage.Text, "\n")) + "\n\n")
			}
		}
	}
	if text.Len() == 0 {
		return "Nothing is on record yet.\n"
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// describeLastVisit adds how a node last really ended, and the start of its answer.
func (d *Document) describeLastVisit(p *page, n *check.NodeInfo) {
	const mostLines, mostBytes = 12, 1200
	t := d.realTrace()
	if t == nil {
		return
	}
	visits := t.visitsOf(n.Path, n.Kind)
	if len(visits) == 0 {
		return
	}
	v := visits[len(visits)-1]
	p.add("---")
	p.add(plain(t.Title + ": " + t.Node(n.Path, n.Kind).Label() + "."))
	if was, ok := v.Site.Spec.(*flow.Agent); ok && n.Section != nil && was.Prompt != d.names().info.Document.Prose(n.Section.Prose) {
		p.add("Its prompt has changed since.")
	}
	if v.End == nil || v.End.OK && v.Site.Under != nil {
		return // A block's output only gathers those of its nodes.
	}
	answer := t.Real.answerOf(v)
	lines := strings.SplitN(strings.ToValidUTF8(answer[:min(len(answer), mostBytes)], ""), "\n", mostLines+1)
	shown := strings.Join(lines[:min(len(lines), mostLines)], "\n")
	if len(shown) < len(answer) {
		shown += "\n…"
	}
	p.add(code(v.Path) + " ended with:")
	p.add(block("text", shown))
}
