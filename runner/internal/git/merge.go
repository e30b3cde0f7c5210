package git

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// merge makes a change to a file that may have moved on since the change's start, by a
// three-way merge. It reports false for a conflict. The tree's objects must hold all
// three versions, and get the result.
func (t tree) merge(ctx context.Context, current version, c change) (merged version, ok bool, err error) {
	switch {
	case current.same(c.Before):
		return c.After, true, nil
	case current.same(c.After) || c.Before.same(c.After):
		return current, true, nil
	}
	// What is left needs the lines of three files. A deletion, a link or a submodule has none.
	for _, v := range []version{current, c.Before, c.After} {
		if !v.isFile() || v.ID == "" {
			return version{}, false, nil
		}
	}
	switch {
	case current.ID == c.Before.ID:
		merged = c.After
	case current.ID == c.After.ID || c.Before.ID == c.After.ID:
		merged = current
	default:
		merged.ID, err = t.mergeLines(ctx, current.ID, c.Before.ID, c.After.ID)
	}
	merged.Mode = current.Mode
	if c.Before.Mode != c.After.Mode {
		merged.Mode = c.After.Mode
	}
	return merged, merged.ID != "", err
}

// mergeAll makes changes of one path in turn, as [tree.merge] makes one.
func (t tree) mergeAll(ctx context.Context, current version, changes []change) (merged version, ok bool, err error) {
	for _, c := range chained(changes) {
		current, ok, err = t.merge(ctx, current, c)
		if !ok || err != nil {
			return version{}, false, err
		}
	}
	return current, true, nil
}

// chained joins each change of one path to the one before it, unless someone else changed the file in between.
func chained(changes []change) (joined []change) {
	for _, c := range changes {
		if last := len(joined) - 1; last >= 0 && joined[last].After.same(c.Before) {
			joined[last].After = c.After
		} else {
			joined = append(joined, c)
		}
	}
	return joined
}

// mergeLines returns the blob that holds both sides' changes to base, or nothing when they conflict.
func (t tree) mergeLines(ctx context.Context, ours, base, theirs string) (id string, err error) {
	err = withTempDir(func(dir string) error {
		files := []string{filepath.Join(dir, "ours"), filepath.Join(dir, "base"), filepath.Join(dir, "theirs")}
		err := t.eachBlob(ctx, []string{ours, base, theirs}, func(i int, content io.Reader) error { return writeFile(files[i], content, 0o600) })
		if err != nil {
			return err
		}
		// The result replaces the first file. The exit code counts the conflicts, up to 127.
		_, err = t.git(ctx, append([]string{"merge-file"}, files...)...)
		if refused, ok := errors.AsType[*refusal](err); ok && (refused.code < 128 || strings.Contains(refused.said, "Cannot merge binary")) {
			return nil
		}
		if err != nil {
			return err
		}
		id, err = t.git(ctx, "hash-object", "-w", "--no-filters", "--", files[0])
		return err
	})
	return id, err
}

func writeFile(path string, content io.Reader, permissions fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, permissions)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
