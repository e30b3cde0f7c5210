package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/combo-flows/combo/runner/tools/unshared"
)

// holds reports whether a path is known, without running git, to have a version on disk. Only a plain file can be, or no file.
func (t tree) holds(name string, v version) bool {
	info := t.lstat(name)
	if info == nil || !v.exists() {
		return info == nil && !v.exists()
	}
	if !info.Mode().IsRegular() || !v.isFile() || executable(info) != (v.Mode == executableMode) {
		return false
	}
	id, err := t.rawID(name, info)
	return err == nil && id == v.ID
}

func executable(info fs.FileInfo) bool { return info.Mode()&0o100 != 0 }

// obstacle names a file that the changes do not delete, and that stands where
// they need a folder, or inside a folder where they need a file.
func (t tree) obstacle(changes []change) string {
	deleted := map[string]bool{}
	for _, c := range changes {
		deleted[t.path(c.Path)] = !c.After.exists()
	}
	for _, c := range changes {
		if !c.After.exists() {
			continue
		}
		for parent := path.Dir(c.Path); parent != "."; parent = path.Dir(parent) {
			if info := t.lstat(parent); info != nil && !info.IsDir() && !deleted[t.path(parent)] {
				return fmt.Sprintf("%s: %s is not a folder", c.Path, parent)
			}
		}
		if info := t.lstat(c.Path); info == nil || !info.IsDir() {
			continue
		}
		err := filepath.WalkDir(t.path(c.Path), func(inside string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !deleted[inside] {
				return fs.ErrExist
			}
			return err
		})
		if err != nil {
			return c.Path + ": a folder with other files is in its place"
		}
	}
	return ""
}

// put makes changes that have no obstacle on disk. Every new file is written to a folder of drafts first,
// so a full disk changes nothing; then, after begin, each is renamed into place.
func (t tree) put(ctx context.Context, label string, changes []change, begin func() error) error {
	drafts := unshared.DraftOf(label)
	t.clearDrafts(label)
	if err := t.writeDrafts(ctx, drafts, changes); err != nil {
		return err
	}
	if err := begin(); err != nil {
		return err
	}
	return t.swapIn(drafts, changes)
}

func (t tree) swapIn(drafts string, changes []change) error {
	root, err := os.OpenRoot(t.top)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, c := range changes {
		if !c.After.exists() && err == nil {
			err = t.delete(root, c.Path)
		}
	}
	for _, c := range changes {
		if c.After.exists() && err == nil {
			err = t.rename(root, path.Join(drafts, c.Path), c.Path)
		}
	}
	return err
}

func (t tree) clearDrafts(label string) { _ = os.RemoveAll(t.path(unshared.DraftOf(label))) }

// clearDraftsOf removes what a file tool or a landing was writing when it was killed.
func (t tree) clearDraftsOf(killed activity) {
	for name := range killed.Expected {
		_ = os.Remove(t.path(path.Join(path.Dir(name), unshared.DraftOf(path.Base(name)))))
	}
	if len(killed.Expected) > 0 {
		t.clearDrafts(killed.Visit)
	}
}

func (t tree) writeDrafts(ctx context.Context, drafts string, changes []change) error {
	err := t.withIndex(func(scratch tree) error {
		if err := scratch.setInIndex(ctx, changes); err != nil {
			return err
		}
		_, err := scratch.git(ctx, "checkout-index", "--all", "--prefix="+drafts+"/")
		return err
	})
	if err != nil {
		return err
	}
	// Where the very bytes are known, they replace what git made of the line ends.
	exact := slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return c.After.Raw == "" })
	blobs := make([]string, len(exact))
	for i, c := range exact {
		blobs[i] = c.After.Raw
	}
	return t.eachBlob(ctx, blobs, func(i int, content io.Reader) error {
		return overwrite(t.path(path.Join(drafts, exact[i].Path)), content)
	})
}

// delete removes a file, and the folders that this leaves empty, up to the project's.
func (t tree) delete(root *os.Root, name string) error {
	t.repo.step()
	if err := root.Remove(name); err != nil {
		return err
	}
	for name = path.Dir(name); name != "." && name != filepath.ToSlash(t.repo.prefix) && root.Remove(name) == nil; {
		name = path.Dir(name)
	}
	return nil
}

// rename puts a draft in its place. git knows only a file's execute bit, so the others are kept.
func (t tree) rename(root *os.Root, draft, name string) error {
	t.repo.step()
	old, written := t.lstat(name), t.lstat(draft)
	var err error
	if written != nil && written.Mode().IsRegular() {
		err = flush(t.path(draft))
		if old != nil && old.Mode().IsRegular() && executable(old) == executable(written) {
			err = errors.Join(err, root.Chmod(draft, old.Mode().Perm()))
		}
	}
	if old != nil && old.IsDir() {
		err = errors.Join(err, root.RemoveAll(name)) // obstacle saw that it holds no file.
	}
	if err := errors.Join(err, root.MkdirAll(path.Dir(name), 0o777)); err != nil {
		return err
	}
	return root.Rename(draft, name)
}
