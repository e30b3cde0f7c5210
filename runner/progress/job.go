package progress

import (
	"strings"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/sites"
)

// jobTurn makes the visit of one turn of a [flow.Job], such as "scout#1.2". Its agent stands for its node.
func (r *Run) jobTurn(path string) *Visit {
	node := &flow.Node{ID: path, Path: path, Spec: &flow.Agent{}}
	if end := strings.IndexAny(path, "#@"); end > 0 {
		node.Path = path[:end]
	}
	v := &Visit{Path: path, Node: node, Site: &sites.Site{Node: node, Path: node.Path, Flow: r.Flow}, Parent: r.root}
	r.root.Children, r.visits[path] = append(r.root.Children, v), v
	return v
}

// Turns returns the turns of a job, in the order in which they started.
func (r *Run) Turns() []*Visit { return r.root.Children }
