package runner

import (
	"context"

	"github.com/combo-flows/combo/runner/journal"
)

// RunRest runs the root nodes of a flow from the one at place first, at a cost that does not grow with the nodes before it.
// earlier holds the ends of those that the rest may read, and any other reads as absent.
//
// It is for a dry run's search, which tries many ways on from one place. It resumes no journal, and the
// entry that it returns counts only the nodes that it ran.
func (w *Walker) RunRest(ctx context.Context, options Options, first int, earlier []*journal.VisitEnd) (*journal.RunEnd, error) {
	l := newLife(ctx, w, options, readHistory(w.tree, nil))
	defer l.stop()
	root := l.rootScope()
	root.first, root.skipped = first, map[string]ended{}
	for _, end := range earlier {
		root.skipped[end.Node] = ended{end.Output, end.Error}
	}
	// A sequence would make room for the ends of all its nodes, and most of these runs reach only a few.
	var last outcome
	for _, site := range w.tree.Roots[first:] {
		last = root.step(site)
		if !last.goesOn() {
			break
		}
		root.ended = append(root.ended, last.ended)
	}
	root.memory.close(l)
	return l.ending(last), l.sync()
}
