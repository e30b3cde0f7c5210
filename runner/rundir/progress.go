package rundir

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/progress"
)

// Progress reads the journal, and adds it up over the snapshot's flow. The last life is running only while a process holds the run.
func (d *Dir) Progress() (*progress.Run, []journal.Entry, error) {
	// A run that ends between these two steps has its end in the journal.
	live := d.Live()
	entries, err := d.Entries()
	if err != nil {
		return nil, nil, err
	}
	f, err := d.CheckedFlow()
	if err != nil {
		return nil, nil, err
	}
	run := progress.New(f, entries...)
	if !live {
		run.Abandon()
	}
	return run, entries, nil
}

// JournalPath returns the journal's file, for a reader that watches it grow.
func (d *Dir) JournalPath() string { return d.join(journalFile) }

// FlowSources returns the sources of the run's own flow, and then of each that it calls. A job has none.
func (d *Dir) FlowSources() (flows []Source) {
	for _, s := range d.Sources {
		if !d.Job && (s.Name == d.Flow+".md" || path.Dir(s.Name) == flowsDir) {
			flows = append(flows, s)
		}
	}
	return flows
}

// IsWrittenIn reports whether a slash path from the project's root is that of the run's flow, of one that it calls, or of its script.
func (d *Dir) IsWrittenIn(name string) bool {
	sources := d.FlowSources()
	if d.Job && len(d.Sources) > 0 {
		sources = d.Sources[:1]
	}
	return slices.ContainsFunc(sources, func(s Source) bool { return s.From == name })
}

// Kept returns the path of a source's copy, which is that of its file in [Dir.CheckedFlow].
func (d *Dir) Kept(s Source) string { return d.join(snapshotDir, filepath.FromSlash(s.Name)) }
