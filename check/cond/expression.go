package cond

import (
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// Expression computes a value of any type, and has no fault. It is safe for concurrent use.
type Expression struct {
	// Text is the expression as written, without YAML's quotes.
	Text    string
	Written source.Location
	// Tree has the expression's type at its root.
	Tree *Expr
	// Diffs are where it reads the tree's changes, which whoever evaluates it must fetch first.
	Diffs []Diff

	program program
}

// Diff is a read of `diff` or `diff.own`. The expression looks it up by that Address.
type Diff struct {
	Address string
	Span    source.Span
}

// CheckExpression reads the expression in a YAML value of r's file: a string, a number, a boolean, or a
// mapping of names to more of those. It returns nil when it has a fault, or reads what a mistake has left untyped.
func CheckExpression(r *findings.Report, v *syntax.Value, scope Scope, at string) *Expression {
	reader := expressionReader{report: r, scope: scope}
	tree := reader.value(v, at)
	if tree == nil || tree.Type.Partial() {
		return nil
	}
	return &Expression{Text: tree.Text, Written: r.File.At(v.StrSpan(r.File)), Tree: tree, Diffs: reader.diffs}
}

// TypeOfExpression returns the type that [CheckExpression] will give v, if it finds no fault. It asks typeAt only about the
// addresses that the type is made of, so that an expression may test a value whose own type depends on it.
// It adds no fault, unless the scope does.
func TypeOfExpression(file *source.File, v *syntax.Value, scope Scope, typeAt func(address string) *types.Type) *types.Type {
	reader := expressionReader{report: &findings.Report{File: file, Muted: true}, scope: scope, typeAt: typeAt}
	if tree := reader.value(v, ""); tree != nil {
		return tree.Type
	}
	return nil
}

// expressionReader makes one tree of a YAML value and all the expressions in it.
type expressionReader struct {
	report *findings.Report
	scope  Scope
	typeAt func(address string) *types.Type
	diffs  []Diff
}

func (r *expressionReader) typer(at string) *typer {
	return &typer{Report: r.report, dialect: dialect{isExpression: true}, scope: r.scope, at: at, typeAt: r.typeAt}
}

// value returns the typed tree of v, or nil.
func (r *expressionReader) value(v *syntax.Value, at string) *Expr {
	switch v.Kind {
	case syntax.String:
		return r.text(v, at)
	case syntax.Bool, syntax.Number:
		if _, isText := v.Data().(string); !isText {
			return &Expr{Op: Literal, Value: v.Data(), Type: literalType(v.Data()), Text: v.Text}
		}
	case syntax.Map:
		if len(v.Pairs) > 0 {
			return r.mapping(v, at)
		}
	case syntax.List:
		if strings.HasPrefix(r.report.File.At(v.Span).Text(), "[") {
			r.needsQuotes(v.Span, at, "YAML reads this as a list of its own, and not as an expression")
			return nil
		}
	case syntax.Null:
		// The fault below says so.
	}
	r.report.Add(faults.ConditionSyntax, at, v.Span, "an expression cannot be %s", v.Noun())
	return nil
}

func (r *expressionReader) needsQuotes(span source.Span, at, message string) {
	fault := r.report.Add(faults.ConditionSyntax, at, span, "%s", message)
	fault.Hint = "put quotes around the whole expression"
	if written := r.report.File.At(span).Text(); !strings.ContainsAny(written, "\r\n") {
		fault.Fix = faults.Replace("Put it in quotes", span, syntax.Quote(written))
	}
}

func (r *expressionReader) mapping(v *syntax.Value, at string) *Expr {
	if span, found := cutAtComma(r.report.File, v); found {
		r.needsQuotes(span, at, "between braces, YAML ends a value at its first comma")
		return nil
	}
	object := &Expr{Op: Object}
	var fields []types.Field
	var texts []string
	for _, pair := range v.Pairs {
		name, place := pair.Key.Text, findings.At(at, pair.Key.Text)
		if !syntax.IsName(name) {
			fault := r.report.Add(faults.ConditionSyntax, at, pair.Key.Span, "`%s` is not the name of a field", syntax.Clip(name))
			fault.Hint = "use " + syntax.NameRule
			fields = append(fields, types.Field{Name: name})
			continue
		}
		part := r.value(pair.Value, place)
		if part == nil {
			// The other fields keep their types, so that what reads them is still checked.
			part = &Expr{}
		}
		object.Keys = append(object.Keys, name)
		object.Args = append(object.Args, part)
		fields = append(fields, r.typer(place).declare(name, pair.Key.StrSpan(r.report.File), part.Type))
		texts = append(texts, name+": "+part.Text)
	}
	object.Type = types.Object(fields...)
	object.Text = "{ " + strings.Join(texts, ", ") + " }"
	return object
}

// cutAtComma finds a call that YAML has cut into several entries of a mapping, as in `{ a: rows.map(r, r.name) }`.
func cutAtComma(file *source.File, v *syntax.Value) (source.Span, bool) {
	unclosed := func(text string) int { return strings.Count(text, "(") - strings.Count(text, ")") }
	isCut := func(pair syntax.Pair) bool { return pair.Value.Style == syntax.Plain && unclosed(pair.Value.Text) > 0 }
	first := slices.IndexFunc(v.Pairs, isCut)
	if v.Style != syntax.Inline || first < 0 {
		return source.Span{}, false
	}
	start := v.Pairs[first].Value
	open := unclosed(start.Text)
	for _, pair := range v.Pairs[first+1:] {
		open += unclosed(file.At(pair.Key.Span).Text())
		if open == 0 && pair.Value.Kind == syntax.Null {
			return start.Span.To(pair.Key.Span), true
		}
	}
	return source.Span{}, false
}

func (r *expressionReader) text(v *syntax.Value, at string) *Expr {
	t, offsets := r.typer(at), v.Offsets(r.report.File)
	t.place = func(s source.Span) source.Span { return offsets.Span(s.Start, s.End) }
	before := len(t.Faults)
	tree, _ := t.read(v.Text)
	sound := tree != nil && t.operand(tree) != nil
	if sound && t.empty != nil && holdsNoItem(tree.Type, map[*types.Type]bool{}) {
		t.refuseEmpty(t.empty)
		sound = false
	}
	if t.quiet {
		t.Faults = t.Faults[:before]
		return nil
	}
	if len(t.Faults) > before {
		offerString(t.Faults[before], v)
	}
	if !sound {
		return nil
	}
	r.diffs = append(r.diffs, t.diffs...)
	if tree.isNode {
		// As in any address, a bare id is the node's output.
		return &Expr{Op: Select, Name: "output", Args: []*Expr{tree}, Type: outputOf(tree.Type).Type, Text: tree.Text}
	}
	return tree
}

// offerString fixes the fault of an expression that is only words, and so was probably meant as a string.
func offerString(fault *faults.Fault, v *syntax.Value) {
	text := v.Str()
	isWords := text != "" && !strings.ContainsAny(strings.TrimRight(text, ".!?"), ".()[]{}\"'\\+=<>&|!?$\r\n")
	// Without YAML's quotes, a word that is near a name, or is that of a node out of reach, is more likely that name.
	isName := v.Style == syntax.Plain && (fault.Fix != nil || fault.Related != nil || text == "item")
	if !isWords || isName || v.Style == syntax.Block {
		return
	}
	written := syntax.Quote(`"` + text + `"`)
	fault.Hint = "a string needs quotes of its own, inside those of YAML: " + syntax.Clip(written)
	fault.Fix = faults.Replace("Make it a string", v.Span, written)
}

func isAddress(text string) bool {
	names := strings.Split(text, ".")
	return !Reserved(names[0]) && !slices.ContainsFunc(names, func(name string) bool { return !syntax.IsName(name) })
}

// shortcut returns the type of a part without looking inside it, when only the type of the whole is wanted.
func (t *typer) shortcut(e *Expr) (*types.Type, bool) {
	if t.typeAt == nil {
		return nil, false
	}
	switch e.Op {
	case Has, All, Exists, Not, And, Or, Equal, NotEqual, Less, AtMost, Greater, AtLeast, In:
		return types.Boolean, true
	case Size:
		return types.Number, true
	case Select:
		if address, ok := t.address(e); ok {
			return t.typeAt(address), true
		}
	case Literal, Name, Variable, List, Filter, Map, Flatten, Join, ToString, Object, If, Add:
		// Their type is made of their parts'.
	}
	return nil, false
}

// address returns the address that a part is, if it is one.
func (t *typer) address(e *Expr) (string, bool) {
	if e.Op == Select {
		of, ok := t.address(e.Args[0])
		return of + "." + e.Name, ok
	}
	_, isVariable := t.variable(e.Name)
	return e.Name, e.Op == Name && !isVariable
}
