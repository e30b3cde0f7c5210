package project

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/combo-flows/combo/check"
	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults/source"
)

// TestFile is a file of tests, not yet parsed, and the flow that it is named after.
type TestFile struct {
	File *source.File
	Flow *check.Result
}

// TestSuffixes end the names of test files.
var TestSuffixes = [...]string{".test.yaml", ".test.yml"}

// TestedFlow returns the name of the flow that a file tests, or false when it is no test file.
func TestedFlow(path string) (name string, isTest bool) {
	for _, suffix := range TestSuffixes {
		name, isTest = strings.CutSuffix(filepath.Base(path), suffix)
		if isTest {
			return name, name != "" && name[0] != '.'
		}
	}
	return "", false
}

func isTestFile(path string) bool {
	_, isTest := TestedFlow(path)
	return isTest
}

// Tests finds the test files that each argument names: one such file, those of a flow
// by its name or path, or all under a folder. With no argument, it finds the project's own.
func (p *Project) Tests(arguments ...string) ([]TestFile, error) {
	if len(arguments) == 0 {
		return p.ownTests(func(string) bool { return true })
	}
	files, err := p.expand(arguments)
	var found []TestFile
	for i := 0; err == nil && i < len(files); i++ {
		var more []TestFile
		if isTestFile(files[i]) {
			more, err = p.testFiles(files[i])
		} else if slices.Contains(arguments, files[i]) {
			more, err = p.testsOf(files[i])
		}
		found = append(found, more...)
	}
	return found, err
}

// ownTests returns the test files in the project's folder of flows, of the flows whose names pass a test.
func (p *Project) ownTests(wanted func(flow string) bool) ([]TestFile, error) {
	var paths []string
	for _, folder := range p.Checker.Catalog.Places.Flows {
		if folder.Origin != catalog.Project {
			continue
		}
		files, _ := fs.ReadDir(folder.FS, ".") // The catalogue has reported a folder that cannot be listed.
		for _, file := range files {
			if name, isTest := TestedFlow(file.Name()); isTest && wanted(name) {
				paths = append(paths, filepath.Join(folder.Path, file.Name()))
			}
		}
	}
	return p.testFiles(paths...)
}

// testFiles reads test files. The flow of each is the one beside it, else the catalogue's of that name.
func (p *Project) testFiles(paths ...string) ([]TestFile, error) {
	found := make([]TestFile, len(paths))
	return found, each(len(paths), func(i int) (err error) {
		dir := filepath.Dir(p.Abs(paths[i]))
		flow, _ := TestedFlow(paths[i])
		if p.holds(dir, flow+".md") {
			flow = filepath.Join(dir, flow+".md")
		}
		if found[i].Flow, err = p.Flow(flow); err == nil {
			found[i].File, err = readTests(p.folder(catalog.Beside, dir), filepath.Base(paths[i]))
		}
		return err
	})
}

// testsOf returns the project's test file for a flow, else the one beside the flow.
func (p *Project) testsOf(nameOrPath string) ([]TestFile, error) {
	if own, err := p.ownTests(func(flow string) bool { return flow == nameOrPath }); err != nil || len(own) > 0 {
		return own, err
	}
	result, err := p.Flow(nameOrPath)
	if err != nil {
		return nil, err
	}
	if result.Entry == nil {
		return nil, errors.New(result.Faults[0].Message)
	}
	for _, suffix := range TestSuffixes {
		if _, err := fs.Stat(result.Entry.Folder.FS, result.Name+suffix); err == nil {
			file, err := readTests(result.Entry.Folder, result.Name+suffix)
			return []TestFile{{file, result}}, err
		}
	}
	return nil, fmt.Errorf("there is no %s%s beside the flow; `combo paths --save` writes a first one", result.Name, TestSuffixes[0])
}

func readTests(folder catalog.Folder, name string) (*source.File, error) {
	path := folder.Entry(name).Path
	// Even as UTF-16, a file that is cut here is still past the parser's limit, and is refused.
	data, err := catalog.ReadFile(folder.FS, name, 2*syntax.MaxYAMLBytes+4)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, source.Cause(err))
	}
	return source.Decode(path, data), nil
}
