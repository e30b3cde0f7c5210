package ide

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/runner/rundir"
)

// archive knows which flows the runs of one project are of. A manifest never changes, so it reads each once.
type archive struct {
	home string

	mu sync.Mutex
	// listed is the folder as it was when runs was last brought up to date.
	listed stamp
	// runs is by the folder's name. It holds nil for a folder that has no manifest, or not yet.
	runs map[string]*archived
	// unmade names those.
	unmade []string
	// newest is by the [resolved] path of a flow's file.
	newest map[string]archivedFlow
}

// archived is the little that is kept of a manifest.
type archived struct {
	path    string
	created time.Time
	// flows holds the file of its flow and of each callee: the path of the copy, by that of the original.
	flows map[string]string
}

// archivedFlow is one flow in one run: the run's folder, and the path of the flow's copy in it.
type archivedFlow struct{ run, kept string }

// newestOf returns the newest run that holds the flow at a [resolved] path, or the zero value.
func (a *archive) newestOf(s *Snapshot, flow string) archivedFlow {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := stamp{statResult: s.stat(a.home)}
	changed := a.runs == nil || !a.listed.holds(listing, now)
	if changed {
		a.list()
		a.listed = now
	}
	found := a.readUnmade()
	if changed || found {
		a.rank()
	}
	return a.newest[flow]
}

func (a *archive) list() {
	// A folder that cannot be listed has no runs to show.
	folders, _ := os.ReadDir(a.home)
	runs := make(map[string]*archived, len(folders))
	a.unmade = nil
	for _, folder := range folders {
		if !folder.IsDir() {
			continue
		}
		name := folder.Name()
		runs[name] = a.runs[name]
		if runs[name] == nil {
			a.unmade = append(a.unmade, name)
		}
	}
	a.runs = runs
}

// readUnmade reports whether it found a new run. A run's folder comes before its manifest, so these are looked at every time.
func (a *archive) readUnmade() (found bool) {
	var unmade []string
	// Most runs are of the same few files.
	paths := map[string]string{}
	for _, name := range a.unmade {
		dir, err := rundir.Open(filepath.Join(a.home, name))
		if errors.Is(err, rundir.ErrNotARun) {
			unmade = append(unmade, name)
			continue
		}
		run := &archived{}
		a.runs[name] = run
		if err != nil {
			continue // Nothing says which flow it is of. `combo runs` reports it.
		}
		found = true
		*run = archived{dir.Path, dir.CreatedAt, map[string]string{}}
		for _, source := range dir.FlowSources() {
			original := originalOf(dir, source)
			if paths[original] == "" {
				paths[original] = resolved(original)
			}
			run.flows[paths[original]] = dir.Kept(source)
		}
	}
	a.unmade = unmade
	return found
}

func originalOf(dir *rundir.Dir, flow rundir.Source) string {
	if flow.From == "" {
		return project.ShippedPrefix + filepath.Join("flows", filepath.Base(flow.Name))
	}
	return dir.Original(flow)
}

// resolved returns one path for a file, whichever links led to it. A file that is not on the disk keeps its own.
func resolved(path string) string {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return path
	}
	return target
}

func (a *archive) rank() {
	newest := map[string]*archived{}
	for _, run := range a.runs {
		if run == nil {
			continue
		}
		for flow := range run.flows {
			if best := newest[flow]; best == nil || run.isAfter(best) {
				newest[flow] = run
			}
		}
	}
	a.newest = make(map[string]archivedFlow, len(newest))
	for flow, run := range newest {
		a.newest[flow] = archivedFlow{run.path, run.flows[flow]}
	}
}

func (r *archived) isAfter(other *archived) bool {
	if r.created.Equal(other.created) {
		return r.path > other.path
	}
	return r.created.After(other.created)
}
