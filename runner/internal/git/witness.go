package git

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/combo-flows/combo/faults/styled"
)

// Command calls run, and takes all that changes meanwhile, in the tree around the folder dir, for the run's own.
// text is the command, if it is one of a shell's.
func (r *Record) Command(ctx context.Context, dir, visit, text string, run func()) error {
	return r.during(ctx, dir, &activity{Visit: visit, By: byRun, Command: styled.Clip(text, 4000)}, run)
}

// Check calls run. Of what changes meanwhile, only the files that the run had changed are the run's.
func (r *Record) Check(ctx context.Context, dir, visit string, run func()) error {
	return r.during(ctx, dir, &activity{Visit: visit, By: byNobody}, run)
}

func (r *Record) during(ctx context.Context, dir string, doing *activity, run func()) error {
	t := r.repo.treeAt(dir)
	if _, inside := t.nameOf(dir); !inside {
		run()
		return nil
	}
	if err := r.enter(ctx, t, doing); err != nil {
		return err
	}
	run()
	// What a stopped command has changed is still the run's.
	return r.leave(context.WithoutCancel(ctx), t, doing)
}

func (r *Record) enter(ctx context.Context, t tree, doing *activity) (err error) {
	w := r.lock(t)
	defer w.mu.Unlock()
	if err := w.catchUp(ctx, t, ""); err != nil {
		return err
	}
	busy := append(slices.Clone(w.busy), doing)
	if _, err := w.look(ctx, cause{activity: foremost(w.busy)}, new(foremost(busy))); err != nil {
		return err
	}
	if len(w.busy) == 0 {
		r.repo.processes.Tether()
		if w.stopPulse, err = startPulse(w.pulseFile()); err != nil {
			return err
		}
	}
	w.busy = busy
	if doing.By == byRun {
		w.stampUnlisted()
	}
	return nil
}

func (r *Record) leave(ctx context.Context, t tree, done *activity) error {
	w := r.lock(t)
	defer w.mu.Unlock()
	w.busy = slices.DeleteFunc(w.busy, func(a *activity) bool { return a == done })
	since := foremost(append(slices.Clone(w.busy), done))
	_, err := w.look(ctx, cause{activity: since}, new(foremost(w.busy)))
	if len(w.busy) == 0 {
		w.stopPulse()
	}
	if err != nil {
		w.broken = err
		return err
	}
	if len(w.busy) == 0 {
		_ = os.Remove(w.pulseFile()) // Nothing reads it unless the log says that something is at work.
	}
	return nil
}

// foremost returns the activity that a change is put down to: the last command, else the last check.
func foremost(busy []*activity) (chosen activity) {
	for _, a := range busy {
		if a.By == byRun || chosen.By != byRun {
			chosen = *a
		}
	}
	return chosen
}

// Write calls write, which gives the file at an absolute path this content, and takes that for the run's change.
// ignoredBy is the rule that makes git ignore a file that it created.
func (r *Record) Write(ctx context.Context, dir, visit, path string, content []byte, write func()) (ignoredBy string, err error) {
	t := r.repo.treeAt(dir)
	name, inside := t.nameOf(path)
	if !inside {
		write()
		return "", nil
	}
	// With the content at hand, a later life can find this change under an edit of the person's.
	if err := os.MkdirAll(r.objects(), 0o700); err != nil {
		return "", err
	}
	// It is kept as git would commit it, since a filter may be there to encrypt it.
	if _, err := t.in(r.objects()).feed(ctx, string(content), "hash-object", "-w", "--path="+name, "--stdin"); err != nil {
		return "", err
	}
	rules, err := r.direct(ctx, t, visit, map[string]string{name: r.repo.objectID("blob", content)}, func() error {
		write()
		return nil
	})
	return rules[name], err
}

// direct calls act, which gives some paths the blobs that are expected of it, and makes steps of what it did.
// It returns the rules that ignore the files which were not there before. r may be nil.
func (r *Record) direct(ctx context.Context, t tree, visit string, expected map[string]string, act func() error) (map[string]string, error) {
	if r == nil {
		return nil, act()
	}
	w := r.lock(t)
	defer w.mu.Unlock()
	if err := w.catchUp(ctx, t, ""); err != nil {
		return nil, err
	}
	rules, err := w.expect(ctx, visit, expected)
	if err != nil {
		return nil, err
	}
	actErr := act()
	if err := w.confirm(context.WithoutCancel(ctx), visit, expected); err != nil {
		w.broken = err
		return nil, err
	}
	return rules, actErr
}

// expect notes how some files stand, and what they are about to become.
func (w *watched) expect(ctx context.Context, visit string, expected map[string]string) (rules map[string]string, err error) {
	doing := foremost(w.busy)
	names := slices.Sorted(maps.Keys(expected))
	// A command that is at work may have changed the same files, and the person may have committed a private one.
	if len(w.busy) > 0 || slices.ContainsFunc(names, w.foreign) {
		if _, err := w.look(ctx, cause{activity: doing}, nil); err != nil {
			return nil, err
		}
	}
	if err := w.keepStamped(ctx, names); err != nil {
		return nil, err
	}
	doing.Visit, doing.Expected = visit, expected
	n := note{Doing: &doing, Sighted: map[string]sighting{}}
	if n.Files, err = w.readNow(ctx, names); err != nil {
		return nil, err
	}
	unknown := slices.DeleteFunc(names, func(name string) bool { return w.files[name].exists() })
	if rules, err = w.reader.in("").ignoreRules(ctx, unknown); err != nil {
		return nil, err
	}
	for name := range rules {
		if n.Files[name].exists() {
			n.Sighted[name] = othersIgnored
			delete(rules, name)
		}
	}
	return rules, w.write(n)
}

// confirm makes a step of each expected path that has changed.
func (w *watched) confirm(ctx context.Context, visit string, expected map[string]string) error {
	names := slices.Sorted(maps.Keys(expected))
	now, err := w.readNow(ctx, names)
	if err != nil {
		return err
	}
	n := note{Doing: new(foremost(w.busy)), Files: now}
	for _, name := range names {
		done, err := w.stepOf(ctx, change{Path: name, Before: w.files[name], After: now[name]}, expected[name])
		if err != nil {
			return err
		}
		if done != nil {
			n.Steps = append(n.Steps, step{change: *done, By: byRun, Visit: visit, Direct: true})
			if done.After == now[name] {
				delete(now, name)
			}
		}
	}
	return w.write(n)
}

// stepOf returns the part of a file's change that gave it the expected blob, or nil when that was
// not made. The person may have saved the file meanwhile, in place of the change or on top of it.
func (w *watched) stepOf(ctx context.Context, c change, expected string) (*change, error) {
	switch {
	case c.Before.sameBytes(c.After):
		return nil, nil
	case expected == c.After.ID || c.After.exists() && expected == w.reader.seen[c.Path].bytes:
		return &c, nil
	case expected == "" || !c.After.isFile():
		return nil, nil
	}
	// A landing's blob is among the repository's objects. If this fails, it is a file tool's, and is here already.
	intended := change{Path: c.Path, Before: c.Before, After: version{Mode: c.After.Mode, ID: expected}}
	_ = w.reader.in("").send(ctx, []version{intended.After}, w.reader.tree)
	merged, ok, err := w.reader.merge(ctx, c.After, intended)
	if _, lacksBlob := errors.AsType[*refusal](err); lacksBlob {
		return nil, nil
	}
	if ok && merged.same(c.After) && !intended.Before.same(intended.After) {
		return &intended, nil
	}
	return nil, err
}

func (w *watched) readNow(ctx context.Context, names []string) (map[string]version, error) {
	earlier := map[string]version{}
	for _, name := range names {
		earlier[name] = w.files[name]
	}
	return w.reader.read(ctx, earlier, nil)
}

// keepStamped keeps the content of those files that have only a stamp, and still match it.
func (w *watched) keepStamped(ctx context.Context, names []string) error {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		was := w.files[name]
		if was.Stamp == "" {
			return true
		}
		info := w.reader.lstat(name)
		return info == nil || w.reader.stamped(info, was) != was
	})
	if len(names) == 0 {
		return nil
	}
	kept, err := w.readNow(ctx, names)
	if err != nil {
		return err
	}
	return w.write(note{Kept: kept})
}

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
	top := realPath(t.top) + string(filepath.Separator)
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
	w := r.lock(t)
	defer w.mu.Unlock()
	return w.heads != nil
}

// ignoredNow returns the sieve of what git ignores under a folder.
func (t tree) ignoredNow(ctx context.Context, dir string) sieve {
	name, _ := t.nameOf(dir)
	out, _ := t.git(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--", ":(literal)"+name)
	return ignoring(records(out))
}

// nameOf returns the slash path from the tree's top to an absolute path, which need not exist.
func (t tree) nameOf(path string) (name string, inside bool) {
	if exists(path) {
		path = realPath(path)
	}
	rel, err := filepath.Rel(realPath(t.top), path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// realPath resolves the links in a path, if it can.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
