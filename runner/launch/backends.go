package launch

import (
	"context"
	"fmt"
	"slices"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/internal/external"
)

// onCLI reports whether an agent's turns go to an installed CLI.
func (r *Run) onCLI(a *catalog.Agent) bool {
	return a.Provider() != "" && r.options.Drivers[a.Backend] == nil
}

// missingBackends returns a fault at the first node of each CLI that cannot be used.
func (r *Run) missingBackends(ctx context.Context, f *flow.Flow) (found []faults.Fault) {
	if !slices.ContainsFunc(f.Agents(), r.onCLI) {
		return nil
	}
	tried := map[string]bool{}
	for row := range plan.New(f).All() {
		spec, _ := row.Node.Spec.(*flow.Agent)
		if spec == nil {
			continue
		}
		for _, a := range spec.Agents {
			if !r.onCLI(a) || tried[a.Backend] {
				continue
			}
			tried[a.Backend] = true
			if err := r.installed(ctx, a); err != nil {
				found = append(found, faults.Fault{Code: faults.BackendMissing, At: row.Path + ".agent", Location: row.Node.Decl, Message: err.Error()})
			}
		}
	}
	return found
}

// resolveCLIModel is [Run.resolveModel] for an agent on a CLI, which needs no model and no key of ours.
func (r *Run) resolveCLIModel(a *catalog.Agent, name string) (ModelUse, error) {
	driver, flag := external.Driver{Models: r.providers}, r.settings.Model
	use := ModelUse{Model: driver.Model(a, agent.Turn{Model: name}), CLI: true}
	switch {
	case r.settings.BaseURL != "" && a.Follows(flag):
		return use, fmt.Errorf("--model %s would hold for `backend: %s` too, which --base-url does not reach", flag, a.Backend)
	case r.budget.MaxCost > 0 && driver.Describe(a, name).Price == nil:
		return use, fmt.Errorf("the price of %s is not known, so --max-cost cannot be kept: give `%s` a `model` by its full id, "+
			"with a `cost` in models.json if it is new, or use --max-tokens", use.Model, a.Name)
	}
	return use, nil
}

func (r *Run) installed(ctx context.Context, a *catalog.Agent) error {
	if _, found := r.foundCLIs.Load(a.Backend); found || !r.onCLI(a) {
		return nil
	}
	if err := external.Installed(ctx, r.processes, a.Backend); err != nil {
		return fmt.Errorf("the agent `%s` has `backend: %s`, and %w", a.Name, a.Backend, err)
	}
	r.foundCLIs.Store(a.Backend, nil)
	return nil
}

// unusedModel refuses a model that every agent would pass over, since its user expects the work to go there.
func unusedModel(request Request, agents []*catalog.Agent) error {
	follows := func(a *catalog.Agent) bool { return a.Follows(request.Model) }
	if request.Model == "" || request.SharedModel || len(agents) == 0 || slices.ContainsFunc(agents, follows) {
		return nil
	}
	return &runner.BadValue{What: "model", Err: fmt.Errorf(
		"no agent would run on %s: `backend: %s` takes only %s/<id>", request.Model, agents[0].Backend, agents[0].Provider())}
}

// readsEverything reports whether a project's agent reads through Codex's shell, which reaches the whole disk.
func readsEverything(a *catalog.Agent) bool {
	return !isUsersOwn(a.Origin) && a.Backend == catalog.Codex && len(a.Tools) > 0
}
