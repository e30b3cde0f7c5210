package cond

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/google/cel-go/cel"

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

	planOnce sync.Once
	program  cel.Program
	planErr  error
	// planned holds each part by the id that cel-go reports an error at.
	planned []*Expr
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
)

// Expr is a part of a condition.
type Expr struct {
	Op   Op
	Args []*Expr
	Name string
	// Value is a string, a float64 or a bool.
	Value any
	Type  *types.Type
	// Text is the part as written.
	Text string

	// whole and name are spans of the condition's text, not of its file.
	whole, name source.Span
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
	trimmed := strings.TrimSpace(text)
	start := strings.Index(text, trimmed)
	written := place(source.Span{Start: start, End: start + len(trimmed)})
	if utf8.RuneCountInString(trimmed) > MaxLength {
		r.Exceed(written, "a condition is longer than 4,096 characters")
		return nil
	}
	tokens, mistake := scan(text)
	if nesting(tokens) > syntax.MaxNesting {
		r.Exceed(written, "a condition is nested more than %d deep", syntax.MaxNesting)
		return nil
	}
	t := typer{Report: r, scope: scope, at: at, place: place}
	var tree *Expr
	if mistake == nil {
		tree, mistake = parse(text, tokens)
	}
	if mistake != nil {
		t.refuse(mistake, text, tokens)
		return nil
	}
	if !t.condition(tree) {
		return nil
	}
	return &Condition{Text: trimmed, Written: r.File.At(written), Tree: tree}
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
