package launch

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/internal/process"
	"github.com/combo-flows/combo/runner/internal/provider"
)

// ModelUse is one model of a run, and the nodes that run on it.
type ModelUse struct {
	// Model is "provider/id", with ":thinking" when its name had that.
	Model string
	// Nodes are node paths. A flow that is called twice in the same way is listed once.
	Nodes []string
	// Unpriced is set when its cost will not be known unless the provider reports it.
	Unpriced bool
	// CLI is set when Model is "backend/id": a model that an installed CLI reaches by its own means.
	CLI bool
}

func (r *Run) loadProviders(p *project.Project) (err error) {
	r.providers, err = provider.Load(provider.Config{Dir: p.UserDir, BaseURL: r.settings.BaseURL, Shell: provider.Shell})
	if err != nil {
		return err
	}
	r.processes = &process.Runner{Secrets: r.providers.KeyVariables()}
	r.learnSecrets()
	return nil
}

// learnSecrets must follow the resolving of a model, since a key that comes from a command is known only then.
func (r *Run) learnSecrets() {
	secrets := r.providers.Secrets()
	r.redactor.Store(agent.Redactor(secrets))
	if r.Pool != nil {
		r.Pool.SetSecrets(secrets)
	}
}

func (r *Run) redact(text string) string { return r.redactor.Load().Replace(text) }

// resolveModels fills in [Run.Models], and returns a fault at the first node of each model that cannot be used.
func (r *Run) resolveModels(ctx context.Context, f *flow.Flow) (found []faults.Fault) {
	refused := map[string]bool{}
	for row := range plan.New(f).All() {
		spec, ok := row.Node.Spec.(*flow.Agent)
		if !ok {
			continue
		}
		for _, a := range spec.Agents {
			use, err := r.resolveModel(ctx, a, cmp.Or(a.ModelAmong(r.settings.Model, spec.Model, row.FlowModel), a.Model))
			if err == nil {
				r.useModel(use, row.Path)
			} else if message := r.redact(err.Error()); !refused[message] {
				refused[message] = true
				found = append(found, faults.Fault{Code: faults.UnknownModel, At: row.Path + ".model", Location: row.Node.Decl, Message: message})
			}
		}
	}
	r.learnSecrets()
	return found
}

func (r *Run) resolveModel(ctx context.Context, a *catalog.Agent, name string) (ModelUse, error) {
	if r.onCLI(a) {
		return r.resolveCLIModel(a, name)
	}
	name = cmp.Or(name, r.settings.DefaultModel)
	if driver, ok := r.options.Drivers[a.Backend]; ok {
		return ModelUse{Model: driver.Model(a, agent.Turn{Model: name})}, nil
	}
	model, err := r.providers.Resolve(ctx, name)
	if err != nil {
		return ModelUse{}, err
	}
	use := ModelUse{Model: model.Name, Unpriced: model.Price == nil}
	if model.Thinking != "" {
		use.Model += ":" + model.Thinking
	}
	if name == "" {
		r.settings.DefaultModel = use.Model
	}
	if use.Unpriced && r.budget.MaxCost > 0 {
		return use, fmt.Errorf("the price of %s is not known, so --max-cost cannot be kept: give it a `cost` in models.json, or use --max-tokens", model.Name)
	}
	return use, nil
}

func (r *Run) useModel(use ModelUse, node string) {
	i := slices.IndexFunc(r.Models, func(known ModelUse) bool { return known.Model == use.Model })
	if i < 0 {
		i, r.Models = len(r.Models), append(r.Models, use)
	}
	if nodes := r.Models[i].Nodes; len(nodes) == 0 || nodes[len(nodes)-1] != node {
		r.Models[i].Nodes = append(r.Models[i].Nodes, node)
	}
}
