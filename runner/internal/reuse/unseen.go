package reuse

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/internal/git"
	"github.com/combo-flows/combo/runner/internal/unshared"
	"github.com/combo-flows/combo/runner/journal"
)

// A tree's sum shows only the run's own changes to files that git can see. This file keeps the others from being passed over.

func sumOf(text string) git.Sum {
	digest := sha256.Sum256([]byte(text))
	return binary.BigEndian.Uint64(digest[:])
}

// noteRan takes in what a visit that was not reused has done since it began, beyond what the sum shows.
func (r *Run) noteRan(ctx context.Context, q request, began time.Time) error {
	r.mu.Lock()
	given := r.given[q.path]
	r.mu.Unlock()
	if r.Sketch != nil || given == nil {
		return nil
	}
	old := r.Earlier.latest(q.path)
	mark := old.unseen
	isChanged := old.Given == nil || old.Parts != given.Parts
	if isChanged && r.leftUnseen(ctx, q, given, began) {
		mark = sumOf(q.path + given.Parts.Then(""))
	}
	// What it made the first time is in the tree by now, so the record does not see it made again.
	var ignored []string
	if q.kind == flow.KindRun {
		ignored = slices.DeleteFunc(slices.Clone(old.origin.Ignored), func(name string) bool { return !r.holds(q, name) })
	}
	if err := r.markUnseen(q, mark, ignored); err != nil {
		return err
	}
	return r.noteScratch(q)
}

// holds reports whether a visit's tree has a path, which is from its top.
func (r *Run) holds(q request, name string) bool {
	return unshared.Exists(filepath.Join(r.topOf(q.dir), name))
}

// leftUnseen reports whether a visit may have changed files that no sum shows.
// An agent's ignored files do not count: they are by the way.
func (r *Run) leftUnseen(ctx context.Context, q request, given *journal.Given, began time.Time) bool {
	switch {
	case !q.writes:
		return false
	case q.kind == flow.KindAgent:
		return r.Trees == nil && r.Earlier != nil
	case r.Trees == nil:
		return false
	case r.Trees.Work(q.path, given.Moment).Unclaimed:
		return true
	}
	// Ignored folders are slow to search, and matter only while there is something left to reuse.
	return r.hasMoreToReuse() && r.Trees.IgnoredChanged(ctx, q.dir, began)
}

func (r *Run) hasMoreToReuse() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for e := r.Earlier; e != nil; e = e.Before {
		for _, v := range e.byPath {
			if v.end != nil && !v.taken && r.given[v.Path] == nil {
				return true
			}
		}
	}
	return false
}

// markUnseen adds a visit's mark to the sum of its tree, so that only what came after the same mark is reused after it.
func (r *Run) markUnseen(q request, mark git.Sum, ignored []string) error {
	if mark == 0 && len(ignored) == 0 {
		return nil
	}
	moment, _ := r.now(q.dir)
	return r.note(&journal.Unseen{Path: q.path, Copy: moment.Copy, Mark: mark, Ignored: ignored})
}

// recallUnseen lets the mark of a visit's last attempt stand in the place of any before it.
func (r *Run) recallUnseen(entry *journal.Unseen) {
	if before := r.unseen[entry.Path]; before != nil {
		r.starts[before.Copy] ^= before.Mark
	}
	r.unseen[entry.Path] = entry
	r.starts[entry.Copy] ^= entry.Mark
}

// editedSince returns a file that an earlier visit named, that no tree holds, and that was edited between its run and this one.
// Those are the files in .pi, those of the work itself, and the ones that git ignores.
func (r *Run) editedSince(q request, v *visit) string {
	named := q.named
	if q.kind == flow.KindAgent {
		named = v.namedByCalls()
	}
	root := r.Dir.Tree()
	for _, word := range named {
		name := path.Clean(strings.TrimPrefix(filepath.ToSlash(word), filepath.ToSlash(root)+"/"))
		isRule := strings.HasPrefix(name, ".pi/") && !strings.HasPrefix(name, ".pi/runs/") || v.of.Dir.IsWrittenIn(name)
		if !isRule && !v.of.Record.Ignores(path.Join(filepath.ToSlash(r.Prefix), name)) {
			continue
		}
		info, err := os.Stat(filepath.Join(root, name))
		if err == nil && info.Mode().IsRegular() && info.ModTime().After(v.of.endedAt) && info.ModTime().Before(r.Dir.CreatedAt) {
			return name
		}
	}
	return ""
}

// namedByCalls returns the paths that a turn gave its tools, and the words of its commands.
func (v *visit) namedByCalls() (named []string) {
	within := ""
	for _, entry := range v.of.transcript(v.end.Subagent) {
		within = cmp.Or(entry.Visit, within)
		if within != v.Path || entry.Message == nil {
			continue
		}
		for _, call := range entry.Message.Calls {
			var arguments struct{ Path, Command string }
			_ = json.Unmarshal([]byte(call.Arguments), &arguments) // A call that was refused read nothing.
			named = slices.Concat(named, []string{arguments.Path}, wordsOf(arguments.Command))
		}
	}
	return named
}

func wordsOf(command string) []string {
	return strings.FieldsFunc(command, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`;&|()<>="'`, r) })
}
