package docs

import (
	"flag"
	"go/ast"
	"go/types"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/combo-flows/combo/faults/source"
)

var proveLinter = flag.Bool("prove-linter", false, "add a member to each closed list in a copy of the module, and run golangci-lint on it")

// closedList is an enum whose every switch must name every member.
type closedList struct{ dir, typeName, newValue string }

var closedLists = []closedList{
	{"check/flow", "Kind", `"novel"`},
	{"check/flow", "Root", "99"},
	{"check/cond", "Op", `"novel"`},
	{"check/types", "Kind", `"novel"`},
	{"runner/internal/provider", "API", `"novel"`},
}

// The switches are found here by their syntax, so one that the linter's settings or a directive hide fails the test.
func TestLinterNamesEachSwitchThatLacksANewMember(t *testing.T) {
	if !*proveLinter {
		t.Skip("it compiles a copy of the module: `.ci/run lint` runs it")
	}
	s := moduleSources(t)
	dir := copyOfModule(t)
	for _, list := range closedLists {
		text := "package " + filepath.Base(list.dir) + "\n\nconst Novel" + list.typeName + " " + list.typeName + " = " + list.newValue + "\n"
		writeUnder(t, dir, filepath.Join(list.dir, "novel_"+list.typeName+".go"), text)
	}
	lint := exec.CommandContext(t.Context(), "golangci-lint", "run", "--enable-only=exhaustive", "--allow-serial-runners")
	lint.Dir = dir
	// A shared cache would answer for the same files with the paths of an earlier copy.
	lint.Env = append(lint.Environ(), "GOLANGCI_LINT_CACHE="+t.TempDir())
	out, err := lint.CombinedOutput()
	if lint.ProcessState == nil {
		t.Fatal(err)
	}
	said := strings.Split(filepath.ToSlash(string(out)), "\n")
	for _, list := range closedLists {
		member := filepath.Base(list.dir) + ".Novel" + list.typeName
		switches := s.complaints(s.switchesOver(list))
		if len(switches) == 0 {
			t.Errorf("no switch is over %s.%s", list.dir, list.typeName)
		}
		for _, found := range switches {
			place, _, _ := strings.Cut(found, " ")
			if !slices.ContainsFunc(said, func(line string) bool { return strings.HasPrefix(line, place) && strings.Contains(line, member) }) {
				t.Errorf("%s the linter does not say that this switch lacks %s", place, member)
			}
		}
		t.Logf("%d switches lack %s", len(switches), member)
	}
	if t.Failed() {
		t.Log(source.Head(string(out), 2000))
	}
}

// switchesOver is a rule that speaks of each switch with a case for a member of the list.
func (s sources) switchesOver(list closedList) func(ast.Node) string {
	pkg := filepath.Base(list.dir)
	members := slices.Collect(maps.Keys(s.constants(pkg, list.typeName)))
	return func(node ast.Node) string {
		statement, ok := node.(*ast.SwitchStmt)
		if !ok || statement.Tag == nil {
			return ""
		}
		qualifier := pkg + "."
		if filepath.Dir(s.set.Position(node.Pos()).Filename) == filepath.Join("..", list.dir) {
			qualifier = ""
		}
		for _, clause := range statement.Body.List {
			for _, value := range clause.(*ast.CaseClause).List {
				if name, found := strings.CutPrefix(types.ExprString(value), qualifier); found && slices.Contains(members, name) {
					return "a switch"
				}
			}
		}
		return ""
	}
}

// copyOfModule copies the module without what git ignores, such as npm's packages.
func copyOfModule(t *testing.T) string {
	t.Helper()
	listed, err := exec.CommandContext(t.Context(), "git", "-C", "..", "ls-files", "-z", "-co", "--exclude-standard").Output()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for name := range strings.SplitSeq(strings.TrimSuffix(string(listed), "\x00"), "\x00") {
		data, err := os.ReadFile(filepath.Join("..", name))
		if os.IsNotExist(err) {
			continue // It is deleted, and not yet staged.
		}
		if err != nil {
			t.Fatal(err)
		}
		writeUnder(t, dir, name, string(data))
	}
	return dir
}

func writeUnder(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
