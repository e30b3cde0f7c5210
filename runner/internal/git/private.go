package git

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/combo-flows/combo/runner/internal/unshared"
)

// These tell the file tools which files are someone else's. The rules are the [sieve]'s.

// Foreign reports whether git does not track the file at an absolute path, and the run did not make it.
// When in doubt, it is foreign.
func (r *Record) Foreign(ctx context.Context, dir, path string) bool {
	t := r.repo.treeAt(dir)
	name, inside := t.nameOf(path)
	known, err := r.sieveOf(ctx, t)
	if !inside || err != nil || known.foreign(name) {
		return true
	}
	if known.made[name] {
		return false
	}
	tracked, _ := Tracked(ctx, r.repo.processes, path)
	return !tracked
}

// Ignored returns the test of whether an absolute path, in the tree around the folder dir, is
// someone else's file or folder that git has ignored. The run's own files never are, nor their folders.
func (r *Record) Ignored(ctx context.Context, dir string) func(path string) bool {
	t := r.repo.treeAt(dir)
	known, _ := r.sieveOf(ctx, t) // Whatever is wrong, the run's next change reports it.
	if !r.hasLooked(t) {
		known = t.ignoredNow(ctx, dir)
	}
	top, _ := unshared.RealPath(t.top) // The tool that asks has just resolved a path in it.
	top += string(filepath.Separator)
	holdsWork := map[string]bool{}
	for name := range known.written {
		for folder := range folders(name) {
			holdsWork[folder] = true
		}
	}
	return func(path string) bool {
		name, inside := strings.CutPrefix(path, top)
		name = filepath.ToSlash(name)
		return inside && len(known.sighted) > 0 && !holdsWork[name] && known.ignored(name)
	}
}

func (r *Record) hasLooked(t tree) bool {
	w := r.lockTree(t)
	defer w.mu.Unlock()
	return w.wasSeen()
}

// ignoredNow returns the sieve of what git ignores under a folder.
func (t tree) ignoredNow(ctx context.Context, dir string) sieve {
	name, _ := t.nameOf(dir)
	out, _ := t.git(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--", ":(literal)"+name)
	return ignoring(records(out))
}

// sieveOf returns what is private in a tree now. r may be nil.
func (r *Record) sieveOf(ctx context.Context, t tree) (sieve, error) {
	if r == nil {
		return sieve{}, nil
	}
	w := r.lockTree(t)
	defer w.mu.Unlock()
	if w.wasSeen() {
		if err := w.catchUp(ctx, t, byPerson); err != nil {
			return sieve{}, err
		}
	}
	return w.clone(), nil
}
