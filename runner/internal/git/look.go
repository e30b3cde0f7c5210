package git

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"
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
	l.unread, l.rewritten, l.unwatched = map[string]bool{}, map[string]bool{}, map[string]bool{}
	l.note = note{Heads: map[string]string{}, Sighted: map[string]sighting{}, Files: map[string]version{}, Doing: doing}
	if err := l.followHeads(ctx); err != nil {
		return nil, err
	}
	l.sift()
	if w.opening {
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
	if c.After.exists() && l.foreign(name) && l.authorOf(name) == "" {
		l.note.Sighted[name] = committedSince
	}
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
		l.after[name], l.unread[name] = c.After, true
	}
}

// takeUnwatched takes in the files that are marked assume-unchanged or skip-worktree. No status shows a change to one.
func (l *look) takeUnwatched(ctx context.Context) {
	for _, name := range l.reader.in("").unwatched(ctx) {
		if _, known := l.before[name]; !known {
			l.before[name], l.unwatched[name] = version{}, true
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
		s.Direct = l.rewritten[name]
		if expected, ok := l.cause.Expected[name]; ok {
			done, err := l.stepOf(ctx, s.change, expected)
			if err != nil {
				return err
			}
			if done != nil {
				l.note.Steps = append(l.note.Steps, step{change: *done, By: byRun, Visit: s.Visit, Direct: true})
				l.note.Files[name] = s.After
				continue
			}
		}
		_, known := l.files[name]
		switch {
		case known && s.Before.sameBytes(s.After):
		case s.By == "" || l.unwatched[name] || s.Before.sameBytes(s.After):
			l.note.Files[name] = s.After
		default:
			l.note.Steps = append(l.note.Steps, s)
			// With these, a diff and an undo outlive a history that was rewritten and pruned.
			if !known {
				committed = append(committed, listing{path: name, head: s.Before})
			}
			if l.unread[name] {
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
	case l.cause.killed && !l.precedesKill(name):
		return ""
	case l.cause.By == byNobody && l.touched[name]:
		return byRun
	}
	return l.cause.By
}

// precedesKill reports whether a path was changed while a killed life's command or check was still watched.
func (l *look) precedesKill(name string) bool {
	if changed := changedAt(l.reader.path(name)); !changed.IsZero() {
		return changed.Before(l.cause.until)
	}
	// Of a file that is gone, only the folder around it can tell.
	gone, around := name, l.reader.top
	for folder := range folders(name) {
		if l.reader.lstat(folder) != nil {
			around = l.reader.path(folder)
			break
		}
		gone = folder
	}
	// Any later save in that folder hides the time, and then the command's own words are all there is to go by.
	return changedAt(around).Before(l.cause.until) || names(l.cause.Command, name) || names(l.cause.Command, gone)
}

// names reports whether a shell command has a word, or a pattern, that ends in the last part of a path.
func names(command, name string) bool {
	words := strings.FieldsFunc(command, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`;&|()<>"'`, r) })
	return slices.ContainsFunc(words, func(word string) bool {
		matches, _ := path.Match(path.Base(word), path.Base(name))
		return matches && path.Base(word) != "*"
	})
}

// finish writes the note, unless it says nothing new.
func (l *look) finish() error {
	n := l.note
	sameActivity := n.Doing == nil || n.Doing.Visit == l.doing.Visit && n.Doing.By == l.doing.By && n.Doing.Command == l.doing.Command &&
		len(l.doing.Expected) == 0
	if sameActivity && len(n.Moved)+len(n.Heads)+len(n.Sighted)+len(n.Files)+len(n.Steps) == 0 {
		return nil
	}
	return l.write(n)
}
