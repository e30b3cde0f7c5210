// Package rundir keeps a run on disk. A run directory holds:
//
//	run.json       the [Manifest]; it is written last, so a folder without one is no run
//	snapshot/      the flows, agents, skills and scripts, as they were at launch
//	journal.jsonl  the facts that a resume goes on from
//	transcripts/   one conversation for each subagent
//	events.jsonl   what the displays were told, without the pieces of streamed text
//	usage.json     what was spent, as of the last life that ended
//	values/        the whole of each value that was cut for a prompt
//	processes/     the process groups that are live
//	socket.json    where a live run takes watchers
//	lock           held, through the kernel, by the process that runs it
//
// Beside the runs are sessions/, for each [Session], and chain/, for the [Step] list of a chain walked by hand.
//
// Anyone may read a run through a [Dir]. Only the holder of its [Writer] changes it.
//
// Every later release must open what this one writes, so a name or a field is
// never changed or reused, and a reader skips those that it does not know.
package rundir

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/combo-flows/combo/runner/journal"
)

const (
	manifestFile   = "run.json"
	snapshotDir    = "snapshot"
	journalFile    = "journal.jsonl"
	transcriptsDir = "transcripts"
	eventsFile     = "events.jsonl"
	usageFile      = "usage.json"
	valuesDir      = "values"
	processesDir   = "processes"
	lockFile       = "lock"
	ignoreFile     = ".gitignore"
)

// ErrNotARun is wrapped by the error for a folder that has no manifest.
var ErrNotARun = errors.New("not a run directory")

// Dir is a run directory, for reading. The run may be live.
type Dir struct {
	// Path is absolute.
	Path string
	Manifest
}

// Home returns the folder that holds the runs of the project at root.
func Home(root string) string { return filepath.Join(root, ".pi", "runs") }

// Open reads the manifest of the run at path.
func Open(path string) (*Dir, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	d := &Dir{Path: path}
	data, err := readFrom(d.join(manifestFile), 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is %w: it has no %s", path, ErrNotARun, manifestFile)
	}
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(data, &d.Manifest)
	switch {
	case d.Format > Format:
		return nil, fmt.Errorf("the run %s is in format %d, which needs a newer combo", path, d.Format)
	case err != nil:
		return nil, fmt.Errorf("%s is damaged: %w", d.join(manifestFile), err)
	case d.Format == 0 || d.Flow == "":
		return nil, fmt.Errorf("%s is %w: its %s is another program's", path, ErrNotARun, manifestFile)
	}
	return d, nil
}

// List returns the runs in a folder, newest first, and an error for each that cannot be opened.
func List(home string) (runs []*Dir, broken []error) {
	folders, err := os.ReadDir(home)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, []error{err}
	}
	for _, folder := range folders {
		if !folder.IsDir() {
			continue
		}
		if d, err := Open(filepath.Join(home, folder.Name())); err == nil {
			runs = append(runs, d)
		} else if !errors.Is(err, ErrNotARun) {
			broken = append(broken, err)
		}
	}
	slices.SortFunc(runs, func(a, b *Dir) int { return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), cmp.Compare(b.Path, a.Path)) })
	return runs, broken
}

// Name returns the folder's name.
func (d *Dir) Name() string { return filepath.Base(d.Path) }

// Tree returns the project root that the run works in. A run that was moved or
// copied along with its project works in the new place, never in the old.
func (d *Dir) Tree() string {
	if d.Place != "" {
		if root, ok := strings.CutSuffix(d.Path, string(filepath.Separator)+filepath.FromSlash(d.Place)); ok {
			return filepath.Clean(root + string(filepath.Separator))
		}
	}
	return d.Root
}

// ScratchDir returns the folder in which the flow's commands may keep files for as long as the run lasts.
func (d *Dir) ScratchDir() string { return d.join("scratch") }

// ValuesDir returns the folder of what [Writer.Store] keeps.
func (d *Dir) ValuesDir() string { return d.join(valuesDir) }

// ProcessesDir returns the folder in which live process groups are noted.
func (d *Dir) ProcessesDir() string { return d.join(processesDir) }

// Entries reads the journal, without a last line that is not yet, or never was, whole.
func (d *Dir) Entries() ([]journal.Entry, error) {
	read, err := d.readJournal()
	return read.Entries, err
}

func (d *Dir) readJournal() (read journal.File, err error) {
	err = withFile(d.join(journalFile), func(file *io.SectionReader) error {
		if read, err = journal.Load(file); err != nil {
			return fmt.Errorf("%s: %w", d.Path, err)
		}
		return nil
	})
	return read, err
}

func (d *Dir) join(names ...string) string {
	return filepath.Join(d.Path, filepath.Join(names...))
}
