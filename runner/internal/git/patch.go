package git

import (
	"context"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/combo-flows/combo/runner/journal"
)

// Changed returns, in order, the paths that the run has changed in its own tree.
func (r *Record) Changed() []string {
	w := r.lockOwn()
	defer w.mu.Unlock()
	var paths []string
	for name, changes := range byPath(w.steps, isByRun) {
		if slices.ContainsFunc(chained(changes), func(c change) bool { return !c.Before.same(c.After) }) {
			paths = append(paths, name)
		}
	}
	slices.Sort(paths)
	return paths
}

// WroteAt returns when the run last changed its own tree. It is zero if it never has, or if that was taken back.
func (r *Record) WroteAt() time.Time {
	w := r.lockOwn()
	defer w.mu.Unlock()
	if w.undone {
		return time.Time{}
	}
	return w.wroteAt
}

// Patch writes the run's changes, or those of one visit and all under it, for `git apply`.
func (r *Record) Patch(ctx context.Context, visit string, out io.Writer) error {
	return r.writeSteps(ctx, r.shownSteps(visit), out, "--patch", "--binary", "--no-renames")
}

// Stat is [Record.Patch] as a line for each file, with the lines that it gained and lost.
func (r *Record) Stat(ctx context.Context, visit string, out io.Writer) error {
	return r.writeSteps(ctx, r.shownSteps(visit), out, "--stat=120", "--no-renames")
}

// shownSteps returns the run's steps that a diff may show, under a visit if one is given.
func (r *Record) shownSteps(visit string) []step {
	steps := r.watched("").shown(visit)
	if len(steps) > 0 || visit == "" {
		return steps
	}
	// The visit was in a copy, or is a block of which nothing has landed.
	r.mu.Lock()
	copies := slices.Clone(r.order)
	r.mu.Unlock()
	// A copy that was lost has its visits again in a later one.
	byVisit := map[string][]step{}
	var visits []string
	for _, key := range copies {
		ofCopy := map[string][]step{}
		for _, s := range r.watched(key).shown(visit) {
			if byVisit[s.Visit] == nil && ofCopy[s.Visit] == nil {
				visits = append(visits, s.Visit)
			}
			ofCopy[s.Visit] = append(ofCopy[s.Visit], s)
		}
		maps.Copy(byVisit, ofCopy)
	}
	for _, made := range visits {
		// A landing holds the steps of the visits under it.
		if !slices.ContainsFunc(visits, func(other string) bool { return other != made && journal.Under(made, other) }) {
			steps = append(steps, byVisit[made]...)
		}
	}
	return steps
}

// shown is [Record.shownSteps] for one tree.
func (w *watched) shown(visit string) []step {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.steps), func(s step) bool {
		return !isByRun(s) || w.foreign(s.Path) || visit != "" && !journal.Under(s.Visit, visit)
	})
}

// firstVersions returns each path that a command, a tool or a check has changed in a tree, as it was before. r may be nil.
func (r *Record) firstVersions(t tree) map[string]version {
	if r == nil {
		return nil
	}
	w := r.lockTree(t)
	defer w.mu.Unlock()
	first := map[string]version{}
	for _, s := range slices.Backward(w.steps) {
		if s.By != byLaunch {
			first[s.Path] = s.Before
		}
	}
	return first
}

// writeSteps writes the patch of some steps, without what others changed between them.
func (r *Record) writeSteps(ctx context.Context, steps []step, out io.Writer, flags ...string) error {
	if len(steps) == 0 {
		return nil
	}
	// rounds[n] holds the nth part of each file that has so many. Nearly every file has one.
	var rounds [][]change
	return r.repo.own.withObjects(func(scratch tree) error {
		if err := scratch.borrowing(r.objects()); err != nil {
			return err
		}
		for _, changes := range byPath(steps, isByRun) {
			parts, err := scratch.combine(ctx, changes)
			if err != nil {
				return err
			}
			for n, part := range parts {
				if n == len(rounds) {
					rounds = append(rounds, nil)
				}
				rounds[n] = append(rounds[n], part)
			}
		}
		for _, round := range rounds {
			if err := scratch.writePatch(ctx, round, out, flags...); err != nil {
				return err
			}
		}
		return nil
	})
}

// combine makes one change of those of a path, by replaying each on the result of the one before.
// One that rests on someone else's lines cannot be replayed so, and starts another.
func (t tree) combine(ctx context.Context, changes []change) ([]change, error) {
	changes = chained(changes)
	parts := changes[:1:1]
	for _, c := range changes[1:] {
		last := &parts[len(parts)-1]
		merged, ok, err := t.merge(ctx, last.After, c)
		switch {
		case err != nil:
			return nil, err
		case ok:
			last.After = merged
		default:
			parts = append(parts, c)
		}
	}
	return parts, nil
}

// writePatch writes changes in git's format. The tree's objects are temporary, and with those
// of the repository and its record they hold every blob.
func (t tree) writePatch(ctx context.Context, changes []change, out io.Writer, flags ...string) error {
	// One tree cannot hold both a submodule and the files in it, and the files say more.
	holders := map[string]bool{}
	for _, c := range changes {
		for folder := range folders(c.Path) {
			holders[folder] = true
		}
	}
	var forward, backward []change
	for _, c := range changes {
		unreadable := c.After.Stamp != ""
		if !c.Before.same(c.After) && !unreadable && (!c.ofSubmodule() || !holders[c.Path]) {
			forward = append(forward, c)
			backward = append(backward, c.reversed())
		}
	}
	if len(forward) == 0 {
		return nil
	}
	// The two trees hold only these paths. They are written while no other objects are in reach, since git touches one that it finds.
	return t.withObjects(func(trees tree) error {
		before, err := trees.treeOf(ctx, backward)
		if err != nil {
			return err
		}
		after, err := trees.treeOf(ctx, forward)
		if err != nil {
			return err
		}
		borrowed := []string{t.objects, filepath.Join(t.repo.common, "objects")}
		if t.repo.record != nil {
			borrowed = append(borrowed, t.repo.record.objects())
		}
		if err := trees.borrowing(borrowed...); err != nil {
			return err
		}
		args := slices.Concat([]string{"diff-tree", "-r", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none"}, flags)
		args = append(args, before, after, "--")
		return trees.run(ctx, trees.command("", out, args), args)
	})
}

// treeOf returns a tree that holds only what some changes leave.
func (t tree) treeOf(ctx context.Context, changes []change) (id string, err error) {
	err = t.withIndex(func(scratch tree) error {
		if err := scratch.setInIndex(ctx, changes); err != nil {
			return err
		}
		id, err = scratch.git(ctx, "write-tree", "--missing-ok")
		return err
	})
	return id, err
}
