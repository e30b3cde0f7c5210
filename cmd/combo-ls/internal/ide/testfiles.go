package ide

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/dryrun/flowtest"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// folderViews holds one view for all the files of each folder, since opening a project lists its flows.
type folderViews struct {
	snapshot *Snapshot
	byFolder map[string]*view
}

func (s *Snapshot) folderViews() folderViews { return folderViews{s, map[string]*view{}} }

func (views folderViews) of(path string) (*view, error) {
	if v := views.byFolder[filepath.Dir(path)]; v != nil {
		return v, nil
	}
	v, err := views.snapshot.newView(path, false)
	if err != nil {
		return nil, err
	}
	views.byFolder[filepath.Dir(path)] = v
	return v, nil
}

// TestFiles returns the test files of the flows under a folder, and those of the project that it is in, sorted.
// It parses none of them, and checks no flow.
func (s *Snapshot) TestFiles(ctx context.Context, dir string) ([]string, error) {
	views := s.folderViews()
	top, err := views.of(filepath.Join(dir, "any"))
	if err != nil {
		return nil, err
	}
	named := namedAsTests(ctx, dir)
	// The project's own flows may be above the folder, or behind a link.
	for _, folder := range top.project.Checker.Catalog.Places.Flows {
		if folder.Origin == catalog.Project {
			named = append(named, namedAsTests(ctx, folder.Path)...)
		}
	}
	slices.Sort(named)
	return slices.DeleteFunc(slices.Compact(named), func(path string) bool {
		// A file whose project cannot be opened stays, so that running it says why.
		v, err := views.of(path)
		return err == nil && v.kindOf(path) != testsFile
	}), ctx.Err()
}

// namedAsTests looks under a folder on the disk, wherever `combo test` would. It passes over a folder that cannot be listed.
func namedAsTests(ctx context.Context, dir string) (paths []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, file fs.DirEntry, err error) error {
		path := filepath.Join(dir, name)
		switch k, _ := scriptOf(path); {
		case err != nil:
		case file.IsDir() && name != "." && project.IsPassedOver(path):
			return fs.SkipDir
		case !file.IsDir() && k == testsFile:
			paths = append(paths, path)
		}
		return ctx.Err()
	})
	return paths
}

// TestList is what a test file holds, as far as its text alone says.
type TestList struct {
	Tests, Rules []flowtest.Heading
	// Unparsed is set when the text does not parse, so that nothing is listed.
	Unparsed *faults.Fault
}

func listTests(file *source.File) (list TestList) {
	list.Tests, list.Rules, list.Unparsed = flowtest.Headings(file)
	return list
}

// TestsIn lists a flow's test file, open or not. It is nil for any other file, and for one that is gone from the disk.
func (s *Snapshot) TestsIn(path string) (*TestList, error) {
	if s.stat(path).err != nil {
		return nil, nil
	}
	d, err := s.Load(path)
	if d == nil || d.kind != testsFile {
		return nil, err
	}
	return new(listTests(d.File)), nil
}
