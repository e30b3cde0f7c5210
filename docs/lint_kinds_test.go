package docs

import (
	"go/ast"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Under golangci-lint, gochecksumtype sees a sum type only in the package that declares it.
// This holds the switches over flow.Spec in all the others.
func TestLintSwitchesNameEveryNodeKind(t *testing.T) {
	hold(t, namesEvery(specTypes(t)))
}

// specTypes returns the types that implement flow.Spec, as another package writes them.
func specTypes(t *testing.T) []string {
	t.Helper()
	var specs []string
	for _, file := range moduleSources(t).files {
		for _, decl := range file.Decls {
			method, ok := decl.(*ast.FuncDecl)
			if ok && file.Name.Name == "flow" && method.Recv != nil && method.Name.Name == "kind" {
				receiver := types.ExprString(method.Recv.List[0].Type)
				specs = append(specs, "*flow."+strings.TrimPrefix(receiver, "*"))
			}
		}
	}
	if len(specs) == 0 {
		t.Fatal("no type of package flow has the method kind")
	}
	return specs
}

// namesEvery is the rule that a type switch which names one of the types names them all. A default counts for none.
func namesEvery(members []string) func(ast.Node) string {
	return func(node ast.Node) string {
		typeSwitch, ok := node.(*ast.TypeSwitchStmt)
		if !ok {
			return ""
		}
		missing := slices.Clone(members)
		for _, clause := range typeSwitch.Body.List {
			for _, named := range clause.(*ast.CaseClause).List {
				missing = slices.DeleteFunc(missing, func(member string) bool { return member == types.ExprString(named) })
			}
		}
		if len(missing) == 0 || len(missing) == len(members) {
			return ""
		}
		return "missing cases in switch of type flow.Spec: " + strings.Join(missing, ", ")
	}
}

func TestLintNamesEachTypeSwitchThatLacksANewKind(t *testing.T) {
	specs := specTypes(t)
	s := moduleSources(t)
	// A switch over flow.Spec is known here by its operand, and not by its cases as in the rule.
	overSpec := s.complaints(func(node ast.Node) string {
		typeSwitch, ok := node.(*ast.TypeSwitchStmt)
		if !ok || strings.Contains(filepath.ToSlash(s.set.Position(node.Pos()).Filename), "check/flow/") {
			return ""
		}
		for part := range ast.Preorder(typeSwitch.Assign) {
			if field, ok := part.(*ast.SelectorExpr); ok && field.Sel.Name == "Spec" {
				return "missing cases"
			}
		}
		return ""
	})
	named := strings.Join(s.complaints(namesEvery(append(specs, "*flow.Novel"))), "\n")
	for _, expected := range overSpec {
		if !strings.Contains(named, expected) {
			t.Errorf("the lint does not say %q", expected)
		}
	}
	if len(overSpec) == 0 {
		t.Error("no type switch is over flow.Spec")
	}
}
