package ide

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/runner/rundir"
)

// mostCallers bounds the runs of a flow's callers that are read in search of one that reached it.
const mostCallers = 8

// archive knows which flows the runs of one project are of, and which came last. It reads a
// manifest again only when its folder changes, as that does when a life starts or ends.
type archive struct {
	home      string
	generated *Generated

	mu sync.Mutex
	// listed is home as it was at the last sweep. Until rested, no sweep is made while that holds.
	listed stamp
	rested time.Time
	// runs is by the folder's name.
	runs map[string]*archived
	// latest is by the [resolved] path of a flow's file.
	latest map[string][]candidate
}

// archived is the little that is kept of a folder. One that holds no run that can be opened has no id.
type archived struct {
	folder stamp
	id     string
	// active is when it was made, or else when it was last seen to start or end a life.
	// The times of its files would not do, since a copy of the project scrambles them.
	active time.Time
	// flows holds its own flow and then each callee.
	flows []archivedFlow
}

// archivedFlow has the [resolved] path of a flow's file, and that of its copy in a run.
type archivedFlow struct{ original, kept string }

// candidate is a run that may be the one to show for a flow.
type candidate struct {
	run, id, kept string
	active        time.Time
	// calls is set when it is a run of another flow, which may never have reached this one.
	calls bool
}

// candidates returns the latest runs that hold the flow at a [resolved] path, latest first, down to the flow's own last run.
func (a *archive) candidates(flow string) []candidate {
	// With thousands of runs, this keeps an idle server under a hundredth of a core.
	const restPerWork = 150
	a.mu.Lock()
	defer a.mu.Unlock()
	began := time.Now()
	home := stamp{statResult: statNow(a.home)}
	if began.Before(a.rested) && a.listed.holds(listing, home) {
		return a.latest[flow]
	}
	a.listed = home
	changed := a.sweep()
	if changed {
		a.rank()
		a.rested = time.Time{} // A new folder may be about to get its manifest.
	} else {
		a.rested = time.Now().Add(restPerWork * time.Since(began))
	}
	return a.latest[flow]
}

// sweep looks at each folder, and reports whether any has come, gone or changed.
func (a *archive) sweep() (changed bool) {
	// A folder that cannot be listed has no runs to show.
	folders, _ := os.ReadDir(a.home)
	folders = slices.DeleteFunc(folders, func(entry fs.DirEntry) bool { return !entry.IsDir() })
	runs := make(map[string]*archived, len(folders))
	// Most runs are of the same few files.
	paths := map[string]string{}
	for _, entry := range folders {
		path := filepath.Join(a.home, entry.Name())
		now := stamp{statResult: statNow(path)}
		run := a.runs[entry.Name()]
		if run == nil || !run.folder.holds(listing, now) {
			run = a.read(path, now, run, paths)
			changed = true
		}
		runs[entry.Name()] = run
	}
	changed = changed || len(runs) != len(a.runs)
	a.runs = runs
	return changed
}

// read opens a folder, of which before is what was known, or nil. paths keeps what [resolved] has given.
func (a *archive) read(path string, folder stamp, before *archived, paths map[string]string) *archived {
	run := &archived{folder: folder}
	dir, err := rundir.Open(path)
	if err != nil || folder.info == nil {
		return run // Nothing says which flow it is of. If it is damaged, `combo runs` says so.
	}
	run.id = dir.ID
	run.active = dir.CreatedAt
	if before != nil && before.id == dir.ID {
		run.active = before.active
		if !before.folder.info.ModTime().Equal(folder.info.ModTime()) {
			run.active = folder.info.ModTime()
		}
	}
	for _, source := range dir.FlowSources() {
		original := a.originalOf(dir, source)
		if paths[original] == "" {
			paths[original] = resolved(original)
		}
		run.flows = append(run.flows, archivedFlow{paths[original], dir.Kept(source)})
	}
	return run
}

// originalOf returns the path by which a document knows a run's flow.
func (a *archive) originalOf(dir *rundir.Dir, flow rundir.Source) string {
	if flow.From == "" {
		return project.ShippedPrefix + filepath.Join("flows", filepath.Base(flow.Name))
	}
	// An editor runs a shipped flow by the path of its copy.
	if shipped, isCopy := a.generated.shippedPath(dir.Original(flow)); isCopy {
		return shipped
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
	all := map[string][]candidate{}
	for name, run := range a.runs {
		for i, flow := range run.flows {
			all[flow.original] = append(all[flow.original], candidate{filepath.Join(a.home, name), run.id, flow.kept, run.active, i > 0})
		}
	}
	a.latest = make(map[string][]candidate, len(all))
	for flow, list := range all {
		slices.SortFunc(list, func(x, y candidate) int { return cmp.Or(y.active.Compare(x.active), cmp.Compare(y.run, x.run)) })
		own := slices.IndexFunc(list, func(c candidate) bool { return !c.calls })
		if own < 0 {
			a.latest[flow] = slices.Clone(list[:min(len(list), mostCallers)])
			continue
		}
		a.latest[flow] = slices.Concat(list[:min(own, mostCallers)], list[own:own+1])
	}
}
