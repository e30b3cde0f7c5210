package git

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"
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
	s, err := w.reader.inRepo().survey(ctx, slices.Sorted(maps.Keys(w.heads)))
	if err != nil {
		return nil, err
	}
	l := &look{
		watched: w, survey: s, cause: since,
		note:   note{Heads: map[string]string{}, Sighted: map[string]sighting{}, Files: map[string]version{}, Doing: doing},
		before: maps.Clone(w.files), after: map[string]version{},
		unread: map[string]bool{}, rewritten: map[string]bool{}, unwatched: map[string]bool{},
	}
	// First gather in l.before each path that may have changed. Then read those, and say who changed each.
	if err := l.followHeads(ctx); err != nil {
		return nil, err
	}
	l.sift()
	if w.catchingUp {
		l.takeUnwatched(ctx)
	}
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
	// unread holds the paths whose later version is known from HEAD, and not from the disk.
	unread map[string]bool
	// rewritten holds the new paths of files that a file tool wrote.
	rewritten map[string]bool
	// unwatched holds the paths that [look.takeUnwatched] added, of which nothing earlier is known.
	unwatched map[string]bool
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
	// What the person has committed is private no more.
	if c.After.exists() && l.foreign(name) && l.authorOf(name) == byPerson {
		l.note.Sighted[name] = committedSince
	}
	if _, known := l.before[name]; known {
		return
	}
	_, isListed := l.listed[name]
	// The person's checkout needs no note, and a secret that an agent has committed is still a secret.
	if l.authorOf(name) == byPerson || !c.Before.exists() && l.foreign(name) {
		return
	}
	l.before[name] = c.Before
	if !isListed {
		l.after[name], l.unread[name] = c.After, true
	}
}

// takeUnwatched takes in the files that are marked assume-unchanged or skip-worktree. No status shows a change to one.
func (l *look) takeUnwatched(ctx context.Context) {
	for _, name := range l.reader.inRepo().unwatched(ctx) {
		if _, known := l.before[name]; !known {
			l.before[name] = version{}
			l.unwatched[name] = true
		}
	}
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
			files++
			bytes += info.Size()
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

// finish writes the note, unless it says nothing new.
func (l *look) finish() error {
	n := l.note
	sameActivity := n.Doing == nil || n.Doing.sameAs(l.doing)
	foundNothing := len(n.Moved)+len(n.Heads)+len(n.Sighted)+len(n.Files)+len(n.Steps) == 0
	if sameActivity && foundNothing {
		return nil
	}
	return l.writeNote(n)
}
