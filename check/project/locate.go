package project

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/combo-flows/combo/check"
	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/faults"
)

// IsPath reports whether an argument that names a flow is a path, and not a name in the catalogue.
func IsPath(argument string) bool {
	return strings.HasSuffix(argument, ".md") || strings.ContainsAny(argument, "/"+string(filepath.Separator))
}

// Flow checks the flow that has a name, or that is at a path. One that is not found has an `unknown-flow` fault.
func (p *Project) Flow(nameOrPath string) (*check.Result, error) {
	if !IsPath(nameOrPath) {
		return p.Checker.Flow(nameOrPath), nil
	}
	checker, entry, err := p.Locate(nameOrPath)
	if err != nil {
		return nil, err
	}
	if !p.holds(entry.Folder.Path, filepath.Base(entry.Path)) {
		fault := faults.Fault{Code: faults.UnknownFlow, Message: "there is no file `" + nameOrPath + "`"}
		return &check.Result{Name: entry.Name, Faults: []faults.Fault{fault}}, nil
	}
	return checker.Entry(entry), nil
}

// Locate returns the flow or the agent at a path, which need not exist, and the
// checker that sees what that file sees: the project found from the file and,
// for a file outside that project's folders, its own folder and the agents beside that.
func (p *Project) Locate(path string) (*check.Checker, *catalog.Entry, error) {
	dir, name := filepath.Dir(p.Abs(path)), filepath.Base(path)
	checker, err := p.checkerFor(dir)
	if err != nil {
		return nil, nil, err
	}
	places := checker.Catalog.Places
	folder, _ := findFolder(slices.Concat(places.Agents, places.Flows), dir)
	entry := folder.Entry(name)
	for listed := checker.Catalog.Flow(entry.Name); listed != nil; listed = listed.Shadows {
		if listed.Path == entry.Path {
			return checker, listed, nil
		}
	}
	return checker, entry, nil
}

func findFolder(folders []catalog.Folder, dir string) (catalog.Folder, bool) {
	for _, folder := range slices.Backward(folders) {
		if folder.Origin != catalog.Shipped && sameFolder(folder.Path, dir) {
			return folder, true
		}
	}
	return catalog.Folder{}, false
}

func (p *Project) checkerFor(dir string) (*check.Checker, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if checker := p.beside[dir]; checker != nil {
		return checker, nil
	}
	places := p.places(dir)
	if _, known := findFolder(slices.Concat(places.Agents, places.Flows), dir); !known {
		agents := filepath.Join(filepath.Dir(dir), "agents")
		places.Flows = append(places.Flows, p.folder(catalog.Beside, dir))
		if info, err := fs.Stat(p.FS(agents), "."); err == nil && info.IsDir() {
			places.Agents = append(places.Agents, p.folder(catalog.Beside, agents))
			places.NewAgents = agents
		}
	}
	checker := p.Checker
	if !samePlaces(places, checker.Catalog.Places) {
		c, err := catalog.New(places)
		if err != nil {
			return nil, err
		}
		checker = check.New(c)
	}
	p.beside[dir] = checker
	return checker, nil
}

func samePlaces(a, b catalog.Places) bool {
	return slices.EqualFunc(slices.Concat(a.Flows, a.Agents, a.Skills), slices.Concat(b.Flows, b.Agents, b.Skills),
		func(a, b catalog.Folder) bool { return a.Path == b.Path })
}

// MissingScripts returns a fault for each script that a flow runs and that does not exist.
func (p *Project) MissingScripts(result *check.Result) []faults.Fault {
	root := p.ScriptRoot()
	return result.MissingScripts(root, func(script string) bool {
		info, err := fs.Stat(p.FS(root), script)
		return err == nil && !info.IsDir()
	})
}
