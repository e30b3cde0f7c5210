package launch

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/external"
	"github.com/combo-flows/combo/runner/git"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/model"
	"github.com/combo-flows/combo/runner/process"
)

// connect gives the run its real ports.
func (r *Run) connect() error {
	scripts, err := r.Dir.Scripts()
	if err != nil {
		return err
	}
	r.Pool = r.newPool(r.Flow.Agents(), r.writer.Transcripts())
	r.ports = runner.Ports{Agents: r.Pool, Checks: checks{r, scripts}, Journal: r.writer, Store: r.store, Watch: r.see}
	if r.options.Person != nil {
		r.ports.Person = person{r}
	}
	if r.repo != nil {
		r.ports.Git = gitPort{r}
	}
	if needsOf(r.Flow).copies == nil {
		return nil
	}
	r.copies = &git.Copies{Repo: r.repo, Run: r.Dir.ID}
	if content, ok := scripts[setupScript]; ok && !r.options.NoChecks {
		r.copies.Setup = &process.Script{Path: setupScript, Content: content, Vars: map[string]string{"COMBO_ROOT": r.Dir.Tree()}}
	}
	r.ports.Copies = copiesPort{r}
	r.copies.Dir, err = git.CopiesDir()
	return err
}

func (r *Run) newPool(roster []*catalog.Agent, transcripts agent.Transcripts) *agent.Pool {
	box := r.newBox()
	drivers := map[string]agent.Driver{agent.Native: &model.Driver{Models: r.providers, Tools: r.toolsOf(box)}}
	maps.Copy(drivers, (&external.Driver{Models: r.providers, Box: box}).Drivers())
	maps.Copy(drivers, r.options.Drivers)
	var spent []agent.Usage
	for _, entry := range r.Earlier() {
		if request, ok := entry.(*journal.Request); ok {
			spent = append(spent, request.Usage, *cmp.Or(request.Guess, &agent.Usage{}))
		}
	}
	return agent.NewPool(agent.Config{
		Drivers: drivers, Transcripts: transcripts, Events: &r.Events, Roster: roster, Secrets: r.providers.Secrets(),
		Limit:       cmp.Or(r.options.Limit, agent.NewLimit(cmp.Or(r.options.Concurrency, r.settings.Concurrency))),
		Cap:         cmp.Or(r.options.Cap, agent.NewCap(r.budget.MaxTokens, r.budget.MaxCost, spent...)),
		MaxRequests: r.maxRequests(),
		Record: func(request agent.Request) error {
			return r.record(&journal.Request{
				Path: request.Visit, Subagent: request.Subagent, Parent: request.Parent, Model: request.Model,
				Usage: request.Usage, Guess: request.Guess,
			})
		},
		RecordSteer: func(visit, subagent, text string) error {
			return r.record(&journal.Steer{Path: visit, Subagent: subagent, Text: text})
		},
	})
}

func (r *Run) store(text string) (string, error) { return r.writer.Store(r.redact(text)) }

// person keeps requests from starting once a question has paused the run.
type person struct{ run *Run }

func (p person) Ask(ctx context.Context, ask runner.Ask) (any, error) {
	output, err := p.run.options.Person.Ask(ctx, ask)
	if pause, ok := errors.AsType[*agent.Pause](err); ok {
		p.run.Pool.Pause(pause)
	}
	return output, err
}
