package flow

import (
	"slices"

	"github.com/combo-flows/combo/check/catalog"
)

// Agents returns every agent that the flow names, itself or through calls, each once, in the order first met.
func (f *Flow) Agents() []*catalog.Agent {
	var agents []*catalog.Agent
	for _, reached := range f.Reachable() {
		for n := range reached.All() {
			for _, a := range n.Agents() {
				if !slices.Contains(agents, a) {
					agents = append(agents, a)
				}
			}
		}
	}
	return agents
}

// Agents returns the agents that the node itself may run. A run admits, trusts and snapshots no others.
func (n *Node) Agents() []*catalog.Agent {
	switch spec := n.Spec.(type) {
	case *Agent:
		return spec.Agents
	case *Choice, *Parallel, *Map, *Loop, *Check, *Run, *Commit, *Ask, *Call, *Require, *Value:
		// They name no agent.
	}
	return nil
}
