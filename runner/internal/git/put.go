package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/combo-flows/combo/runner/internal/unshared"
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

// errSaved means that someone saved a file while changes to it were being made. What is left of them must be worked out anew.
var errSaved = errors.New("its files keep changing")

// mostTries bounds how often that is done.
const mostTries = 5

// signatures returns, for each path, a text that changes whenever its file does. It is taken before the file is read for a merge.
func (t tree) signatures(names []string) map[string]string {
	signatures := make(map[string]string, len(names))
	for _, name := range names {
		signatures[name] = t.signature(name)
	}
	return signatures
}

func (t tree) signature(name string) string {
	info := t.lstat(name)
	if info == nil || info.IsDir() {
		return ""
	}
	return fmt.Sprint(stampOf(info), info.Mode(), changedAt(t.path(name)).UnixNano())
}

// put makes changes that have no obstacle on disk. Every new file is written to a folder of drafts
// first, so a full disk changes nothing; then, after begin, each is renamed into place.
//
// A file that no longer has its signature is never replaced, and the error is then [errSaved].
func (t tree) put(ctx context.Context, label string, changes []change, signatures map[string]string, begin func() error) error {
	drafts := unshared.DraftOf(label)
	t.clearDrafts(label)
	if err := t.writeDrafts(ctx, drafts, changes); err != nil {
		return err
	}
	saved := func(c change) bool { return t.signature(c.Path) != signatures[c.Path] }
	if slices.ContainsFunc(changes, saved) {
		return errSaved
	}
	if err := begin(); err != nil {
		return err
	}
	root, err := os.OpenRoot(t.top)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	// Deletions, which have no mode, go first, since a file may take the place of a folder.
	changes = slices.Clone(changes)
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(a.After.Mode, b.After.Mode) })
	var skipped error
	for _, c := range changes {
		t.repo.step()
		switch {
		case saved(c):
			skipped = errSaved
		case c.After.exists():
			err = t.rename(root, path.Join(drafts, c.Path), c.Path)
		default:
			err = t.delete(root, c.Path)
		}
		if err != nil {
			return err
		}
	}
	return skipped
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
	// Where the very bytes are known, git has nothing to convert.
	var exact, converted []change
	var blobs []string
	for _, c := range changes {
		if c.After.Raw != "" {
			exact = append(exact, c)
			blobs = append(blobs, c.After.Raw)
		} else {
			converted = append(converted, c)
		}
	}
	err := t.withIndex(func(scratch tree) error {
		if err := scratch.setInIndex(ctx, converted); err != nil {
			return err
		}
		_, err := scratch.git(ctx, "checkout-index", "--all", "--prefix="+drafts+"/")
		return err
	})
	if err != nil {
		return err
	}
	err = t.eachBlob(ctx, blobs, func(i int, content io.Reader) error {
		draft := t.path(path.Join(drafts, exact[i].Path))
		if err := os.MkdirAll(filepath.Dir(draft), 0o777); err != nil {
			return err
		}
		return writeFile(draft, content, exact[i].After.permissions())
	})
	for _, c := range changes {
		if c.After.isFile() && err == nil {
			err = flush(t.path(path.Join(drafts, c.Path)))
		}
	}
	return err
}

// delete removes a file, and the folders that this leaves empty, up to the project's.
func (t tree) delete(root *os.Root, name string) error {
	if err := root.Remove(name); err != nil {
		return err
	}
	t.removeEmptyFolders(root, name)
	return nil
}

func (t tree) removeEmptyFolders(root *os.Root, around string) {
	for folder := range folders(around) {
		if folder == filepath.ToSlash(t.repo.prefix) {
			return
		}
		if err := root.Remove(folder); err != nil {
			return
		}
	}
}

// rename puts a draft in its place. git knows only a file's execute bit, so the others are kept.
func (t tree) rename(root *os.Root, draft, name string) error {
	old, written := t.lstat(name), t.lstat(draft)
	var err error
	bothFiles := old != nil && old.Mode().IsRegular() && written != nil && written.Mode().IsRegular()
	if bothFiles && executable(old) == executable(written) {
		err = root.Chmod(draft, old.Mode().Perm())
	}
	if old != nil && old.IsDir() {
		err = errors.Join(err, root.RemoveAll(name)) // obstacle saw that it holds no file.
	}
	if err := errors.Join(err, root.MkdirAll(path.Dir(name), 0o777)); err != nil {
		return err
	}
	return root.Rename(draft, name)
}
