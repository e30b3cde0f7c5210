package ide

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/combo-flows/combo/faults/source"
)

type statResult struct {
	// info is nil when err is not.
	info fs.FileInfo
	err  error
	// recent is set when the file changed so lately that another change could leave its time the same.
	recent bool
}

func (s *Snapshot) stat(path string) statResult {
	if known, found := s.stats.Load(path); found {
		result, _ := known.(statResult)
		return result
	}
	// Of two looks at once the first is kept, so that DiskChanged compares with what both were given.
	known, _ := s.stats.LoadOrStore(path, statNow(path))
	result, _ := known.(statResult)
	return result
}

func statNow(path string) statResult {
	info, err := os.Stat(path)
	return statResult{info, err, err == nil && isRecent(info.ModTime())}
}

// DiskChanged reports whether anything that the snapshot has looked at on the disk may be different now.
func (s *Snapshot) DiskChanged() bool {
	for path, known := range s.stats.Range {
		name, _ := path.(string)
		saw, _ := known.(statResult)
		if !(stamp{statResult: saw}).holds(content, stamp{statResult: statNow(name)}) {
			return true
		}
	}
	return s.torn.Load()
}

// noteRead takes the error of reading a path that had a stamp.
func (s *Snapshot) noteRead(saw stamp, err error) {
	if saw.info != nil && errors.Is(err, fs.ErrNotExist) {
		s.torn.Store(true)
	}
}

// isRecent allows for a clock that ticks every few milliseconds, and for file systems that keep whole seconds.
func isRecent(changed time.Time) bool {
	tick := 20 * time.Millisecond
	if changed.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	return time.Since(changed).Abs() < tick
}

// look is one thing that a check learnt from a path.
type look struct {
	path string
	at   aspect
}

type aspect int

const (
	// existence is whether a path is there, and is a folder.
	existence aspect = iota
	content
	listing
)

// stamp stands for what a look saw, and costs at most one call of stat to take.
type stamp struct {
	statResult
	// buffer is the text of a file that has unsaved changes.
	buffer *source.File
	// open names the files in a folder that exist only as unsaved buffers.
	open []string
}

func (s *Snapshot) stamp(l look) stamp {
	if l.at == listing {
		return stamp{statResult: s.stat(l.path), open: s.openIn(l.path)}
	}
	if b := s.unsavedBuffer(l.path); b != nil {
		return stamp{buffer: b.File}
	}
	st := stamp{statResult: s.stat(l.path)}
	if st.err != nil {
		st.open = s.openIn(l.path)
	}
	return st
}

func (s *Snapshot) exists(path string) bool { return s.stamp(look{path, existence}).exists() }

// hasScript reports whether a check's script, by its path from the project's root, is a file.
func (s *Snapshot) hasScript(root, script string) bool {
	st := s.stamp(look{filepath.Join(root, script), existence})
	return st.exists() && !st.isDir()
}

// openIn returns the names of the files directly in a folder that exist only as unsaved buffers, sorted.
func (s *Snapshot) openIn(dir string) (names []string) {
	for other, open := range s.folders {
		if !s.same(other, dir) {
			continue
		}
		for _, name := range open {
			if path := filepath.Join(other, name); s.tabs[path].isUnsaved() && s.stat(path).info == nil {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

func (st stamp) isDir() bool { return st.open != nil || st.info != nil && st.info.IsDir() }

func (st stamp) exists() bool { return st.buffer != nil || st.info != nil || st.open != nil }

// holds reports whether a look that saw st would see the same now.
func (st stamp) holds(at aspect, now stamp) bool {
	switch {
	case at == existence:
		return st.exists() == now.exists() && st.isDir() == now.isDir()
	case st.recent || st.buffer != now.buffer || !slices.Equal(st.open, now.open):
		return false
	case st.info == nil || now.info == nil:
		return st.info == nil && now.info == nil
	}
	return st.info.ModTime().Equal(now.info.ModTime()) && st.info.Size() == now.info.Size() &&
		st.info.Mode() == now.info.Mode() && os.SameFile(st.info, now.info)
}
