package project

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/combo-flows/combo/check"
	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// Findings is the outcome of checking some files.
type Findings struct {
	Flows  []*check.Result
	Agents []*catalog.Agent
	// Tests are found and read. Checking them takes the dry run, which this package does not know.
	Tests []TestFile
}

// Check checks what each argument names: a flow by its name, a flow's, an
// agent's or a test file, or every such file under a folder. With no argument, it checks
// the project's own such files, and the files left in a `pipelines` folder.
func (p *Project) Check(arguments ...string) (Findings, error) {
	if len(arguments) == 0 {
		return p.checkProject()
	}
	files, err := p.expand(arguments)
	if err != nil {
		return Findings{}, err
	}
	return p.checkFiles(files)
}

// expand replaces each folder among the arguments with the files under it.
func (p *Project) expand(arguments []string) (files []string, err error) {
	for _, argument := range arguments {
		if info, err := fs.Stat(p.FS(p.Abs(argument)), "."); err != nil || !info.IsDir() || p.Checker.Catalog.Flow(argument) != nil {
			files = append(files, argument)
			continue
		}
		under, err := p.filesUnder(p.Abs(argument))
		if err != nil {
			return nil, err
		}
		files = append(files, under...)
	}
	return files, nil
}

func (p *Project) checkProject() (found Findings, err error) {
	for _, a := range p.Checker.Catalog.Agents() {
		for ; a != nil && a.Origin == catalog.Project; a = a.Shadows {
			found.Agents = append(found.Agents, a)
		}
	}
	others := func(entry *catalog.Entry) bool { return entry.Folder.Origin != catalog.Project }
	found.Flows, err = p.withPipelines(p.checkEntries(slices.DeleteFunc(p.Checker.Catalog.Flows(), others)))
	if err == nil {
		found.Tests, err = p.Tests()
	}
	return found, err
}

// Flows checks the flow that wins each name, by name, and then each file left in a `pipelines` folder.
func (p *Project) Flows() ([]*check.Result, error) {
	return p.withPipelines(p.checkEntries(p.Checker.Catalog.Flows()))
}

func (p *Project) checkEntries(entries []*catalog.Entry) []*check.Result {
	results := make([]*check.Result, len(entries))
	_ = each(len(entries), func(i int) error { // checking an entry cannot fail
		results[i] = p.Checker.Entry(entries[i])
		return nil
	})
	return results
}

func (p *Project) withPipelines(results []*check.Result) ([]*check.Result, error) {
	for _, folder := range p.folders(p.Dir, "pipelines") {
		old, err := catalog.New(catalog.Places{Flows: []catalog.Folder{folder}})
		if err != nil {
			return nil, err
		}
		for _, entry := range old.Flows() {
			results = append(results, &check.Result{Name: entry.Name, Entry: entry, Faults: []faults.Fault{{
				Code: faults.PipelineFormatRemoved, Location: entry.File().At(source.Span{}),
				Message: "pipelines are an older format, which no longer runs", Hint: "write it again as a flow, in the `flows` folder",
			}}})
		}
	}
	return results, nil
}

func (p *Project) checkFiles(files []string) (Findings, error) {
	tests, err := p.testFiles(slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !isTestFile(file) })...)
	if err != nil {
		return Findings{}, err
	}
	// A hook or a shell's pattern names every file of a folder, its README too.
	files = slices.DeleteFunc(files, func(file string) bool { return isTestFile(file) || IsPath(file) && p.isNote(file) })
	found := Findings{Flows: make([]*check.Result, len(files)), Agents: make([]*catalog.Agent, len(files))}
	err = each(len(files), func(i int) (err error) {
		if !IsPath(files[i]) || !p.isAgent(files[i]) {
			found.Flows[i], err = p.Flow(files[i])
			return err
		}
		checker, entry, err := p.Locate(files[i])
		if err == nil {
			found.Agents[i], _ = checker.Catalog.InspectAgent(entry)
		}
		return err
	})
	// Tests cannot be checked against a flow that has faults, so those are reported.
	for _, test := range tests {
		if test.Flow.Entry != nil && test.Flow.Flow == nil {
			found.Flows = append(found.Flows, test.Flow)
		}
	}
	return Findings{distinct(found.Flows), distinct(found.Agents), tests}, err
}

// isAgent reports whether a file that was named outright is to be checked as an agent.
func (p *Project) isAgent(path string) bool {
	kind := p.KindOf(path)
	return kind == AgentFile || kind == OtherFile && filepath.Base(filepath.Dir(p.Abs(path))) == "agents"
}

// filesUnder lists the flows, agents and test files under a folder.
func (p *Project) filesUnder(dir string) ([]string, error) {
	var files []string
	err := fs.WalkDir(p.FS(dir), ".", func(name string, file fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("cannot list %s: %w", filepath.Join(dir, name), source.Cause(err))
		case file.IsDir() && name != "." && IsPassedOver(filepath.Join(dir, name)):
			return fs.SkipDir
		case !file.IsDir() && (isTestFile(name) || p.KindOf(filepath.Join(dir, name)) != OtherFile):
			files = append(files, filepath.Join(dir, name))
		}
		return nil
	})
	if err == nil && files == nil {
		err = fmt.Errorf("there is no flow and no agent under %s", dir)
	}
	return files, err
}

// IsPassedOver reports whether a search for flows leaves out a folder that it comes upon.
func IsPassedOver(dir string) bool {
	name := filepath.Base(dir)
	return name == "node_modules" || name[0] == '.' && name != ".pi" || strings.HasSuffix(filepath.ToSlash(dir), "/.pi/runs")
}

// each runs work for 0 to n-1, on every processor.
func each(n int, work func(i int) error) error {
	// A goroutine for each file would grow a new stack for each.
	var group errgroup.Group
	var taken atomic.Int64
	for range min(n, runtime.GOMAXPROCS(0)) {
		group.Go(func() (err error) {
			for i := int(taken.Add(1)); i <= n && err == nil; i = int(taken.Add(1)) {
				err = work(i - 1)
			}
			return err
		})
	}
	return group.Wait()
}

// distinct drops the nils and the repeats of a list.
func distinct[T any](list []*T) []*T {
	seen := map[*T]bool{nil: true}
	return slices.DeleteFunc(list, func(item *T) bool {
		defer func() { seen[item] = true }()
		return seen[item]
	})
}
