package git

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/combo-flows/combo/runner/tools/unshared"
)

const (
	// largestUntracked bounds an untracked file whose content is kept although the run has not touched it.
	largestUntracked = 10 << 20
	// mostUntracked and mostUntrackedBytes bound all such files that one look adds.
	mostUntracked      = 5000
	mostUntrackedBytes = 256 << 20
)

// cause is what has been at work in a tree since the last look. The zero value is only the person.
type cause struct {
	activity
	// first is set for a tree's first look, at which nothing is known to be new.
	first bool
	// killed is set when an earlier life did not see the activity end. It lasted until its last pulse.
	killed bool
	until  time.Time
}

// look compares the tree with how it was last seen, and notes what differs.
// doing, unless nil, is what is at work from now on.
func (w *watched) look(ctx context.Context, since cause, doing *activity) (*survey, error) {
	if w.broken != nil {
		return nil, w.broken
	}
	s, err := w.reader.in("").survey(ctx, slices.Sorted(maps.Keys(w.heads)))
	if err != nil {
		return nil, err
	}
	l := &look{watched: w, survey: s, cause: since, before: maps.Clone(w.files), after: map[string]version{}}
	l.note = note{Heads: map[string]string{}, Sighted: map[string]sighting{}, Files: map[string]version{}, Doing: doing}
	if err := l.followHeads(ctx); err != nil {
		return nil, err
	}
	l.sift()
	if err := l.read(ctx); err != nil {
		return nil, err
	}
	if err := l.attribute(ctx); err != nil {
		return nil, err
	}
	return s, l.finish()
}

// look is one comparison in the making.
type look struct {
	*watched
	*survey
	cause cause
	note  note
	// before and after hold the two versions of every path that may have changed.
	before, after map[string]version
}

// followHeads takes in the files that a commit, a checkout or a clone has changed, which no status lists.
func (l *look) followHeads(ctx context.Context) error {
	for top, repo := range l.repos {
		from, known := l.heads[top]
		if known && from == repo.head {
			continue
		}
		l.note.Heads[top] = repo.head
		if !known {
			from = l.startOf(top, repo)
		}
		moved, err := repo.changes(ctx, from, repo.head)
		if _, refused := errors.AsType[*refusal](err); refused {
			continue // The old commit was pruned. Each of the run's files is read from the disk in any case.
		}
		if err != nil {
			return err
		}
		for _, c := range moved {
			l.takeMoved(within(top, c.Path), c)
		}
	}
	return nil
}

// startOf returns the commit that a repository was at before it was first seen. It is empty for one that the run made.
func (l *look) startOf(top string, repo surveyed) string {
	switch {
	case repo.link.Mode == gitlinkMode:
		return repo.link.ID
	case !l.cause.first && !repo.submodule && l.authorOf(top+"/.git") == byRun:
		return ""
	}
	return repo.head
}

func (l *look) takeMoved(name string, c change) {
	if _, known := l.before[name]; known {
		return
	}
	_, isListed := l.listed[name]
	// The person's checkout needs no note, and a secret that an agent has committed is still a secret.
	if l.authorOf(name) == "" || !c.Before.exists() && l.foreign(name) {
		return
	}
	l.before[name] = c.Before
	if !isListed {
		l.after[name] = c.After
	}
}

// sift notes the private files that are new, and takes in all the other paths that the status lists.
func (l *look) sift() {
	for _, name := range l.ignored {
		switch {
		case l.sighted[name] != "" || l.made[name]:
		case !l.cause.first && l.authorOf(name) == byRun:
			l.note.Sighted[name] = runsIgnored
		default:
			l.note.Sighted[name] = othersIgnored
		}
	}
	for name, entry := range l.listed {
		if _, known := l.before[name]; known {
			continue
		}
		if !l.private(entry) || l.isRunsOwnSecret(name) {
			l.before[name] = entry.head
		} else if !l.foreign(name) {
			l.note.Sighted[name] = othersSecret
		}
	}
}

// isRunsOwnSecret reports whether a file with a secret's name has just been made by a command, as a test's key is.
func (l *look) isRunsOwnSecret(name string) bool {
	return !l.cause.first && !l.foreign(name) && !unshared.Env(path.Base(name)) && l.authorOf(name) == byRun
}

// read finds what the disk holds. Large files that are not the run's get only a stamp.
func (l *look) read(ctx context.Context) error {
	toRead := map[string]version{}
	files, bytes := 0, int64(0)
	for _, name := range slices.Sorted(maps.Keys(l.before)) {
		if _, known := l.after[name]; known {
			continue
		}
		was := l.before[name]
		info := l.reader.lstat(name)
		if info == nil || !info.Mode().IsRegular() {
			toRead[name] = was
			continue
		}
		stamped := l.reader.stamped(info, was)
		optional := l.isOptional(name)
		if optional && !was.exists() && info.Size() <= largestUntracked {
			files, bytes = files+1, bytes+info.Size()
		}
		overBudget := !was.exists() && (files > mostUntracked || bytes > mostUntrackedBytes)
		if stamped == was || optional && (info.Size() > largestUntracked || overBudget) {
			l.after[name] = stamped
		} else {
			toRead[name] = was
		}
	}
	now, err := l.reader.read(ctx, toRead, l.survey)
	maps.Copy(l.after, now)
	return err
}

// isOptional reports whether the record may go without a file's content: git does not track it, and it is not the run's.
func (l *look) isOptional(name string) bool {
	entry, isListed := l.listed[name]
	untracked := entry.untracked || !isListed && l.before[name].Stamp != ""
	return untracked && !l.touched[name] && l.authorOf(name) != byRun
}

// attribute makes a step of each change that has an author, and keeps both of its versions.
func (l *look) attribute(ctx context.Context) error {
	var committed []listing
	for _, name := range slices.Sorted(maps.Keys(l.before)) {
		s := step{change: change{Path: name, Before: l.before[name], After: l.after[name]}, By: l.authorOf(name), Visit: l.cause.Visit}
		if expected, ok := l.cause.Expected[name]; ok && (expected == s.After.ID || expected == s.After.Raw && expected != "") {
			s.By, s.Direct = byRun, true
		}
		_, known := l.files[name]
		switch {
		case known && s.Before.sameBytes(s.After):
		case s.By == "" || s.Before.sameBytes(s.After):
			l.note.Files[name] = s.After
		default:
			l.note.Steps = append(l.note.Steps, s)
			// With these, a diff and an undo outlive a history that was rewritten and pruned.
			if !known {
				committed = append(committed, listing{path: name, head: s.Before})
			}
			if _, read := l.reader.seen[name]; !read {
				committed = append(committed, listing{path: name, head: s.After})
			}
		}
	}
	return l.fetch(ctx, committed, l.reader.tree)
}

// authorOf returns who made a change at a path, if there is one. It is empty for the person.
func (l *look) authorOf(name string) author {
	switch {
	case l.cause.By == "":
		return ""
	case l.cause.killed && !l.reader.lastChange(name).Before(l.cause.until):
		return ""
	case l.cause.By == byNobody && l.touched[name]:
		return byRun
	}
	return l.cause.By
}

// lastChange returns when a path was last changed. Of one that is gone, only the folder around it can tell.
func (t tree) lastChange(name string) time.Time {
	for _, at := range slices.AppendSeq([]string{name}, folders(name)) {
		if changed := changedAt(t.path(at)); !changed.IsZero() {
			return changed
		}
	}
	return changedAt(t.top)
}

// finish writes the note, unless it says nothing new.
func (l *look) finish() error {
	n := l.note
	sameActivity := n.Doing == nil || n.Doing.Visit == l.doing.Visit && n.Doing.By == l.doing.By && len(l.doing.Expected) == 0
	if sameActivity && len(n.Heads)+len(n.Sighted)+len(n.Files)+len(n.Steps) == 0 {
		return nil
	}
	return l.write(n)
}
