package launch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/combo-flows/combo/check"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/rundir"
)

// Start checks a flow, holds it against the project, and makes its run
// directory. Nothing is written unless it may run.
func Start(ctx context.Context, p *project.Project, request Request) (*Run, error) {
	r, f, err := admitted(ctx, p, request)
	if err != nil {
		return nil, err
	}
	if err := r.create(ctx, p, f, request); err != nil {
		return nil, err
	}
	// The first life runs the snapshot too, so that every life sees the same files at the same paths.
	if err := r.restore(); err != nil {
		return nil, errors.Join(err, r.writer.Remove())
	}
	if err := r.connect(); err != nil {
		return nil, errors.Join(err, r.writer.Remove())
	}
	return r, nil
}

// admitted returns a first life that may start, and its flow.
func admitted(ctx context.Context, p *project.Project, request Request) (*Run, *flow.Flow, error) {
	checked, err := p.Flow(request.Flow)
	if err != nil {
		return nil, nil, err
	} else if checked.Flow == nil {
		return nil, nil, Faults(checked.Faults)
	}
	r, err := newRun(p, request)
	if err != nil {
		return nil, nil, err
	}
	return r, checked.Flow, r.admit(ctx, p, checked, request)
}

// newRun returns a first life with its settings and its providers.
func newRun(p *project.Project, request Request) (*Run, error) {
	r := &Run{options: request.Options, budget: WithCaps(journal.Budget{}, request.Budget)}
	r.settings = rundir.Settings{
		Model: request.Model, BaseURL: request.BaseURL, TimeoutMs: request.Timeout.Milliseconds(), Concurrency: request.Concurrency,
		Budget: r.budget, Attended: request.Person != nil, Require: request.Require, MaxRequests: request.MaxRequests,
	}
	if err := r.loadProviders(p); err != nil {
		return nil, err
	}
	if address, err := url.Parse(request.BaseURL); err == nil && address.User != nil || r.redact(request.BaseURL) != request.BaseURL {
		return nil, &runner.BadValue{What: "base URL", Err: errors.New("it holds a key, which a run never stores; set COMBO_API_KEY instead")}
	}
	return r, nil
}

// admit returns why a flow may not start, if anything.
func (r *Run) admit(ctx context.Context, p *project.Project, checked *check.Result, request Request) error {
	f := checked.Flow
	if _, err := f.Input.Accept(request.Input); err != nil {
		return &runner.BadValue{What: "input", Err: fmt.Errorf("%s takes %s: %w", f.Name, f.Input, err)}
	}
	if !request.TrustProject {
		if err := trusted(p, checked, project.IsPath(request.Flow)); err != nil {
			return err
		}
	}
	if err := unusedModel(request, f.Agents()); err != nil {
		return err
	}
	needed := needsOf(f)
	found := append(r.holdAgainst(ctx, f, needed, cmp.Or(request.Tree, p.Root)), p.MissingScripts(checked)...)
	if r.options.Person == nil {
		found = append(found, needed.unattended()...)
	}
	if r.repo != nil && !request.IncludeChanges {
		dirty, err := needed.dirtyTree(ctx, r.repo)
		if err != nil {
			return err
		}
		found = append(found, dirty...)
	}
	if len(found) > 0 {
		return found
	}
	return r.pinBase(ctx, request.Base)
}

// pinBase settles what `diff` is taken against, so that a ref that moves later changes nothing.
func (r *Run) pinBase(ctx context.Context, ref string) (err error) {
	if ref == "" || r.repo == nil {
		return nil
	}
	if r.settings.Base, err = r.repo.MergeBase(ctx, ref); err != nil {
		return &runner.BadValue{What: "base", Err: err}
	}
	return nil
}

func (r *Run) create(ctx context.Context, p *project.Project, f *flow.Flow, request Request) error {
	scripts, err := readScripts(p, f, request.Tree != "")
	if err != nil {
		return err
	}
	manifest := rundir.Manifest{Flow: f.Name, Root: cmp.Or(request.Tree, p.Root), Head: r.head(ctx), Settings: r.settings}
	// This is also the form that a later life reads back.
	if err := json.Unmarshal([]byte(r.redact(string(types.Marshal(request.Input, f.Input, "")))), &manifest.Input); err != nil {
		return &runner.BadValue{What: "input", Err: err}
	}
	r.writer, err = rundir.Create(p.Abs(request.RunDir), manifest, &rundir.Snapshot{Flow: f, Scripts: scripts, Redactor: r.redactor.Load()})
	if err == nil {
		r.Dir, r.processes.Records = r.writer.Dir, r.writer.ProcessesDir()
	}
	return err
}

// head returns the commit that HEAD is at. It is empty when the flow needs no git, or there is none yet.
func (r *Run) head(ctx context.Context) string {
	if r.repo == nil {
		return ""
	}
	sha, _ := r.repo.MergeBase(ctx, "HEAD")
	return strings.TrimSpace(sha)
}

// WithCaps returns a budget with each cap that is given in place of its own.
func WithCaps(budget, given journal.Budget) journal.Budget {
	if given.MaxTokens != 0 {
		budget.MaxTokens = max(given.MaxTokens, 0)
	}
	if given.MaxCost != 0 {
		budget.MaxCost = max(given.MaxCost, 0)
	}
	return budget
}
