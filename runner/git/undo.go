package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/combo-flows/combo/faults/durable"
	"github.com/combo-flows/combo/faults/styled"
)

// Undo takes the run's changes out of its tree by a three-way merge, whole or not at all, and
// returns the paths that it changed. First it saves what it takes back in the file at savePath, for `git apply`.
// A second undo changes nothing, unless the first was killed.
func (r *Record) Undo(ctx context.Context, savePath string) ([]string, error) {
	w := r.own()
	defer w.mu.Unlock()
	if w.undone {
		return nil, nil
	}
	if err := w.catchUp(ctx, r.repo.own, ""); err != nil {
		return nil, err
	}
	changes, err := w.planUndo(ctx)
	if err != nil || len(changes) == 0 && len(w.undo) == 0 {
		return nil, err
	}
	t := w.reader.tree
	if obstacle := t.obstacle(changes); obstacle != "" {
		return nil, errors.New("nothing was taken back: " + obstacle)
	}
	const label = "undo"
	defer t.clearDrafts(label)
	if err := t.put(ctx, label, changes, func() error { return w.beginUndo(ctx, changes, savePath) }); err != nil {
		return nil, err
	}
	return pathsOf(w.undo), w.write(note{Undone: true})
}

// planUndo returns the changes that would leave the tree without the run's steps.
func (w *watched) planUndo(ctx context.Context) ([]change, error) {
	if len(w.undo) > 0 {
		// What a killed undo had yet to do is the files that are still as it found them.
		return slices.DeleteFunc(slices.Clone(w.undo), func(c change) bool { return !w.files[c.Path].same(c.Before) }), nil
	}
	steps := byPath(w.steps, isRuns)
	if err := w.refuseCommitted(ctx, steps); err != nil {
		return nil, err
	}
	var changes []change
	var conflicts []string
	for _, name := range slices.Sorted(maps.Keys(steps)) {
		c := change{Path: name, Before: w.files[name]}
		var ok bool
		var err error
		c.After, ok, err = w.reader.mergeAll(ctx, c.Before, backwards(steps[name]))
		switch {
		case err != nil:
			return nil, err
		case ok && c.Before.sameBytes(c.After):
		case !ok:
			conflicts = append(conflicts, name)
		case c.ofSubmodule():
			return nil, fmt.Errorf("nothing was taken back: the run moved the submodule %s; put that back by hand first", name)
		case c.After.Stamp != "":
			return nil, fmt.Errorf("nothing was taken back: a command changed %s, an untracked file too large to have been kept", name)
		default:
			if c.After, err = w.withLineEndsOf(ctx, c.Before, c.After); err != nil {
				return nil, err
			}
			changes = append(changes, c)
		}
	}
	if len(conflicts) > 0 {
		return nil, fmt.Errorf("nothing was taken back: later edits conflict with the run's in %s", styled.FirstOf(conflicts, 20))
	}
	return changes, nil
}

// backwards returns the changes that take some back.
func backwards(changes []change) []change {
	reversed := make([]change, 0, len(changes))
	for _, c := range slices.Backward(changes) {
		reversed = append(reversed, c.reversed())
	}
	return reversed
}

// refuseCommitted refuses work that a branch holds, by the run's commit or by the person's.
func (w *watched) refuseCommitted(ctx context.Context, steps map[string][]change) error {
	t := w.reader.in("")
	for _, commit := range w.commits {
		if commit.SHA == "" {
			continue
		}
		// git refuses a commit that has been pruned, which no branch holds.
		branch, _ := t.git(ctx, "for-each-ref", "--count=1", "--format=%(refname:short)", "--contains", commit.SHA, heads)
		if branch != "" {
			return fmt.Errorf("nothing was taken back: the run's work is committed, as %.10s on %s; use `git revert`, or leave that branch",
				commit.SHA, branch)
		}
	}
	moved, err := t.changes(ctx, w.began, w.heads[""])
	if _, pruned := errors.AsType[*refusal](err); pruned {
		moved, err = t.changes(ctx, "", w.heads[""])
	}
	if err != nil {
		return err
	}
	var committed []string
	for _, c := range moved {
		holds, err := w.holdsAny(ctx, c.After, steps[c.Path])
		if err != nil {
			return err
		}
		if holds {
			committed = append(committed, c.Path)
		}
	}
	if len(committed) > 0 {
		return fmt.Errorf("nothing was taken back: the run's work in %s is committed; use `git revert`, or `git reset` first", styled.FirstOf(committed, 5))
	}
	return nil
}

// holdsAny reports whether a committed version has any of some changes in it: taking that one back would alter it.
func (w *watched) holdsAny(ctx context.Context, committed version, changes []change) (bool, error) {
	for _, c := range slices.Concat(chained(changes), changes) {
		without, ok, err := w.mergeOnto(ctx, committed, []change{c.reversed()})
		if err != nil || ok && !without.same(committed) {
			return err == nil, err
		}
	}
	return false, nil
}

// withLineEndsOf gives a version whose bytes on disk were never seen the line ends of the file that it will replace.
func (w *watched) withLineEndsOf(ctx context.Context, current, v version) (version, error) {
	if v.Raw != "" || current.Raw == "" || !v.isFile() {
		return v, nil
	}
	if current.Raw == current.ID {
		v.Raw = v.ID
		return v, nil
	}
	err := w.reader.eachBlob(ctx, []string{v.ID}, func(_ int, content io.Reader) error {
		text, err := io.ReadAll(content)
		if err == nil && !bytes.Contains(text, []byte("\r\n")) {
			v.Raw, err = w.reader.writeBlob(ctx, strings.ReplaceAll(string(text), "\n", "\r\n"))
		}
		return err
	})
	return v, err
}

// beginUndo saves what is about to be taken back, and notes that it is.
func (w *watched) beginUndo(ctx context.Context, changes []change, savePath string) error {
	if len(w.undo) > 0 {
		return nil
	}
	var patch bytes.Buffer
	if err := w.reader.writePatch(ctx, backwards(changes), &patch, "--patch", "--binary", "--no-renames"); err != nil {
		return err
	}
	if err := durable.Replace(savePath, patch.Bytes(), 0o600); err != nil {
		return err
	}
	return w.write(note{Undo: changes})
}
