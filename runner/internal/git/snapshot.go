package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// snapshot is a working tree as it stood, written to git's objects.
type snapshot struct {
	status
	// id names its tree.
	id string
}

// clean reports whether the snapshot is known to be HEAD's tree.
func (s snapshot) clean() bool { return s.id == s.head+"^{tree}" }

// snapshot changes no index, ref or file of the tree. It leaves out what is private, and takes in the ignored files that the run wrote.
func (t tree) snapshot(ctx context.Context) (snapshot, error) {
	known, err := t.repo.record.sieveOf(ctx, t)
	if err != nil {
		return snapshot{}, err
	}
	return t.snapshotThrough(ctx, known)
}

func (t tree) snapshotThrough(ctx context.Context, known sieve) (snapshot, error) {
	s, err := t.status(ctx)
	if err != nil {
		return snapshot{}, err
	}
	shared, private := known.split(s.listed)
	shared = append(shared, slices.DeleteFunc(known.hiddenWork(s.ignored), t.isNested)...)
	if len(shared) == 0 && s.head != "" {
		return snapshot{s, s.head + "^{tree}"}, nil
	}
	id, err := t.writeTree(ctx, func(scratch tree) error {
		if err := copyIndex(filepath.Join(t.gitDir, "index"), scratch.index); err != nil {
			return err
		}
		if err := scratch.updateIndex(ctx, private, "--force-remove", "--stdin"); err != nil {
			return err
		}
		return scratch.stage(ctx, shared, s.nestedPaths())
	})
	return snapshot{s, id}, err
}

// commit returns a commit of the snapshot, which is on no branch, after parent if there is one.
func (t tree) commit(ctx context.Context, s snapshot, parent, message string) (string, error) {
	if s.clean() && s.head == parent {
		return parent, nil
	}
	args := []string{"commit-tree", "--no-gpg-sign", "-m", message, s.id}
	if parent != "" {
		args = append(args, "-p", parent)
	}
	return t.git(ctx, args...)
}

// withIndex gives use the tree with an empty temporary index, alone in its folder.
func (t tree) withIndex(use func(scratch tree) error) error {
	return withTempDir(func(dir string) error {
		t.index = filepath.Join(dir, "index")
		return use(t)
	})
}

// writeTree returns the tree of a temporary index that fill has filled.
func (t tree) writeTree(ctx context.Context, fill func(scratch tree) error) (id string, err error) {
	err = t.withIndex(func(scratch tree) error {
		if err := fill(scratch); err != nil {
			return err
		}
		id, err = scratch.git(ctx, "write-tree")
		return err
	})
	return id, err
}

// copyIndex keeps the index's time, by which git knows the entries whose own time it cannot trust.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, content, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// stage makes the index agree with the disk on paths. A folder counts as no file, unless it is one of submodules.
func (t tree) stage(ctx context.Context, paths, submodules []string) error {
	var present, gone []string
	for _, name := range paths {
		if info := t.lstat(name); info != nil && (!info.IsDir() || slices.Contains(submodules, name)) {
			present = append(present, name)
		} else {
			gone = append(gone, name)
		}
	}
	if err := t.updateIndex(ctx, gone, "--force-remove", "--stdin"); err != nil {
		return err
	}
	return t.updateIndex(ctx, present, "--add", "--remove", "--replace", "--stdin")
}

func (t tree) updateIndex(ctx context.Context, input []string, flags ...string) error {
	if len(input) == 0 {
		return nil
	}
	_, err := t.feed(ctx, joined(input), append([]string{"update-index", "-z"}, flags...)...)
	return err
}

// lstat returns what is at a slash path as git sees it, or nil: nothing is beyond a symlink.
func (t tree) lstat(name string) fs.FileInfo {
	if parent := path.Dir(name); parent != "." {
		if info := t.lstat(parent); info == nil || !info.IsDir() {
			return nil
		}
	}
	info, err := os.Lstat(t.path(name))
	if err != nil {
		return nil
	}
	return info
}

func (t tree) path(name string) string { return filepath.Join(t.top, filepath.FromSlash(name)) }

// asOnDisk returns a snapshot whose files have the line ends that they have on
// disk. Under core.autocrlf the index holds others for the files that git checked out.
func (t tree) asOnDisk(ctx context.Context, s snapshot) (snapshot, error) {
	id, err := t.writeTree(ctx, func(scratch tree) error {
		if _, err := scratch.git(ctx, "read-tree", s.id); err != nil {
			return err
		}
		out, err := scratch.git(ctx, "ls-files", "-z", "--eol")
		var converted []string
		for _, record := range records(out) {
			ends, name, _ := strings.Cut(record, "\t")
			if strings.HasPrefix(ends, "i/lf") && (strings.Contains(ends, "w/crlf") || strings.Contains(ends, "w/mixed")) {
				converted = append(converted, name)
			}
		}
		return errors.Join(err, scratch.stage(ctx, converted, nil))
	})
	return snapshot{s.status, id}, err
}

// unwatched returns the files on disk that are marked assume-unchanged or skip-worktree, whose changes no status shows.
func (t tree) unwatched(ctx context.Context) (paths []string) {
	out, _ := t.git(ctx, "ls-files", "-z", "-v") // An index that cannot be read has failed the status already.
	for _, record := range records(out) {
		if tag, name, _ := strings.Cut(record, " "); strings.ContainsAny(tag, "hsS") {
			if info := t.lstat(name); info != nil && !info.IsDir() {
				paths = append(paths, name)
			}
		}
	}
	return paths
}

// restaged returns a snapshot with paths as they are on disk, whatever the index says of them.
func (t tree) restaged(ctx context.Context, s snapshot, paths []string) (snapshot, error) {
	if len(paths) == 0 {
		return s, nil
	}
	id, err := t.writeTree(ctx, func(scratch tree) error {
		if _, err := scratch.git(ctx, "read-tree", s.id); err != nil {
			return err
		}
		return scratch.stage(ctx, paths, nil)
	})
	return snapshot{s.status, id}, err
}
