package ide

import (
	"context"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// ClosedFaults returns the faults of the files that have no [Document], by path: in the projects of the editor's
// folders, and in each one that has a file open. It also brings the index up to date. It checks a flow again
// only when that, or something it names, has changed. It fails only when ctx ends.
func (s *Snapshot) ClosedFaults(ctx context.Context) (map[string][]faults.Fault, error) {
	all := map[string][]faults.Fault{}
	var scanned []*view
	for _, d := range s.startsOfScans(all) {
		if slices.ContainsFunc(scanned, func(v *view) bool { return sameFolders(v, d.view) }) {
			continue
		}
		scanned = append(scanned, d.view)
		// The only other error is a folder that cannot be listed, which the start of the scan has met and reported.
		if sc, err := s.newScan(ctx, d); err == nil {
			sc.addClosedFaults(ctx, all)
		}
	}
	s.forgetIfDiskChanged()
	maps.DeleteFunc(all, func(_ string, list []faults.Fault) bool { return len(list) == 0 })
	return all, ctx.Err()
}

// remember keeps the faults of a check in the index.
func (s *Snapshot) remember(path string, checked *summary) {
	s.index.Store(path, checked)
	s.indexed.Store(path, true)
}

// forgetIfDiskChanged drops what the snapshot has remembered, if files changed meanwhile, as in a checkout.
// A fingerprint may then be of one state of the disk and its faults of another, and the first state may come again.
func (s *Snapshot) forgetIfDiskChanged() {
	changed := sync.OnceValue(s.DiskChanged)
	for path := range s.indexed.Range {
		if changed() {
			s.index.Delete(path)
		}
	}
}

// startsOfScans returns the open documents, after one that stands for the `.pi` of each of the editor's folders.
// It adds a fault for a folder whose project cannot be opened.
func (s *Snapshot) startsOfScans(all map[string][]faults.Fault) (starts []*Document) {
	for _, folder := range s.Settings.Folders {
		file := source.NewFile(filepath.Join(folder, ".pi"), "")
		v, err := s.locatedView(file.Path)
		if err != nil {
			all[file.Path] = []faults.Fault{{Message: "this project cannot be checked: " + err.Error(), Location: file.At(source.Span{})}}
			continue
		}
		starts = append(starts, &Document{&analysis{File: file, view: v}, &Buffer{File: file}, s})
	}
	for _, path := range s.Open() {
		// A file that cannot be checked says so itself.
		if d, _ := s.Document(path); d != nil {
			starts = append(starts, d)
		}
	}
	return starts
}

// addClosedFaults checks what `combo check` does. A file that is in all already keeps the faults of the earlier scan.
func (sc *scan) addClosedFaults(ctx context.Context, all map[string][]faults.Fault) {
	wanted := func(path string) bool {
		_, known := all[path]
		d, err := sc.snapshot.Document(path)
		return !known && d == nil && err == nil && ctx.Err() == nil
	}
	for _, a := range sc.view.checker.Catalog.Agents() {
		for ; a != nil; a = a.Shadows {
			if a.Origin == catalog.Project && wanted(a.Entry.Path) {
				all[a.Entry.Path] = a.Faults
			}
		}
	}
	for _, file := range sc.flows {
		if file.entry.Folder.Origin == catalog.Project && wanted(file.entry.Path) {
			all[file.entry.Path] = sc.faultsOf(file)
		}
	}
	for _, path := range sc.ownTests() {
		if wanted(path) {
			all[path] = sc.faultsOfTests(path)
		}
	}
	pipelines, _ := sc.view.project.Pipelines() // a folder that cannot be listed holds nothing that could run
	for _, old := range pipelines {
		if wanted(old.Entry.Path) {
			all[old.Entry.Path] = old.Faults
		}
	}
}

func (sc *scan) faultsOf(file *scanned) []faults.Fault {
	if file.checkedAt == sc.fingerprintOfFlow(file) {
		return file.faults
	}
	if file.fresh == nil {
		// What a flow names can depend on other files, as when it takes its agents from a callee's enum.
		sc.snapshot.index.Delete(file.entry.Path)
		*file = *sc.summarise(file.entry)
	}
	checked := *file.summary
	checked.checkedAt = sc.fingerprintOfFlow(file)
	if file.fresh != nil {
		checked.faults = *file.fresh
	} else {
		// A request has summarised it meanwhile.
		checked.faults = sc.snapshot.withMissingScripts(sc.view.checker.Entry(file.entry), sc.view.project.ScriptRoot())
	}
	file.summary = &checked
	sc.snapshot.remember(file.entry.Path, file.summary)
	return file.faults
}

// ownTests returns the paths of the project's test files.
func (sc *scan) ownTests() (paths []string) {
	for _, folder := range sc.view.checker.Catalog.Places.Flows {
		files, _ := fs.ReadDir(folder.FS, ".") // the catalogue has listed it
		for _, file := range files {
			if k, _ := scriptOf(file.Name()); k == testsFile && folder.Origin == catalog.Project {
				paths = append(paths, filepath.Join(folder.Path, file.Name()))
			}
		}
	}
	return paths
}

func (sc *scan) faultsOfTests(path string) []faults.Fault {
	_, name := scriptOf(path)
	now := &summary{stamp: sc.snapshot.stamp(look{path, content}), checkedAt: sc.fingerprintOfName(mention{role: findings.Flow, name: name})}
	known, _ := sc.snapshot.index.Load(path)
	if old, found := known.(*summary); found && old.checkedAt == now.checkedAt && old.stamp.holds(content, now.stamp) {
		return old.faults
	}
	if r := sc.view.read(testsFile, sc.view.entryAt(path)); !r.waitsForFlow() {
		now.faults = r.faults
	}
	sc.snapshot.remember(path, now)
	return now.faults
}
