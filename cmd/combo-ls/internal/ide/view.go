package ide

import (
	"io/fs"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/combo-flows/combo/check"
	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/check/syntax"
)

// view is the project as one file sees it. It outlives that file's edits, so a
// keystroke reads no agent, no callee and no folder that has not changed.
type view struct {
	files   *files
	root    string
	project *project.Project
	// checker and entry are nil until the file is known to be one of ours.
	checker *check.Checker
	entry   *catalog.Entry
	// tree is that of the last flow that parsed here.
	tree atomic.Pointer[syntax.Document]
}

func (s *Snapshot) newView(path string, keeps bool) (*view, error) {
	v := &view{files: newFiles(s, path, keeps), root: s.Settings.root()}
	err := v.open(filepath.Dir(path))
	if err == nil && v.root != "" && !v.isProject(v.project.Root) {
		err = v.open(v.root)
	}
	return v, err
}

func (v *view) open(dir string) (err error) {
	options := v.files.snapshot.Load().projectOptions(dir)
	options.FS = v.files.folder
	v.project, err = project.Open(options)
	return err
}

func (v *view) isProject(dir string) bool {
	return dir != v.project.Home && slices.ContainsFunc([]string{".pi", ".git"}, func(marker string) bool {
		_, err := fs.Stat(v.files.folder(dir), marker)
		return err == nil
	})
}

func (v *view) current(s *Snapshot) bool { return v.root == s.Settings.root() && v.files.current(s) }

// locate finds the file's entry and its checker, once. A path that cannot be ours has its project's checker, and no entry.
func (v *view) locate(path string) (err error) {
	if v.checker != nil {
		return nil
	}
	if !mayBeOurs(path) {
		v.checker = v.project.Checker
		return nil
	}
	if k, name := scriptOf(path); k.isScript() {
		v.checker, v.entry = v.project.Checker, v.entryAt(path)
		if v.project.KindOf(beside(path, name)) == project.FlowFile {
			v.checker, _, err = v.project.Locate(beside(path, name))
		}
		return err
	}
	shipped, isCopy := v.files.snapshot.Load().Generated.shippedPath(path)
	if !isCopy {
		v.checker, v.entry, err = v.project.Locate(path)
		return err
	}
	v.checker = v.project.Checker
	places := v.checker.Catalog.Places
	v.entry = entryIn(places.Flows[0], shipped)
	if v.entry == nil {
		v.entry = entryIn(places.Agents[0], shipped)
	}
	return nil
}

// edited returns a file with another text.
func (v *view) edited(entry *catalog.Entry, text string) *catalog.Entry {
	return entry.Edited(text, v.tree.Load())
}

// entryAt returns a file that is in no catalogue.
func (v *view) entryAt(path string) *catalog.Entry {
	dir := filepath.Dir(path)
	return catalog.Folder{Origin: catalog.Beside, FS: v.files.folder(dir), Path: dir}.Entry(filepath.Base(path))
}

func entryIn(folder catalog.Folder, path string) *catalog.Entry {
	if filepath.Dir(path) != folder.Path {
		return nil
	}
	return folder.Entry(filepath.Base(path))
}

// locatedView returns a view of a file that is known to be one of ours.
func (s *Snapshot) locatedView(path string) (*view, error) {
	v, err := s.newView(path, false)
	if err != nil {
		return nil, err
	}
	return v, v.locate(path)
}
