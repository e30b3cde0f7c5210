package docs

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// sources is Go files as syntax alone, which is quick to get and needs no other program.
type sources struct {
	set   *token.FileSet
	files []*ast.File
}

var parseModule = sync.OnceValues(func() (sources, error) {
	s := sources{set: token.NewFileSet()}
	err := filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := entry.Name()
		hidden := strings.HasPrefix(name, ".") && name != ".."
		if entry.IsDir() && (hidden || name == "node_modules" || name == "testdata") {
			return fs.SkipDir
		}
		if !strings.HasSuffix(name, ".go") {
			return nil
		}
		file, err := parser.ParseFile(s.set, path, nil, parser.SkipObjectResolution)
		s.files = append(s.files, file)
		return err
	})
	return s, err
})

// moduleSources returns every Go file of the module, tests and other systems' files included.
func moduleSources(t *testing.T) sources {
	t.Helper()
	s, err := parseModule()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// complaints returns all that a rule says about the nodes of the files, each after its place.
func (s sources) complaints(rule func(ast.Node) string) []string {
	var all []string
	for _, file := range s.files {
		for node := range ast.Preorder(file) {
			if complaint := rule(node); complaint != "" {
				place := strings.TrimPrefix(filepath.ToSlash(s.set.Position(node.Pos()).String()), "../")
				all = append(all, place+": "+complaint)
			}
		}
	}
	return all
}

// hold fails the test for each place in the module that breaks a rule.
func hold(t *testing.T, rule func(ast.Node) string) {
	t.Helper()
	if all := moduleSources(t).complaints(rule); len(all) > 0 {
		t.Error("\n" + strings.Join(all, "\n"))
	}
}
