package progress

import (
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/sites"
)

// Turns returns the turns of a job, in the order in which they first started.
func (r *Run) Turns() []*Visit { return r.root.Children }

// turnSite makes up a site for one turn of a [flow.Job], whose path starts with the name of
// its subagent, as in "scout#1.2". Its agent stands for its node, so that usage adds up by agent.
func (r *Run) turnSite(path string) *sites.Site {
	node := &flow.Node{ID: path, Path: agent.NameStem(path), Spec: &flow.Agent{}}
	return &sites.Site{Node: node, Path: node.Path, Flow: r.Flow}
}
