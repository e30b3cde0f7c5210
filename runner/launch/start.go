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
	r, f, err := admitted(ctx, p, request, !request.Copy)
	if err != nil {
		return nil, err
	}
	if err := r.prepare(ctx, p, f, request); err != nil {
		return nil, errors.Join(err, r.discard())
	}
	return r, nil
}

func (r *Run) prepare(ctx context.Context, p *project.Project, f *flow.Flow, request Request) error {
	if err := r.create(ctx, p, f, request); err != nil {
		return err
	}
	r.claim.Sign(describe(r.Dir))
	// The first life runs the snapshot too, so that every life sees the same files at the same paths.
	if err := r.restore(); err != nil {
		return err
	}
	return r.connect(ctx)
}

// discard removes all that a run which never began has made.
func (r *Run) discard() error {
	defer r.claim.Release()
	r.Dir = nil
	err := r.putAwayOwnCopy(context.Background())
	if r.writer != nil {
		err = errors.Join(err, r.writer.Remove())
	}
	return err
}

// admitted returns a first life that may start, and its flow. With claim, a flow that writes has the tree to itself.
func admitted(ctx context.Context, p *project.Project, request Request, claim bool) (*Run, *flow.Flow, error) {
	checked, err := p.Flow(request.Flow)
	if err != nil {
		return nil, nil, err
	}
	if checked.Flow == nil {
		return nil, nil, Faults(checked.Faults)
	}
	r, err := newRun(p, request)
	if err != nil {
		return nil, nil, err
	}
	if err := r.admit(ctx, p, checked, request, claim); err != nil {
		r.claim.Release()
		return nil, nil, err
	}
	return r, checked.Flow, nil
}

// newRun returns a first life with its settings and its providers.
func newRun(p *project.Project, request Request) (*Run, error) {
	r := &Run{options: request.Options, budget: WithCaps(journal.Budget{}, request.Budget)}
	r.settings = rundir.Settings{
		Model: request.Model, BaseURL: request.BaseURL, TimeoutMs: request.Timeout.Milliseconds(), Concurrency: request.Concurrency,
		Budget: r.budget, Attended: request.Person != nil, Require: request.Require, MaxRequests: request.MaxRequests,
		IncludeChanges: request.IncludeChanges,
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
func (r *Run) admit(ctx context.Context, p *project.Project, checked *check.Result, request Request, claim bool) error {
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
	root := cmp.Or(request.Tree, p.Root)
	found := append(r.holdAgainst(ctx, f, needed, root), p.MissingScripts(checked)...)
	// A copy has a git directory of its own, with no rebase in it.
	found = append(found, r.doomed(ctx, needed, doom{opensBranch: true, inCopy: !claim, setup: hasSetup(p)})...)
	if r.options.Person == nil {
		found = append(found, needed.unattended()...)
	}
	// This comes before the test of a dirty tree, since the run that is writing is what has made it dirty.
	if claim && len(found) == 0 {
		if err := r.claimFor(ctx, needed, root); err != nil {
			return err
		}
	}
	// In a copy of its own, the run's commits leave the person's work out, and nothing of theirs can be disturbed.
	if r.repo != nil && !request.IncludeChanges && !request.Copy {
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
	scripts, err := readScripts(p, f, request.Tree != "" || request.Copy)
	if err != nil {
		return err
	}
	manifest := rundir.Manifest{Flow: f.Name, Root: cmp.Or(request.Tree, p.Root), Head: r.head(ctx), Settings: r.settings}
	if request.Copy {
		if err := r.openOwnCopy(ctx, manifest.Root, scripts); err != nil {
			return err
		}
		manifest.Copy = &r.ownCopy.OwnCopy
	}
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
