package cond

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults/source"
)

// parse gives the tree of a condition whose tokens are all in the subset.
func parse(text string, tokens []token, d dialect) (*Expr, *mistake) {
	if len(tokens) == 0 {
		return nil, &mistake{message: "the condition is empty"}
	}
	b := treeBuilder{dialect: d, text: text, tokens: tokens, shape: shapeOf(tokens)}
	if b.shape.tree == nil {
		return nil, b.stuck()
	}
	tree, _ := b.expr(b.shape.tree.Expr())
	return tree, b.mistake
}

// treeBuilder puts a condition's names, values and spans back on its shape.
type treeBuilder struct {
	dialect
	text    string
	tokens  []token
	shape   shape
	mistake *mistake
}

// extent is the first and the last token of a part.
type extent struct{ first, last int }

func (b *treeBuilder) written(i int) string {
	return b.text[b.tokens[i].span.Start:b.tokens[i].span.End]
}

func (b *treeBuilder) is(i int, kind string) bool {
	return 0 <= i && i < len(b.tokens) && b.tokens[i].kind == kind
}

func (b *treeBuilder) refuse(span source.Span, message, hint string) {
	if b.mistake == nil {
		b.mistake = &mistake{span: span, message: message, hint: hint}
	}
}

// expr returns a part, and its extent with the brackets around it.
func (b *treeBuilder) expr(part ast.Expr) (*Expr, extent) {
	at := b.shape.token(part)
	e, in := &Expr{}, extent{at, at}
	add := func(parts ...ast.Expr) {
		for _, part := range parts {
			arg, argIn := b.expr(part)
			e.Args = append(e.Args, arg)
			in = extent{min(in.first, argIn.first), max(in.last, argIn.last)}
		}
	}
	switch part.Kind() {
	case ast.LiteralKind:
		e.Op, e.Value = Literal, b.tokens[at].value
	case ast.IdentKind:
		if strings.HasPrefix(part.AsIdent(), ".") {
			b.refuse(b.tokens[at].span, "a name does not start with a dot", "")
		}
		e.Op = Name
		e.Name = b.written(at)
		e.name = b.tokens[at].span
	case ast.SelectKind:
		e.Op = Select
		e.Name = b.written(at + 1)
		e.name = b.tokens[at+1].span
		in.last = at + 1
		add(part.AsSelect().Operand())
	case ast.ListKind:
		e.Op = List
		add(part.AsList().Elements()...)
		in.last = b.closing(at)
	case ast.MapKind:
		e.Op = Object
		for _, entry := range part.AsMap().Entries() {
			b.key(e, entry.AsMapEntry().Key())
			add(entry.AsMapEntry().Value())
		}
		in.last = b.closing(at)
	case ast.StructKind:
		b.refuse(b.tokens[at].span, "`{` is not expected here", "")
	default:
		if part.AsCall().IsMemberFunction() {
			add(part.AsCall().Target())
		}
		add(part.AsCall().Args()...)
		in = b.call(e, part.AsCall(), at, in)
	}
	e.whole = b.tokens[in.first].span.To(b.tokens[in.last].span)
	e.Text = b.text[e.whole.Start:e.whole.End]
	// Brackets after a word are a call's, and not this part's.
	for b.is(in.first-1, "(") && b.is(in.last+1, ")") && !b.is(in.first-2, word) {
		in = extent{in.first - 1, in.last + 1}
	}
	return e, in
}

// key adds the name of a field to an object.
func (b *treeBuilder) key(object *Expr, part ast.Expr) {
	key, _ := b.expr(part)
	name, _ := key.Value.(string)
	switch {
	case key.Op == Name && b.mistake == nil:
		quotedName := `"` + key.Name + `"`
		b.mistake = &mistake{key.whole, "the name of a field needs quotes here", "write `" + quotedName + "`", quotedName}
	case !syntax.IsName(name):
		b.refuse(key.whole, quoted(key)+" is not the name of a field", "between quotes, use "+syntax.NameRule)
	case slices.Contains(object.Keys, name):
		b.refuse(key.whole, "the field "+quoted(key)+" is given twice", "")
	}
	object.Keys = append(object.Keys, name)
	object.keys = append(object.keys, source.Span{Start: key.whole.Start + 1, End: key.whole.End - 1})
}

// closing returns the bracket that closes the one at i, or -1.
func (b *treeBuilder) closing(i int) int {
	for depth := 0; i < len(b.tokens); i++ {
		switch b.tokens[i].kind {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}

func (b *treeBuilder) call(e *Expr, call ast.CallExpr, at int, in extent) extent {
	switch call.FunctionName() {
	case operators.Index:
		in.last = b.closing(at)
		b.refuse(b.tokens[at].span.To(b.tokens[in.last].span), "a condition has no indexing",
			"test a list's items with `all` or `exists`, and read a field with a dot")
	case operators.LogicalNot:
		e.Op = Not
		// A run of `!` is one token. An even run undoes itself, but its operand must still be a boolean.
		if b.tokens[at].count()%2 == 0 {
			e.Args = []*Expr{{Op: Not, Args: e.Args, Text: e.Args[0].Text, whole: e.Args[0].whole}}
		}
	case word, "." + word:
		in = extent{min(in.first, at-1), b.closing(at)}
		e.name = b.tokens[at-1].span
		if call.IsMemberFunction() {
			b.macro(e, Op(b.written(at-1)))
		} else {
			b.function(e, Op(b.written(at-1)), call.FunctionName() == word)
		}
	default:
		e.Op = Op(b.tokens[at].kind)
	}
	return in
}

func (d dialect) callHint() string {
	if d.isExpression {
		return "there are `size(x)`, `has(a.b)` and `string(x)`, and a list has `all`, `exists`, `filter`, `map`, `flatten` and `join`"
	}
	return "there are `size(x)`, `has(a.b)`, `list.all(x, …)` and `list.exists(x, …)`"
}

func (b *treeBuilder) function(e *Expr, op Op, undotted bool) {
	e.Op = op
	switch {
	case b.isExpression && op == ToString && undotted:
		if len(e.Args) != 1 {
			b.refuse(e.name, "`string` takes one value", "")
		}
	case op != Size && op != Has || !undotted:
		b.refuse(e.name, fmt.Sprintf("a condition has no function `%s`", syntax.Clip(string(op))), b.callHint())
	case op == Size && len(e.Args) != 1:
		b.refuse(e.name, "`size` takes one list or string", "")
	case op == Has && (len(e.Args) != 1 || e.Args[0].Op != Select):
		b.refuse(e.name, "`has` takes one field", "as in `has(plan.output.note)`")
	}
}

func (b *treeBuilder) macro(e *Expr, op Op) {
	e.Op = op
	binds := op == All || op == Exists || b.isExpression && (op == Filter || op == Map)
	switch {
	case b.isExpression && op == Flatten:
		if len(e.Args) != 1 {
			b.refuse(e.name, "`flatten` takes nothing", "as in `lists.flatten()`")
		}
	case b.isExpression && op == Join:
		if len(e.Args) != 2 {
			b.refuse(e.name, "`join` takes the string to put between the items", `as in names.join(", ")`)
		}
	case !binds:
		b.refuse(e.name, fmt.Sprintf("a condition has no method `%s`", syntax.Clip(string(op))), b.callHint())
	case op == Map && (len(e.Args) != 3 || e.Args[1].Op != Name):
		b.refuse(e.name, "`map` takes a new name and a value", "as in `rows.map(r, r.name)`")
	case len(e.Args) != 3 || e.Args[1].Op != Name:
		b.refuse(e.name, fmt.Sprintf("`%s` takes a new name and a test", op), fmt.Sprintf("as in `rows.%s(r, r.ok)`", op))
	default:
		e.Name, e.name = e.Args[1].Name, e.Args[1].name
		e.Args = slices.Delete(e.Args, 1, 2)
	}
}

// stuck explains why the tokens do not parse. cel-go's own messages are lists of token names.
func (b *treeBuilder) stuck() *mistake {
	operatorFor := map[string]string{"and": "&&", "or": "||", "not": "!"}
	for i, t := range b.tokens {
		instead := operatorFor[strings.ToLower(b.written(i))]
		if t.kind == word && instead != "" && !b.is(i-1, ".") && !b.is(i+1, ".") {
			m := &mistake{span: t.span, message: fmt.Sprintf("`%s` is not an operator", b.written(i)), hint: "write `" + instead + "`"}
			if instead != "!" { // `!` binds tighter than `not` reads, and YAML may take it for a tag
				m.instead = instead
			}
			return m
		}
	}
	at, last := b.shape.stuckAt, len(b.tokens)-1
	if at <= last {
		return &mistake{span: b.tokens[at].span, message: fmt.Sprintf("`%s` is not expected here", syntax.Clip(b.written(at)))}
	}
	for i, t := range b.tokens {
		if (t.kind == "(" || t.kind == "[" || t.kind == "{") && b.closing(i) < 0 {
			return &mistake{span: t.span, message: fmt.Sprintf("this `%s` is never closed", t.kind)}
		}
	}
	return &mistake{span: b.tokens[last].span, message: fmt.Sprintf("the condition stops after `%s`", b.written(last))}
}
