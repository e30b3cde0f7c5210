package git

import (
	"path"

	"github.com/combo-flows/combo/runner/internal/unshared"
)

// sift notes the private files that are new, and takes in all the other paths that the status lists.
func (l *look) sift() {
	sources := l.privateSources()
	for _, name := range l.ignored {
		if l.sighted[name] == "" && !l.made[name] {
			l.siftIgnored(name, sources)
		}
	}
	for name, entry := range l.listed {
		if _, known := l.before[name]; !known {
			l.siftListed(name, entry, sources)
		}
	}
	l.followWritten()
}

// siftIgnored notes whose an ignored path is, the first time that it is seen.
func (l *look) siftIgnored(name string, from sources) {
	if !l.byCommand(name) {
		l.note.Sighted[name] = othersIgnored
		return
	}
	wasPrivate := l.follow(name, from)
	if !wasPrivate {
		l.note.Sighted[name] = runsIgnored
	}
}

// siftListed takes in a path that differs from HEAD for the first time, unless it is private.
func (l *look) siftListed(name string, entry listing, from sources) {
	if !entry.head.exists() && l.byCommand(name) {
		wasPrivate := l.follow(name, from)
		if wasPrivate {
			return
		}
	}
	switch {
	case !l.private(entry) || l.isRunsOwn(name):
		l.before[name] = entry.head
	case !l.foreign(name):
		l.note.Sighted[name] = othersSecret
	}
}

// byCommand reports whether what is new at a path is the work of one of the run's commands.
func (l *look) byCommand(name string) bool { return !l.cause.first && l.authorOf(name) == byRun }

// isRunsOwn reports whether a command has just made a file that only its name or its folder makes private,
// such as a test's key, or a source file in a folder that is no longer ignored.
func (l *look) isRunsOwn(name string) bool {
	if !l.byCommand(name) || unshared.Env(path.Base(name)) || l.sighted[name].isOthers() {
		return false
	}
	if !l.sieve.ignored(name) {
		return true
	}
	// The files in an ignored folder were never listed, so only its age tells one that was not there.
	born := bornAt(l.reader.path(name))
	return !l.commandBegan.IsZero() && born.After(l.commandBegan) && !unshared.SecretName(path.Base(name))
}
