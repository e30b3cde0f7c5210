package rundir

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/combo-flows/combo/faults/durable"
)

// Create makes a run directory and returns it locked. It fills in the
// manifest's Format, ID, CreatedAt, Place and Sources.
//
// With an empty path, the directory is a new one in the [Home] of m.Root, named
// after the time. Any other path must be new, or an empty folder.
func Create(path string, m Manifest, snapshot *Snapshot) (*Writer, error) {
	m.Format, m.ID, m.CreatedAt = Format, strings.ToLower(rand.Text()[:8]), time.Now().UTC()
	var err error
	if path == "" {
		path, err = claimInHome(Home(m.Root), m.CreatedAt)
	} else {
		path, err = claim(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make the run directory: %w", err)
	}
	m.Place, _ = inside(m.Root, path)
	d := &Dir{Path: path, Manifest: m}
	w := &Writer{Dir: d}
	if w.lock, err = d.acquire(); err == nil {
		if err = d.fill(snapshot); err == nil {
			err = w.openLogs()
		}
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot make the run directory: %w", err), w.Close(), os.RemoveAll(path))
	}
	return w, nil
}

func claimInHome(home string, now time.Time) (string, error) {
	if err := makeIgnored(home, 0o755); err != nil {
		return "", err
	}
	stamp := filepath.Join(home, now.Format("2006-01-02T15-04-05Z"))
	for n, path := 2, stamp; ; n++ {
		err := os.Mkdir(path, 0o700)
		if err == nil {
			return path, ignoreOrRemove(path)
		}
		if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
		path = stamp + "-" + strconv.Itoa(n)
	}
}

// makeIgnored makes a folder that git ignores, unless it is there.
func makeIgnored(dir string, mode fs.FileMode) error {
	if err := os.MkdirAll(dir, mode); err != nil {
		return err
	}
	if err := ignoreAll(dir); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return MendIgnore(dir)
}

// MendIgnore fills in a folder's .gitignore if a kill has left it empty, since git would then show that file as the person's.
func MendIgnore(dir string) error {
	path := filepath.Join(dir, ignoreFile)
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		return os.WriteFile(path, []byte(ignoreEverything), 0o600)
	}
	return nil
}

// makeInHome makes a private folder beside the runs.
func makeInHome(dir string) error {
	if err := makeIgnored(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	return makeIgnored(dir, 0o700)
}

func claim(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return "", err
	}
	taken := fmt.Errorf("%s is not empty: name a new folder, or resume the run in this one", path)
	files, err := os.ReadDir(path)
	if err != nil {
		return "", err
	}
	if len(files) > 0 {
		return "", taken
	}
	// Of two processes that found it empty, one makes this file.
	err = ignoreOrRemove(path)
	if errors.Is(err, fs.ErrExist) {
		return "", taken
	}
	if err != nil {
		return "", err
	}
	return path, os.Chmod(path, 0o700)
}

// ignoreOrRemove gives a run its own .gitignore, which holds whatever the one above it says.
func ignoreOrRemove(dir string) error {
	err := ignoreAll(dir)
	if err != nil {
		_ = os.Remove(dir) // This fails, rightly, when another process has the folder.
	}
	return err
}

const ignoreEverything = "*\n"

func ignoreAll(dir string) error {
	return durable.Create(filepath.Join(dir, ignoreFile), []byte(ignoreEverything), 0o644)
}

// fill writes all that a resume needs, and then the manifest that says so.
func (d *Dir) fill(snapshot *Snapshot) error {
	for _, name := range []string{transcriptsDir, valuesDir} {
		if err := os.Mkdir(d.join(name), 0o700); err != nil {
			return err
		}
	}
	err := durable.Create(d.join(journalFile), nil, 0o600)
	if err == nil {
		d.Sources, err = snapshot.write(d.join(snapshotDir), d.Root)
	}
	if err == nil {
		err = replaceJSON(d.join(manifestFile), d.Manifest)
	}
	if err != nil {
		return err
	}
	return durable.SyncDir(filepath.Dir(d.Path))
}

// inside returns the slash path from root to a path under it.
func inside(root, path string) (string, bool) {
	rel, err := filepath.Rel(root, path)
	if err != nil || !filepath.IsLocal(rel) {
		return "", false
	}
	return filepath.ToSlash(rel), true
}
