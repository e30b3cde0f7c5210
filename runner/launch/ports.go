package launch

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/internal/external"
	"github.com/combo-flows/combo/runner/internal/git"
	"github.com/combo-flows/combo/runner/internal/model"
	"github.com/combo-flows/combo/runner/journal"
)

// connect gives the run its real ports.
func (r *Run) connect(ctx context.Context) error {
	scripts, err := r.Dir.Scripts()
	if err != nil {
		return err
	}
	r.Pool = r.newPool(r.Flow.Agents(), r.writer.Transcripts())
	r.ports = runner.Ports{Agents: r.Pool, Checks: recordedChecks{r, checks{r, scripts}}, Journal: r.writer, Store: r.store, Watch: r.see}
	if r.options.Person != nil {
		r.ports.Person = person{r}
	}
	if r.repo != nil {
		tree, err := r.tree(ctx)
		if err != nil {
			return err
		}
		port := gitPort{r, tree.Record}
		r.ports.Git, r.ports.OwnDiff = port, port.OwnDiff
	}
	if needsOf(r.Flow).copies == nil {
		return nil
	}
	r.copies = &git.Copies{Repo: r.repo, Run: r.Dir.ID}
	if content, ok := scripts[setupScript]; ok && !r.options.NoChecks {
		r.copies.Setup = r.setup(content, r.Dir.WorkDir())
	}
	r.ports.Copies, r.ports.Unchanged = copiesPort{r}, copiesPort{r}.Unchanged
	r.copies.Dir, err = git.CopiesDir()
	return err
}

func (r *Run) newPool(roster []*catalog.Agent, transcripts agent.Transcripts) *agent.Pool {
	box := r.newBox()
	box.Witness = r.witnessOf
	drivers := (&external.Driver{Models: r.providers, Box: box}).Drivers()
	maps.Copy(drivers, r.options.Drivers)
	for backend, driver := range drivers {
		drivers[backend] = r.witnessed(driver)
	}
	if drivers[agent.Native] == nil {
		drivers[agent.Native] = &model.Driver{Models: r.providers, Tools: r.toolsOf(box)}
	}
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
