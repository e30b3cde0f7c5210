package explain_test

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/explain"
)

var update = flag.Bool("update", false, "rewrite docs/faults.md")

// group is one block of constants in codes.go, titled by its comment.
type group struct {
	title string
	codes []faults.Code
}

func groups(t *testing.T) (all []group) {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), "../codes.go", nil, parser.ParseComments)
	must(t, err)
	for _, decl := range file.Decls {
		if block, ok := decl.(*ast.GenDecl); ok && block.Tok == token.CONST {
			g := group{title: strings.TrimRight(block.Doc.Text(), ".\n")}
			for _, spec := range block.Specs {
				g.codes = append(g.codes, faults.Code(strings.Trim(spec.(*ast.ValueSpec).Values[0].(*ast.BasicLit).Value, `"`)))
			}
			all = append(all, g)
		}
	}
	return all
}

func TestEveryCodeHasOnePage(t *testing.T) {
	var declared []faults.Code
	for _, g := range groups(t) {
		declared = append(declared, g.codes...)
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(declared)), slices.Sorted(slices.Values(explain.Codes()))); diff != "" {
		t.Errorf("-codes +pages:\n%s", diff)
	}
}

const introduction = `<!-- Made from faults/explain/pages by: go test ./faults/explain -update -->

# Faults

A fault is a mistake that combo finds before it spends a token. A code never
changes its meaning. ` + "`combo explain <code>`" + ` prints
an entry of this page. In the examples, ` + "`-` marks the mistake and `+` its repair." + `

A [warning](#warnings) is legal and probably wrong. The editor and ` + "`combo check`" + ` show up
to 1,000 for a flow, once it has no fault. A warning never keeps a flow from running,
and fails only ` + "`combo check --strict`" + `. In JSON, each file has a list ` + "`warnings`" + `
beside its ` + "`faults`" + `, of the same form.

| Subject | Codes |
|---|---|
`

func TestTheDocsAreThePages(t *testing.T) {
	var index, body strings.Builder
	for _, g := range groups(t) {
		var links []string
		fmt.Fprintf(&body, "\n## %s\n", g.title)
		for _, code := range g.codes {
			if code.IsWarning() != (g.title == "Warnings") {
				t.Errorf("%s is under %q, and its severity is %s", code, g.title, code.Severity())
			}
			page, _ := explain.Lookup(code)
			links = append(links, fmt.Sprintf("[%s](#%[1]s)", code))
			fmt.Fprintf(&body, "\n### %s\n\n%s", code, page.Markdown)
		}
		fmt.Fprintf(&index, "| %s | %s |\n", g.title, strings.Join(links, ", "))
	}
	const path = "../../docs/faults.md"
	want := introduction + index.String() + body.String()
	if *update {
		must(t, os.WriteFile(path, []byte(want), 0o644))
	}
	if got, _ := os.ReadFile(path); string(got) != want {
		t.Error("docs/faults.md is out of date: run go test ./faults/explain -update")
	}
}
