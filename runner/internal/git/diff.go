package git

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/combo-flows/combo/faults/styled"
)

const (
	// DiffLimit is the length at which a diff is cut, its note aside.
	DiffLimit = 60_000
	// longestStored bounds the whole diff that is kept for the agent to read.
	longestStored = 32 << 20
)

// DiffOptions are the same for every diff of a run.
type DiffOptions struct {
	// Base, from [Repo.MergeBase], stands in for HEAD outside a copy.
	Base string
	// Store keeps the whole of a diff that was cut, and returns the path at which an agent can read it. It may be nil.
	Store func(text string) (path string, err error)
}

// MergeBase returns the commit at which HEAD parted from ref.
func (r *Repo) MergeBase(ctx context.Context, ref string) (string, error) {
	commit, err := r.own.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return "", cmp.Or(ctx.Err(), fmt.Errorf("%q is no commit of the repository at %s; fetch it first", ref, r.own.top))
	}
	base, err := r.own.git(ctx, "merge-base", "HEAD", commit)
	if err != nil {
		return "", cmp.Or(ctx.Err(), fmt.Errorf("HEAD shares no commit with %q; in a shallow clone, run `git fetch --unshallow` first", ref))
	}
	return base, nil
}

// Diff returns the changes in the project folder dir's tree, untracked files and those in
// submodules included: in a copy since it was made, and otherwise since HEAD. It writes nothing in .git.
func (r *Repo) Diff(ctx context.Context, dir string, options DiffOptions) (string, error) {
	t := r.treeAt(dir)
	if mark, ok := t.readiness(); ok && t != r.own {
		options.Base = mark.Base
	}
	var whole head
	err := t.withObjects(func(scratch tree) error {
		changes, err := t.uncommitted(ctx, options.Base, scratch)
		if err != nil {
			return err
		}
		return scratch.writePatch(ctx, changes, &whole, "--patch", "--find-renames")
	})
	if err != nil {
		return "", err
	}
	return cut(whole.String(), options.Store)
}

// OwnDiff is [Repo.Diff] for the run's changes alone, committed or not. In a copy that is all of them.
func (r *Record) OwnDiff(ctx context.Context, dir string, options DiffOptions) (string, error) {
	if r.repo.treeAt(dir) != r.repo.own {
		return r.repo.Diff(ctx, dir, options)
	}
	var whole head
	if err := r.writeSteps(ctx, r.shownSteps(""), &whole, "--patch", "--find-renames"); err != nil {
		return "", err
	}
	return cut(whole.String(), options.Store)
}

// uncommitted compares the disk with a commit, which is HEAD when it is empty. It gives scratch every blob of the changes.
func (t tree) uncommitted(ctx context.Context, base string, scratch tree) ([]change, error) {
	known, err := t.repo.record.sieveOf(ctx, t)
	if err != nil {
		return nil, err
	}
	s, err := t.survey(ctx, nil)
	if err != nil {
		return nil, err
	}
	// shown are the paths to read from the disk, each with what its repository's HEAD has.
	shown := map[string]version{}
	var nested []listing
	for name, entry := range s.listed {
		if holder := s.holder(name); known.private(entry) || holder != "" && !s.repos[holder].submodule {
			continue
		}
		shown[name] = entry.head
		if s.holder(name) != "" {
			nested = append(nested, entry)
		}
	}
	// Of a repository that is no submodule, only the run's work is shown, since all of it is untracked.
	for name, before := range t.repo.record.firstVersions(t) {
		if holder := s.holder(name); holder != "" && !s.repos[holder].submodule && !known.foreign(name) {
			shown[name] = before
		}
	}
	if t != t.repo.own {
		for _, name := range known.hiddenWork(s.ignored) {
			shown[name] = version{}
		}
	}
	now, err := newReader(scratch).read(ctx, shown, s)
	if err != nil {
		return nil, err
	}
	if err := s.fetch(ctx, nested, scratch); err != nil {
		return nil, err
	}
	committed, err := t.changes(ctx, cmp.Or(base, s.repos[""].head), s.repos[""].head)
	if err != nil {
		return nil, err
	}
	return sinceBase(committed, shown, now, known), nil
}

// sinceBase joins the changes from a base to HEAD with those from HEAD to the disk.
func sinceBase(committed []change, before, after map[string]version, known sieve) (changes []change) {
	for _, c := range committed {
		if !c.Before.exists() && known.foreign(c.Path) {
			delete(before, c.Path) // An agent has committed it.
			continue
		}
		if _, differs := before[c.Path]; !differs {
			after[c.Path] = c.After
		}
		before[c.Path] = c.Before
	}
	for name, was := range before {
		changes = append(changes, change{Path: name, Before: was, After: after[name]})
	}
	return changes
}

// head keeps the first longestStored bytes written to it.
type head struct {
	kept []byte
	cut  bool
}

func (h *head) Write(p []byte) (int, error) {
	room := longestStored - len(h.kept)
	h.kept = append(h.kept, p[:min(len(p), room)]...)
	h.cut = h.cut || len(p) > room
	return len(p), nil
}

func (h *head) String() string {
	text := strings.ToValidUTF8(string(h.kept), "\uFFFD")
	if h.cut {
		text += fmt.Sprintf("\n[Nothing past the first %d MB of the diff was kept.]\n", longestStored>>20)
	}
	return text
}

func cut(whole string, store func(string) (string, error)) (string, error) {
	if len(whole) <= DiffLimit {
		return whole, nil
	}
	kept := whole[:strings.LastIndexByte(whole[:DiffLimit], '\n')+1]
	rest := "Read those files for the rest."
	if store != nil {
		path, err := store(whole)
		if err != nil {
			return "", err
		}
		rest = fmt.Sprintf("For the rest, read %s with offset=%d.", path, strings.Count(kept, "\n")+1)
	}
	// A file is left out, in whole or in part, when its header is the last one up to the cut, or a later one.
	const header = "diff --git "
	from := strings.LastIndex(whole[:min(len(kept)+len(header), len(whole))], "\n"+header) + 1
	var files []string
	for line := range strings.Lines(whole[from:]) {
		if strings.HasPrefix(line, header) {
			files = append(files, newName(strings.TrimSuffix(line[len(header):], "\n")))
		}
	}
	return fmt.Sprintf("%s[The diff is cut at %d of %d bytes. Left out, in whole or in part: %s. %s]\n",
		kept, len(kept), len(whole), styled.FirstOf(files, 100), rest), nil
}

// newName returns the second path of "a/old b/new", in which git may have quoted either.
func newName(paths string) string {
	return strings.TrimSuffix(paths[max(strings.LastIndex(paths, " b/"), strings.LastIndex(paths, `"b/`))+len(" b/"):], `"`)
}
