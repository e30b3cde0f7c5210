package runner

import (
	"cmp"
	"context"
	"slices"

	"github.com/combo-flows/combo/runner/journal"
)

// unlanded returns the copies that the person must be told of. One that holds no work is
// not among them, and it is dropped unless a resume may go on in it.
func (l *life) unlanded(resumable bool) []journal.Copy {
	copies := l.past.unlanded()
	if l.ports.Unchanged == nil || l.isBroken() {
		return copies
	}
	ctx := context.WithoutCancel(l.ctx)
	return slices.DeleteFunc(copies, func(c journal.Copy) bool {
		unchanged := l.ports.Unchanged(ctx, c)
		if unchanged && !resumable {
			_ = l.ports.Copies.Drop(ctx, c) // A spare branch is all that a failure costs.
		}
		return unchanged
	})
}

// unlanded returns the copies whose work is on a git branch and not in the tree.
func (h *history) unlanded() []journal.Copy {
	copies := slices.Clone(h.abandoned)
	for _, state := range h.copies {
		if state.pending {
			copies = append(copies, state.copy)
		}
	}
	copies = slices.DeleteFunc(copies, func(c journal.Copy) bool { return c.Branch == "" })
	slices.SortFunc(copies, func(a, b journal.Copy) int {
		return cmp.Or(comparePaths(a.Path, b.Path), cmp.Compare(a.Branch, b.Branch))
	})
	return copies
}
