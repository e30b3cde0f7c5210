package ide

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults/source"
)

// Options says where the user's files are. The zero value is the process's own.
type Options struct {
	// Home and UserDir are as in [project.Options].
	Home, UserDir string
	// CacheDir holds the files that the server generates.
	CacheDir string
}

// Settings is what the user may change while the server runs.
type Settings struct {
	// Scripts reports the check scripts that do not exist.
	Scripts bool
	// Folders are the editor's own. Their projects are checked even when none of their files is open.
	Folders []string
}

// root stands in for the project of a file that is in none. It may be empty.
func (s Settings) root() string {
	if len(s.Folders) == 0 {
		return ""
	}
	return s.Folders[0]
}

// Buffer is a file that is open in the editor. It wins over the disk while it has unsaved changes.
type Buffer struct {
	// Text is just what the editor has, and File is what is checked.
	Text string
	File *source.File
	// Name is what the editor calls it, and Version counts its edits.
	Name    string
	Version int32
}

// ByteOrderMark may start a buffer's Text, and is left out of its File.
const ByteOrderMark = "\ufeff"

// NewBuffer returns the buffer of a text. Of one that is too large, File has only enough to show that.
func NewBuffer(path, text, name string, version int32) *Buffer {
	checked := strings.TrimPrefix(text, ByteOrderMark)
	return &Buffer{text, source.NewFile(path, checked[:min(len(checked), syntax.MaxYAMLBytes+1)]), name, version}
}

// Snapshot is the open buffers at one moment, over the disk. It looks at each
// file on the disk once, so take a new one to see changes there. It is immutable,
// and safe for concurrent use.
type Snapshot struct {
	*workspace
	Settings Settings

	tabs map[string]tab
	// folders holds the names of the buffers, sorted, by their folder.
	folders map[string][]string
	// stats holds a statResult for each path looked at.
	stats sync.Map
	// indexed holds the paths whose entries in the index it has made.
	indexed sync.Map
}

// workspace is what all snapshots share: work that is reused while its inputs stay the same.
type workspace struct {
	options Options
	// Generated holds the files that exist only for the editor to open.
	Generated *Generated

	// slots holds the *slot of each open file, by path.
	slots sync.Map
	// kept holds a *keptLook for each file and folder that the view of an open file has read, by its look.
	kept sync.Map
	// diskTexts holds the diskText of each open file, by path.
	diskTexts sync.Map
	// index holds the last *summary of each flow, by path.
	index sync.Map
	// torn is set when a file was gone between its stamp and its reading. It may be back by now, with the same stamp.
	torn atomic.Bool
	// runs holds the last *dryRun of each flow, by path.
	runs sync.Map
	// History holds the last real run of each.
	History History
}

// New returns the first snapshot of a session, with nothing open.
func New(o Options) *Snapshot {
	w := &workspace{options: o, Generated: newGenerated(o.CacheDir)}
	return &Snapshot{workspace: w, Settings: Settings{Scripts: true}, tabs: map[string]tab{}}
}

// Refreshed returns a snapshot of the same buffers that looks at the disk again.
func (s *Snapshot) Refreshed() *Snapshot { return s.WithSettings(s.Settings) }

// WithSettings returns the snapshot after a change of settings.
func (s *Snapshot) WithSettings(settings Settings) *Snapshot {
	wasTorn := s.torn.Swap(false)
	if wasTorn {
		for _, cache := range []*sync.Map{&s.slots, &s.kept, &s.diskTexts, &s.index} {
			cache.Clear()
		}
	}
	return &Snapshot{workspace: s.workspace, Settings: settings, tabs: s.tabs, folders: s.folders}
}

// put adds or replaces a tab, in a snapshot that nothing else has yet.
func (s *Snapshot) put(t tab) {
	_, wasOpen := s.tabs[t.File.Path]
	s.tabs = maps.Clone(s.tabs)
	s.tabs[t.File.Path] = t
	if !wasOpen {
		s.listFolders()
	}
}

// Without returns the snapshot after a buffer is closed.
func (s *Snapshot) Without(path string) *Snapshot {
	next := s.Refreshed()
	next.tabs = maps.Clone(s.tabs)
	delete(next.tabs, path)
	next.listFolders()
	s.slots.Delete(path)
	s.diskTexts.Delete(path)
	return next
}

func (s *Snapshot) listFolders() {
	s.folders = map[string][]string{}
	for _, path := range s.Open() {
		s.folders[filepath.Dir(path)] = append(s.folders[filepath.Dir(path)], filepath.Base(path))
	}
}

// Open returns the paths of the buffers, sorted.
func (s *Snapshot) Open() []string { return slices.Sorted(maps.Keys(s.tabs)) }

// Buffer returns the buffer of a file, under whatever path it was opened, or nil.
func (s *Snapshot) Buffer(path string) *Buffer { return s.tabOf(path).Buffer }

func (s *Snapshot) tabOf(path string) tab {
	if t, found := s.tabs[path]; found {
		return t
	}
	for open, t := range s.tabs {
		if filepath.Base(open) == filepath.Base(path) && (s.same(open, path) || s.same(filepath.Dir(open), filepath.Dir(path))) {
			return t
		}
	}
	return tab{}
}

// same reports whether two paths lead to one file or folder, as through a link.
func (s *Snapshot) same(a, b string) bool {
	return a == b || os.SameFile(s.stat(a).info, s.stat(b).info)
}

func (s *Snapshot) projectOptions(dir string) project.Options {
	return project.Options{Dir: dir, Home: s.options.Home, UserDir: s.options.UserDir}
}
