package script

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

const (
	folderName = "workflows"
	extension  = ".js"
)

// Saved is a script's file in a `workflows` folder.
type Saved struct {
	// Name is that of its meta, or of its file when it is broken.
	Name   string
	Path   string
	Origin catalog.Origin
	// ShadowsUser is set when it is the project's, and wins a name that the user has too.
	ShadowsUser bool
	// Script is nil when Err says what is wrong with the file.
	Script *Script
	Err    error
}

// Store is the `workflows` folders of a project. The later one wins a name.
type Store struct {
	project *project.Project
	folders []folder
}

type folder struct {
	origin catalog.Origin
	path   string
}

// StoreOf returns the saved scripts of a project.
func StoreOf(p *project.Project) Store {
	store := Store{project: p}
	for _, f := range Folders(p) {
		store.folders = append(store.folders, folder{f.Origin, f.Path})
	}
	return store
}

// Folders returns the folders of saved scripts, which are beside the user's flows and the project's.
func Folders(p *project.Project) (folders []catalog.Folder) {
	add := func(origin catalog.Origin, holder string) {
		path := filepath.Join(holder, folderName)
		if !slices.ContainsFunc(folders, func(f catalog.Folder) bool { return f.Origin == origin && f.Path == path }) {
			folders = append(folders, catalog.Folder{Origin: origin, Path: path})
		}
	}
	for _, flows := range p.Checker.Catalog.Places.Flows {
		if flows.Origin != catalog.Shipped {
			add(flows.Origin, filepath.Dir(flows.Path))
		}
	}
	add(catalog.Project, filepath.Join(p.ScriptRoot(), ".pi"))
	return folders
}

// List returns the script that wins each name, by name.
func (s Store) List() ([]Saved, error) {
	var all []Saved
	for _, f := range slices.Backward(s.folders) {
		found, err := f.list()
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	slices.SortStableFunc(all, func(a, b Saved) int { return cmp.Compare(a.Name, b.Name) })
	for i, saved := range all {
		all[i].ShadowsUser = saved.Origin != catalog.User &&
			slices.ContainsFunc(all[i+1:], func(other Saved) bool { return other.Name == saved.Name && other.Origin == catalog.User })
	}
	return slices.CompactFunc(all, func(a, b Saved) bool { return a.Name == b.Name }), nil
}

// Named returns the script that wins a name.
func (s Store) Named(name string) (Saved, error) {
	all, err := s.List()
	if err != nil {
		return Saved{}, err
	}
	var names []string
	for _, saved := range all {
		if saved.Name == name {
			return saved, saved.Err
		}
		names = append(names, saved.Name)
	}
	return Saved{}, Unknown("saved script", name, names)
}

// At returns the script at a path, from the working directory or from one of
// the folders. Neither the path nor a link on it may lead out of them.
func (s Store) At(path string) (Saved, error) {
	var places []string
	for _, f := range slices.Backward(s.folders) {
		places = append(places, faults.ShortPath(f.path))
		fromDir, _ := filepath.Rel(f.path, s.project.Abs(path))
		for _, name := range []string{fromDir, path} {
			if _, err := os.Lstat(filepath.Join(f.path, name)); err == nil && filepath.IsLocal(name) && strings.HasSuffix(name, extension) {
				saved := f.read(name)
				return saved, saved.Err
			}
		}
	}
	return Saved{}, fmt.Errorf("%s is no %s file in %s", path, extension, strings.Join(places, " or "))
}

func (f folder) list() ([]Saved, error) {
	files, err := os.ReadDir(f.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var found []Saved
	for _, file := range files {
		if name := file.Name(); !strings.HasSuffix(name, extension) || strings.HasPrefix(name, ".") || file.IsDir() {
			continue
		}
		saved := f.read(file.Name())
		if i := slices.IndexFunc(found, func(other Saved) bool { return other.Name == saved.Name }); i >= 0 {
			found[i].Script, found[i].Err = nil, fmt.Errorf(
				"%s and %s are both named %q",
				faults.ShortPath(found[i].Path),
				faults.ShortPath(saved.Path),
				saved.Name,
			)
		} else {
			found = append(found, saved)
		}
	}
	return found, nil
}

func (f folder) read(name string) Saved {
	saved := Saved{Name: strings.TrimSuffix(filepath.Base(name), extension), Path: filepath.Join(f.path, name), Origin: f.origin}
	root, err := os.OpenRoot(f.path)
	if saved.Err = err; err != nil {
		return saved
	}
	defer root.Close()
	if saved.Script, saved.Err = load(root.FS(), filepath.ToSlash(filepath.Clean(name)), saved.Path); saved.Err == nil {
		saved.Name = saved.Script.Name
	}
	return saved
}

// IsPath reports whether an argument that names a script is a path, and not a saved one's name.
func IsPath(argument string) bool {
	return strings.ContainsAny(argument, "./"+string(filepath.Separator))
}

// ReadFile returns the script in any file.
func ReadFile(path string) (*Script, error) {
	return load(os.DirFS(filepath.Dir(path)), filepath.Base(path), path)
}

func load(files fs.FS, name, path string) (*Script, error) {
	// UTF-16 takes up to twice the bytes, so this much shows that any file is past the limit.
	data, err := catalog.ReadFile(files, name, 2*MaxBytes+8)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", faults.ShortPath(path), source.Cause(err))
	}
	return Parse(source.Decode(path, data))
}
