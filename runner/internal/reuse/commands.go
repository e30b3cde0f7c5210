package reuse

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/rundir"
)

// Ports returns a flow's ports with reuse before each that the flow has.
func (r *Run) Ports(live runner.Ports) runner.Ports {
	p, wrapped := ports{r, live}, live
	wrapped.Agents, wrapped.Checks = r.Agents(live.Agents), p
	wrapped.Watch = func(entry journal.Entry) {
		if listed, ok := entry.(*journal.MapItems); ok {
			r.compareItems(listed)
		}
		live.Watch(entry)
	}
	if live.Commands != nil {
		wrapped.Commands = commands{p}
	}
	if live.Person != nil {
		wrapped.Person = p
	}
	if live.Git != nil {
		wrapped.Git, wrapped.OwnDiff = p, p.OwnDiff
	}
	if live.Copies != nil {
		wrapped.Copies = copies{live.Copies, r}
	}
	return wrapped
}

type ports struct {
	*Run
	live runner.Ports
}

// commands is apart from ports only because its method has the name of their [Run].
type commands struct{ ports }

func (p ports) requestOf(check runner.Check, output *types.Type, writes bool) request {
	script := p.Scripts[check.Script]
	variables, _ := json.Marshal([]any{check.Variables, check.Input, check.Item}) // They are values of the language.
	q := p.newRequest(check.Path, flow.Kind(check.Kind), check.Dir)
	q.writes, q.runsCommands = writes, true
	if p.Earlier != nil {
		// The script itself is compared by its text.
		isScript := func(word string) bool { return script != "" && path.Clean(word) == check.Script }
		q.named = slices.DeleteFunc(wordsOf(check.Text+" "+script), isScript)
	}
	q.parts = agent.Given{
		System: agent.Digest(check.Text, script),
		Tools:  agent.Digest(fmt.Sprint(p.Level(check.Sandbox), check.Secrets, writes)),
		Prompt: agent.Digest(p.blank(string(variables))),
	}
	p.mu.Lock()
	q.parts.Conversation = p.commits
	p.mu.Unlock()
	if output != nil {
		q.parts.Schema = agent.Digest(output.String())
	}
	q.readsScratch = strings.Contains(check.Text+script, scratchVariable) || strings.Contains(string(variables), p.Dir.ScratchDir())
	return q
}

// reused returns the output of the earlier visit that stands for a new one, if there is one.
func (p ports) reused(ctx context.Context, q request) (output any, ok bool, err error) {
	v, err := p.reuse(ctx, q)
	if v == nil || err != nil {
		return nil, false, err
	}
	output, err = p.noteReused(q, v, "", "")
	return output, true, err
}

func (p ports) Check(ctx context.Context, check runner.Check) (passed bool, report string, err error) {
	q := p.requestOf(check, nil, true)
	output, ok, err := p.reused(ctx, q)
	if ok || err != nil {
		fields, _ := output.(map[string]any)
		report, _ = fields["report"].(string)
		return fields["passed"] == true, report, err
	}
	began := time.Now()
	passed, report, err = p.live.Checks.Check(ctx, check)
	if err := p.noteRan(ctx, q, began); err != nil {
		return false, "", err
	}
	return passed, report, err
}

func (p commands) Run(ctx context.Context, attempt runner.Attempt) (any, error) {
	q := p.requestOf(attempt.Check, attempt.Output, attempt.Writes)
	if attempt.Number > 1 || attempt.Confirmed {
		return p.run(ctx, q, attempt)
	}
	if len(attempt.Secrets) > 0 || p.Level(attempt.Sandbox) == catalog.Off {
		q.acts = attempt.Node
	}
	q.needsYes = p.mayActAgain(q)
	output, ok, err := p.reused(ctx, q)
	switch {
	case ok || err != nil:
		return output, err
	case q.needsYes:
		question := attempt.Path + " has secrets or no sandbox, so it may act on the world, and it has run before. Run it again?"
		return nil, &runner.NeedsYes{Question: question}
	}
	return p.run(ctx, q, attempt)
}

func (p commands) run(ctx context.Context, q request, attempt runner.Attempt) (any, error) {
	began := time.Now()
	output, err := p.live.Commands.Run(ctx, attempt)
	if err := p.noteRan(ctx, q, began); err != nil {
		return nil, err
	}
	return output, err
}

// mayActAgain reports whether a command holds credentials, and has begun in any run that this one descends from.
func (p ports) mayActAgain(q request) bool {
	if p.Earlier == nil || q.acts == "" || p.from != "" && !p.precedesFrom(q.path) {
		return false
	}
	return slices.Contains(p.Dir.Rerun.Acted, q.acts) || slices.Contains(p.Dir.Rerun.Acted, q.parts.System)
}

// ActedIn returns [rundir.Rerun.Acted] for the rerun of a run that has this journal.
func ActedIn(old *rundir.Dir, entries []journal.Entry) (acted []string) {
	if old.Rerun != nil {
		acted = slices.Clone(old.Rerun.Acted)
	}
	for _, entry := range entries {
		if given, ok := entry.(*journal.Given); ok && given.Acts != "" {
			acted = append(acted, given.Acts, given.Parts.System)
		}
	}
	slices.Sort(acted)
	return slices.Compact(acted)
}

func (p ports) Ask(ctx context.Context, ask runner.Ask) (any, error) {
	// The walker puts a command's own question through this port too.
	if ask.Kind != string(flow.KindAsk) {
		return p.live.Person.Ask(ctx, ask)
	}
	shown, _ := json.Marshal(ask.Question) // It holds only texts and flags.
	q := p.newRequest(ask.Path, flow.KindAsk, ask.Dir)
	q.parts.Prompt = agent.Digest(p.blank(string(shown)))
	q.parts.Schema = agent.Digest(fmt.Sprint(ask.Question.Form, ask.Question.Options))
	output, ok, err := p.reused(ctx, q)
	if ok || err != nil {
		return output, err
	}
	return p.live.Person.Ask(ctx, ask)
}
