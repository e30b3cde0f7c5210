package agent

import (
	"cmp"

	"github.com/combo-flows/combo/check/catalog"
)

// Models are the names that could decide a turn's model, the strongest first. Any may be empty.
// The agent's own model ranks between Flow and Parent.
type Models struct {
	// Run is the flag's, Node the node's, and Flow that of the node's flow, else of its nearest caller that has one.
	// Each holds only for an agent whose backend can run it.
	Run, Node, Flow string
	// Parent is what a delegate's parent runs on.
	Parent string
	// Default is the user's. It never holds for a CLI, which has a default of its own.
	Default string
}

// Chosen returns the model that overrides the agent's own, if there is one. It is what goes in [Turn.Model].
func (m Models) Chosen(a *catalog.Agent) string { return a.ModelAmong(m.Run, m.Node, m.Flow) }

// For returns the model that the agent runs on. It is empty when that is left to the backend.
func (m Models) For(a *catalog.Agent) string {
	name := cmp.Or(m.Chosen(a), a.Model)
	onCLI := a.Provider() != ""
	if onCLI {
		return name
	}
	return cmp.Or(name, m.Parent, m.Default)
}

// ModelFor returns the model that a driver runs the turn on, given the user's default.
func (t Turn) ModelFor(a *catalog.Agent, usersDefault string) string {
	return Models{Node: t.Model, Default: usersDefault}.For(a)
}

// delegateModel returns the model of a delegate of this turn. The default is left to the driver.
func (w *Work) delegateModel(delegate *catalog.Agent) string {
	// A choice reaches a delegate as a flow's does, since it was not made for that agent by name.
	models := Models{Flow: w.chosenModel}
	if delegate.Backend == w.Agent.Backend {
		models.Parent = w.ModelFor(w.Agent, "")
	}
	return models.For(delegate)
}
