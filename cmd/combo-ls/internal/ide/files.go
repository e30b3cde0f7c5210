package ide

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/combo-flows/combo/check/catalog"
)

// files lays a snapshot's buffers over the disk, and remembers all that was looked
// at. What was worked out from it can be kept for as long as it is [files.current].
type files struct {
	snapshot atomic.Pointer[Snapshot]
	// own is the file whose text may change freely, since it is checked anew each time.
	own string
	// keeps is set for the view of an open file. A scan reads too many files to keep their trees.
	keeps bool

	mu   sync.Mutex
	seen map[look]stamp
}

func newFiles(s *Snapshot, own string, keeps bool) *files {
	f := &files{own: own, keeps: keeps, seen: map[look]stamp{}}
	f.snapshot.Store(s)
	return f
}

// current reports whether all that was seen is the same in s, and reads from s from now on.
func (f *files) current(s *Snapshot) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.snapshot.Store(s)
	for l, saw := range f.seen {
		if !saw.holds(l.at, s.stamp(l)) {
			return false
		}
	}
	return true
}

func (f *files) look(path string, at aspect) stamp {
	l := look{path, at}
	f.mu.Lock()
	defer f.mu.Unlock()
	st := f.snapshot.Load().stamp(l)
	if _, known := f.seen[l]; !known && path != f.own {
		f.seen[l] = st
	}
	return st
}

// keptLook is a file's text or a folder's entries, and the stamp that they are good for.
type keptLook struct {
	stamp   stamp
	text    *catalog.Text
	entries []fs.DirEntry
}

// keep returns what any view has read of a path that is still as it was, and else calls read.
func (f *files) keep(l look, now stamp, read func() (kept keptLook, ok bool)) keptLook {
	all := &f.snapshot.Load().kept
	known, _ := all.Load(l)
	if old, found := known.(*keptLook); found && old.stamp.holds(l.at, now) {
		return *old
	}
	kept, ok := read()
	kept.stamp = now
	if ok && f.keeps {
		all.Store(l, &kept)
	}
	return kept
}

func (f *files) folder(dir string) fs.FS { return folder{f, dir} }

// folder is one folder of some files.
type folder struct {
	files *files
	dir   string
}

func (f folder) path(name string) string { return filepath.Join(f.dir, name) }

// Open reads the disk alone. The checker opens only a file that is too large to read whole.
func (f folder) Open(name string) (fs.File, error) {
	f.files.look(f.path(name), content)
	return os.Open(f.path(name))
}

func (f folder) Sub(name string) (fs.FS, error) { return folder{f.files, f.path(name)}, nil }

func (f folder) Stat(name string) (fs.FileInfo, error) {
	switch st := f.files.look(f.path(name), existence); {
	case st.buffer != nil:
		return unsaved{name: filepath.Base(name)}, nil
	case st.open != nil:
		return unsaved{name: filepath.Base(name), mode: fs.ModeDir}, nil
	default:
		return st.info, st.err
	}
}

func (f folder) ReadFile(name string) ([]byte, error) {
	st := f.files.look(f.path(name), content)
	if st.buffer != nil {
		return []byte(st.buffer.Text), nil
	}
	data, err := os.ReadFile(f.path(name))
	f.files.snapshot.Load().noteRead(st, err)
	return data, err
}

// Keep spares a view that is made again, for a change in one file, from reading and parsing the others.
func (f folder) Keep(name string, read func() *catalog.Text) *catalog.Text {
	return f.files.keep(look{f.path(name), content}, f.files.look(f.path(name), content), func() (keptLook, bool) {
		if f.files.keeps {
			return keptLook{text: read().Kept()}, true
		}
		return keptLook{text: read()}, false
	}).text
}

func (f folder) ReadDir(name string) ([]fs.DirEntry, error) {
	st := f.files.look(f.path(name), listing)
	var err error
	entries := f.files.keep(look{f.path(name), listing}, st, func() (kept keptLook, ok bool) {
		kept.entries, err = os.ReadDir(f.path(name))
		return kept, err == nil
	}).entries
	f.files.snapshot.Load().noteRead(st, err)
	entries = slices.Clone(entries)
	for _, open := range st.open {
		i, saved := slices.BinarySearchFunc(entries, open, func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
		if !saved {
			entries = slices.Insert(entries, i, fs.FileInfoToDirEntry(unsaved{name: open}))
		}
	}
	if st.info == nil && st.open != nil {
		err = nil
	}
	return entries, err
}

// unsaved describes a buffer, or a folder that holds nothing but buffers.
type unsaved struct {
	name string
	mode fs.FileMode
}

func (u unsaved) Name() string      { return u.name }
func (unsaved) Size() int64         { return 0 }
func (u unsaved) Mode() fs.FileMode { return u.mode }
func (unsaved) ModTime() time.Time  { return time.Time{} }
func (u unsaved) IsDir() bool       { return u.mode.IsDir() }
func (unsaved) Sys() any            { return nil }
