package cond

import (
	"strings"
	"unicode/utf8"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// MaxLength is the most characters that a condition may have.
const MaxLength = 4096

// Condition is a condition with no fault. It is safe for concurrent use.
type Condition struct {
	// Text is the condition as written, trimmed.
	Text    string
	Written source.Location
	Tree    *Expr

	program program
}

// Op is what a part of a condition does. An operator is spelt as it is written.
type Op string

// The operations. Args says what each takes.
const (
	Literal  Op = "literal"  // Value
	Name     Op = "name"     // Name, from the scope
	Variable Op = "variable" // Name, bound by an enclosing All or Exists
	Select   Op = "."        // the field Name of Args[0]
	Has      Op = "has"      // whether Args[0], a Select, is present
	Size     Op = "size"     // of Args[0]
	List     Op = "list"     // of Args
	All      Op = "all"      // Args[1] for each Name in Args[0]
	Exists   Op = "exists"   // likewise
	Not      Op = "!"
	And      Op = "&&"
	Or       Op = "||"
	Equal    Op = "=="
	NotEqual Op = "!="
	Less     Op = "<"
	AtMost   Op = "<="
	Greater  Op = ">"
	AtLeast  Op = ">="
	In       Op = "in"

	// Only an [Expression] has these.

	Filter   Op = "filter"  // the items Name of Args[0] for which Args[1] holds
	Map      Op = "map"     // Args[1] for each Name in Args[0]
	Flatten  Op = "flatten" // the items of the lists in Args[0]
	Join     Op = "join"    // the strings in Args[0], with Args[1] between them
	ToString Op = "string"  // Args[0] as a string
	Object   Op = "{"       // each of Keys, with the value at its place in Args
	If       Op = "?"       // Args[1] if Args[0] holds, else Args[2]
	Add      Op = "+"
)

// Expr is a part of a condition or of an expression.
type Expr struct {
	Op   Op
	Args []*Expr
	Name string
	Keys []string
	// Value is a string, a float64 or a bool.
	Value any
	Type  *types.Type
	// Text is the part as written.
	Text string

	// whole and name are spans of the condition's text, not of its file.
	whole, name source.Span
	// keys holds the span of each of Keys.
	keys []source.Span
	// isNode is set for the id of a node that has ended.
	isNode bool
}

// Scope gives the names that a condition may read.
type Scope interface {
	// Resolve returns what a name written at span means. If it means nothing, it
	// adds a fault with that code and place, and returns false.
	Resolve(name string, span source.Span, code faults.Code, at string) (findings.Ref, bool)
	// Quiet reports whether a mistake elsewhere has made a name meaningless.
	Quiet(name string) bool
}

// Check reads the condition in a scalar of r's file, with its faults placed at
// at. It returns nil when it has a fault, or reads what a mistake has left untyped.
func Check(r *findings.Report, v *syntax.Value, scope Scope, at string) *Condition {
	offsets := v.Offsets(r.File)
	return check(r, v.Text, func(s source.Span) source.Span { return offsets.Span(s.Start, s.End) }, scope, at)
}

func check(r *findings.Report, text string, place func(source.Span) source.Span, scope Scope, at string) *Condition {
	t := typer{Report: r, scope: scope, at: at, place: place}
	tree, written := t.read(text)
	if tree == nil || !t.condition(tree) {
		return nil
	}
	return &Condition{Text: strings.TrimSpace(text), Written: r.File.At(written), Tree: tree}
}

// read returns the untyped tree of a text, or nil after reporting why it has none. written is its span in the file.
func (t *typer) read(text string) (tree *Expr, written source.Span) {
	trimmed := strings.TrimSpace(text)
	start := strings.Index(text, trimmed)
	written = t.place(source.Span{Start: start, End: start + len(trimmed)})
	if utf8.RuneCountInString(trimmed) > MaxLength {
		t.Exceed(written, "%s is longer than 4,096 characters", t.noun())
		return nil, written
	}
	tokens, mistake := scan(text, t.dialect)
	if nesting(tokens) > syntax.MaxNesting {
		t.Exceed(written, "%s is nested more than %d deep", t.noun(), syntax.MaxNesting)
		return nil, written
	}
	// Unlike CEL, an address may have a reserved word as a field.
	if mistake == nil || t.isExpression && isAddress(trimmed) {
		tree, mistake = parse(text, tokens, t.dialect)
	}
	if mistake != nil {
		t.refuse(mistake, text, tokens)
		return nil, written
	}
	return tree, written
}

// dialect says which of the two languages a text is in.
type dialect struct{ isExpression bool }

func (d dialect) noun() string {
	if d.isExpression {
		return "an expression"
	}
	return "a condition"
}

// reword returns a message about the syntax of a condition as it reads in the dialect.
func (d dialect) reword(message string) string {
	if !d.isExpression {
		return message
	}
	words := strings.NewReplacer("a condition", d.noun(), "the condition", "the expression", "whole condition", "whole expression")
	return words.Replace(message)
}

// Compile reads a condition that is all of a file, such as a flag's value. It
// may read the fields given, as bare names.
func Compile(file *source.File, names ...types.Field) (*Condition, []faults.Fault) {
	r := &findings.Report{File: file}
	c := check(r, file.Text, func(s source.Span) source.Span { return s }, fixedScope{r, types.Object(names...)}, "")
	return c, r.Sorted()
}

type fixedScope struct {
	*findings.Report
	names *types.Type
}

func (fixedScope) Quiet(string) bool { return false }

func (s fixedScope) Resolve(name string, span source.Span, code faults.Code, at string) (findings.Ref, bool) {
	var names []string
	for _, field := range s.names.Fields {
		names = append(names, field.Name)
	}
	field, found := s.names.Field(name)
	ref := findings.Ref{Role: findings.Value, Name: name, Span: span, Type: field.Type, Choices: findings.Choices(findings.Value, names...)}
	if !found {
		s.Suggest(s.Add(code, at, span, "nothing here is called `%s`", syntax.Clip(name)), ref)
	}
	return ref, found
}

// Reserved reports whether CEL keeps a word for itself.
func Reserved(word string) bool {
	switch word {
	case "as", "break", "const", "continue", "else", "false", "for", "function", "if", "import", "in", "let",
		"loop", "namespace", "null", "package", "return", "true", "var", "void", "while":
		return true
	}
	return false
}
