package git

import (
	"io/fs"
	"os"
	"slices"
	"strings"
)

// A private file stays private under whatever name a command gives it, and an undo moves it back.

// rememberUnlisted remembers the private paths, and the ignored ones that the run wrote, before a command that may move them.
func (w *watched) rememberUnlisted() {
	w.beforeCommand = map[string]fs.FileInfo{}
	stamp := func(name string) {
		if info := w.reader.lstat(strings.TrimSuffix(name, "/")); info != nil {
			os.SameFile(info, info) // On Windows, the first comparison is what reads a file's identity.
			w.beforeCommand[name] = info
		}
	}
	for name, kind := range w.sighted {
		if kind.isOthers() {
			stamp(name)
		}
	}
	for name := range w.written {
		stamp(name)
	}
	// The pulse is on the file system's clock. A file born in the same tick passes for old, which is the safe side.
	w.commandBegan = lastPulse(w.pulseFile())
}

// sources finds the private paths that a command may have moved or copied.
type sources struct{ byName, byStamp map[string][]string }

func (l *look) privateSources() sources {
	found := sources{map[string][]string{}, map[string][]string{}}
	if l.cause.By != byRun || l.cause.first {
		return found
	}
	for name, kind := range l.sighted {
		info, wasThere := l.beforeCommand[name]
		// What was there before a killed life's command is not known, so any of them may have been.
		if !kind.isOthers() || !wasThere && !l.cause.killed {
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
	// A folder around it has the name of a private one that is gone.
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
		if gone(source) && os.SameFile(l.beforeCommand[source], info) {
			l.keepPrivate(name, source, true)
			return true
		}
	}
	// It has the name of a private path that is gone, or whose content it has.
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
		if info, wasThere := l.beforeCommand[name]; wasThere && l.cause.By == byRun && l.reader.lstat(name) == nil {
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
				l.before[name] = version{}
				l.rewritten[name] = true
				delete(l.note.Sighted, name)
			}
			return nil
		})
	}
}
