package docs

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/combo-flows/combo/"

// tableUnder returns the names in backticks of each cell of the table under a heading of architecture.md.
func tableUnder(t *testing.T, heading string) (rows [][][]string) {
	t.Helper()
	page, err := os.ReadFile("architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	name := regexp.MustCompile("`([^`]+)`")
	for line := range strings.Lines(section) {
		if !strings.HasPrefix(line, "| `") {
			continue
		}
		var row [][]string
		for _, cell := range strings.Split(line, "|")[1:] {
			var names []string
			for _, match := range name.FindAllStringSubmatch(cell, -1) {
				names = append(names, match[1])
			}
			row = append(row, names)
		}
		rows = append(rows, row)
	}
	if rows == nil {
		t.Fatalf("there is no table under %s", heading)
	}
	return rows
}

// graph returns one of go list's fields for each package, without those that only serve tests.
func graph(t *testing.T, field string) map[string][]string {
	t.Helper()
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	forTests := []string{"checktest", "flowgen", "gittest", "modeltest", "docs"}
	packages := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "")) {
		names := strings.Fields(line)
		if !slices.Contains(forTests, names[0][strings.LastIndex(names[0], "/")+1:]) {
			packages[names[0]] = names[1:]
		}
	}
	return packages
}

func covers(name, pkg string) bool { return strings.HasPrefix(pkg+"/", name+"/") }

func TestPackagesKeepToTheirTable(t *testing.T) {
	forbidden := map[string][]string{}
	for _, row := range tableUnder(t, "Packages") {
		for _, name := range row[0] {
			forbidden[name] = row[2]
		}
	}
	// rowOf gives the longest name in the table that covers a package, else the package itself.
	rowOf := func(pkg string) string {
		for name := pkg; ; name = name[:strings.LastIndex(name, "/")] {
			if forbidden[name] != nil {
				return name
			}
			if !strings.Contains(name, "/") {
				return pkg
			}
		}
	}
	packages := graph(t, "Deps")
	for pkg, reached := range packages {
		if forbidden[rowOf(pkg)] == nil {
			t.Errorf("%s has no row", pkg)
		}
		for _, dependency := range reached {
			if slices.Contains(forbidden[rowOf(pkg)], rowOf(dependency)) {
				t.Errorf("%s reaches %s", pkg, dependency)
			}
		}
	}
}

func TestEachLibraryHasOneUser(t *testing.T) {
	packages := graph(t, "Imports")
	for _, row := range tableUnder(t, "Libraries") {
		for pkg, imports := range packages {
			for _, library := range row[0] {
				uses := slices.ContainsFunc(imports, func(imported string) bool { return covers(library, imported) })
				if uses && !slices.ContainsFunc(row[1], func(owner string) bool { return covers(owner, pkg) }) {
					t.Errorf("%s imports %s, which belongs to %s", pkg, library, row[1])
				}
			}
		}
	}
}

// What a program can import is a promise, so a new package goes under internal unless the manual describes it.
func TestFewPackagesCanBeImported(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{if .GoFiles}}{{.ImportPath}}{{end}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	public := slices.DeleteFunc(strings.Fields(string(out)), func(pkg string) bool {
		return covers(module+"cmd", pkg) || strings.Contains(pkg+"/", "/internal/")
	})
	if most := 40; len(public) > most {
		t.Errorf("%d packages can be imported, and %d may: %s", len(public), most, public)
	}
}
