package git

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/combo-flows/combo/runner/internal/unshared"
)

// sift notes the private files that are new, and takes in all the other paths that the status lists.
func (l *look) sift() {
	sources := l.privateSources()
	for _, name := range l.ignored {
		switch {
		case l.sighted[name] != "" || l.made[name]:
		case !l.byCommand(name):
			l.note.Sighted[name] = othersIgnored
		case !l.follow(name, sources):
			l.note.Sighted[name] = runsIgnored
		}
	}
	for name, entry := range l.listed {
		if _, known := l.before[name]; known {
			continue
		}
		switch {
		case !entry.head.exists() && l.byCommand(name) && l.follow(name, sources):
		case !l.private(entry) || l.isRunsOwn(name):
			l.before[name] = entry.head
		case !l.foreign(name):
			l.note.Sighted[name] = othersSecret
		}
	}
	l.followWritten()
}

// byCommand reports whether what is new at a path is the work of one of the run's commands.
func (l *look) byCommand(name string) bool { return !l.cause.first && l.authorOf(name) == byRun }

// isRunsOwn reports whether a command has just made a file that only its name or its folder makes private,
// such as a test's key, or a source file in a folder that is no longer ignored.
func (l *look) isRunsOwn(name string) bool {
	if !l.byCommand(name) || unshared.Env(path.Base(name)) || l.sighted[name] == othersSecret || l.sighted[name] == othersIgnored {
		return false
	}
	if !l.sieve.ignored(name) {
		return true
	}
	// The files in an ignored folder were never listed, so only its age tells one that was not there.
	born := bornAt(l.reader.path(name))
	return !l.stampedAt.IsZero() && born.After(l.stampedAt) && !unshared.SecretName(path.Base(name))
}

// stampUnlisted remembers the private paths, and the ignored ones that the run wrote, before a command that may move them.
func (w *watched) stampUnlisted() {
	w.stamps = map[string]fs.FileInfo{}
	stamp := func(name string) {
		if info := w.reader.lstat(strings.TrimSuffix(name, "/")); info != nil {
			os.SameFile(info, info) // On Windows, the first comparison is what reads a file's identity.
			w.stamps[name] = info
		}
	}
	for name, kind := range w.sighted {
		if kind == othersSecret || kind == othersIgnored {
			stamp(name)
		}
	}
	for name := range w.written {
		stamp(name)
	}
	// The pulse is on the file system's clock. A file born in the same tick passes for old, which is the safe side.
	w.stampedAt = lastPulse(w.pulseFile())
}

// sources finds the private paths that a command may have moved or copied.
type sources struct{ byName, byStamp map[string][]string }

func (l *look) privateSources() sources {
	found := sources{map[string][]string{}, map[string][]string{}}
	if l.cause.By != byRun || l.cause.first {
		return found
	}
	for name, kind := range l.sighted {
		info, wasThere := l.stamps[name]
		if kind != othersSecret && kind != othersIgnored || !wasThere && !l.cause.killed {
			continue
		}
		found.byName[lastPart(name)] = append(found.byName[lastPart(name)], name)
		if wasThere && !info.IsDir() {
			found.byStamp[stampOf(info)] = append(found.byStamp[stampOf(info)], name)
		}
	}
	return found
}

// lastPart returns the name of a file, or that of a folder with its slash.
func lastPart(name string) string {
	return name[strings.LastIndexByte(strings.TrimSuffix(name, "/"), '/')+1:]
}

// follow reports whether a new path is a private one that a command has moved or copied, and if so keeps it private.
func (l *look) follow(name string, from sources) bool {
	if l.sighted[name] != "" || l.foreign(name) {
		return false
	}
	gone := func(source string) bool { return l.reader.lstat(strings.TrimSuffix(source, "/")) == nil }
	for folder := range folders(name) {
		if i := slices.IndexFunc(from.byName[lastPart(folder)+"/"], gone); i >= 0 {
			l.keepPrivate(folder+"/", from.byName[lastPart(folder)+"/"][i], true)
			return true
		}
	}
	info := l.reader.lstat(strings.TrimSuffix(name, "/"))
	if info == nil {
		return false
	}
	// A move keeps a file's identity, size and time, whatever it does to its name.
	alike := from.byStamp[stampOf(info)]
	for _, source := range alike {
		if gone(source) && os.SameFile(l.stamps[source], info) {
			l.keepPrivate(name, source, true)
			return true
		}
	}
	for _, source := range from.byName[lastPart(name)] {
		if gone(source) || l.reader.sameContent(source, name) {
			// A folder has no stamp to go by, and after a kill nothing has.
			l.keepPrivate(name, source, gone(source) && (info.IsDir() || l.cause.killed))
			return true
		}
	}
	return false
}

func (l *look) keepPrivate(name, source string, moved bool) {
	l.note.Sighted[name] = l.sighted[source]
	m := move{From: strings.TrimSuffix(source, "/"), To: strings.TrimSuffix(name, "/")}
	if moved && !slices.Contains(l.note.Moved, m) {
		l.note.Moved = append(l.note.Moved, m)
	}
}

// sameContent reports whether two regular files hold the same bytes, and any at all.
func (t tree) sameContent(a, b string) bool {
	infoA, infoB := t.lstat(a), t.lstat(b)
	if infoA == nil || infoB == nil || !infoA.Mode().IsRegular() || !infoB.Mode().IsRegular() {
		return false
	}
	if infoA.Size() != infoB.Size() || infoA.Size() == 0 {
		return false
	}
	idA, errA := t.rawID(a, infoA)
	idB, errB := t.rawID(b, infoB)
	return errA == nil && errB == nil && idA == idB
}

// followWritten takes in a file that the run wrote, and that a command has moved to where git ignores it.
func (l *look) followWritten() {
	var moved []fs.FileInfo
	for name := range l.written {
		if info, wasThere := l.stamps[name]; wasThere && l.cause.By == byRun && l.reader.lstat(name) == nil {
			moved = append(moved, info)
		}
	}
	if len(moved) == 0 {
		return
	}
	for _, root := range l.ignored {
		_ = fs.WalkDir(os.DirFS(l.reader.top), strings.TrimSuffix(root, "/"), func(name string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return nil //nolint:nilerr // What cannot be read is not found.
			}
			info := l.reader.lstat(name)
			_, known := l.before[name]
			isIt := func(was fs.FileInfo) bool { return os.SameFile(was, info) && was.ModTime().Equal(info.ModTime()) }
			if info != nil && !known && slices.ContainsFunc(moved, isIt) {
				l.before[name], l.rewritten[name] = version{}, true
				delete(l.note.Sighted, name)
			}
			return nil
		})
	}
}
