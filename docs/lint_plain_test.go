package docs

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"testing"
)

// These are the rules of plain code that golangci-lint has no linter for.

func TestLintHeadersChangeNothing(t *testing.T) { hold(t, headerChangesNothing) }
func TestLintNoElseAfterAJump(t *testing.T)     { hold(t, noElseAfterAJump) }
func TestLintCmpOrOnlyChooses(t *testing.T)     { hold(t, cmpOrOnlyChooses) }

// headerChangesNothing lets the header of an `if` or a `switch` declare names, or keep an error, and do no more.
func headerChangesNothing(node ast.Node) string {
	var header ast.Stmt
	switch statement := node.(type) {
	case *ast.IfStmt:
		header = statement.Init
	case *ast.SwitchStmt:
		header = statement.Init
	case *ast.TypeSwitchStmt:
		header = statement.Init
	}
	if header == nil {
		return ""
	}
	assignment, ok := header.(*ast.AssignStmt)
	if ok && (assignment.Tok == token.DEFINE || isError(assignment.Lhs[len(assignment.Lhs)-1])) {
		return ""
	}
	return "the header has a side effect: give it a line of its own"
}

var errorName = regexp.MustCompile(`(\berr|Err)$`)

func isError(e ast.Expr) bool { return errorName.MatchString(types.ExprString(e)) }

func noElseAfterAJump(node ast.Node) string {
	statement, ok := node.(*ast.IfStmt)
	if !ok || statement.Else == nil || len(statement.Body.List) == 0 {
		return ""
	}
	switch statement.Body.List[len(statement.Body.List)-1].(type) {
	case *ast.ReturnStmt, *ast.BranchStmt:
		return "`else` follows a return, a continue or a break: drop it"
	}
	return ""
}

// onlyComputes matches the functions that are known to change nothing.
var onlyComputes = regexp.MustCompile(
	`^(len|min|max|new|string|u?int\d*|float64|(cmp|strings|strconv|slices|path|filepath|errors)\.\w+` +
		`|fmt\.(Sprint|Error)f?|os\.Getenv|context\.Cause)$` +
		`|\.(Check|Compare|Err|Error|Get|Str|String)$`)

// cmpOrOnlyChooses refuses a call after the first argument of cmp.Or. It reads as if the call were
// made only when those before it gave nothing, but Go makes it in any case.
func cmpOrOnlyChooses(node ast.Node) string {
	or, ok := node.(*ast.CallExpr)
	if !ok || types.ExprString(or.Fun) != "cmp.Or" || len(or.Args) == 0 {
		return ""
	}
	mayAct := func(argument ast.Expr) bool {
		call, ok := argument.(*ast.CallExpr)
		return ok && !onlyComputes.MatchString(types.ExprString(call.Fun))
	}
	if slices.ContainsFunc(or.Args[1:], mayAct) {
		return "cmp.Or makes every call, even after one gave a value: use plain steps, or errors.Join"
	}
	return ""
}

func TestLintRulesOnExamples(t *testing.T) {
	for _, example := range []struct {
		rule    func(ast.Node) string
		code    string
		refused bool
	}{
		{headerChangesNothing, "if n++; n > 0 {}", true},
		{headerChangesNothing, "if x.y = f(); x.y != nil {}", true},
		{headerChangesNothing, "switch f(); {}", true},
		{headerChangesNothing, "if v, ok := m[k]; ok {}", false},
		{headerChangesNothing, "if v, err = f(); err != nil {}", false},
		{noElseAfterAJump, "if a { return } else if b {}", true},
		{noElseAfterAJump, "for { if a { continue } else {} }", true},
		{noElseAfterAJump, "if a { f() } else {}", false},
		{cmpOrOnlyChooses, "cmp.Or(t.save(), t.copies.Inhabit())", true},
		{cmpOrOnlyChooses, "cmp.Or(t.save(), err)", false},
		{cmpOrOnlyChooses, "cmp.Or(cmp.Compare(a, b), cmp.Compare(c, d))", false},
	} {
		set := token.NewFileSet()
		file, err := parser.ParseFile(set, "", "package p; func _() { "+example.code+" }", 0)
		if err != nil {
			t.Fatal(err)
		}
		if got := (sources{set, []*ast.File{file}}).complaints(example.rule); (got != nil) != example.refused {
			t.Errorf("%s: got %q", example.code, got)
		}
	}
}
