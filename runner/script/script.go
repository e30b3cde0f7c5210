// Package script runs workflows that are written in JavaScript, for the shapes
// that a flow cannot write.
//
//	s, err := script.Parse(source.Decode(path, data))
//	result := s.Run(ctx, script.Options{Engine: engine, Scope: scope, Profile: find})
//
// The JavaScript runs in a child process, with a cap on its memory and its time,
// and with no file, network or process of its own: see package engine. The agents
// that it asks for run here, in a [compose.Team].
package script

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"

	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/runner/agent"
)

const (
	// MaxBytes is the length of the longest script.
	MaxBytes = 1 << 20
	// maxMetaBytes bounds what is parsed outside the engine, where no time or memory is capped.
	maxMetaBytes = 4 << 10
	metaExample  = `export const meta = { name: "review", description: "Review each changed file" }`
)

// The kinds of failure that are a script's own, beside those of its agents.
const (
	// Mistake is a syntax error, a value that was thrown, or a call that was refused.
	Mistake agent.Kind = "script"
	// Limit is a script that took too much time or memory, or made too many calls.
	Limit agent.Kind = "limit"
)

// Script is a workflow whose `meta` has been read. The rest is read when it runs.
type Script struct {
	Name, Description string
	File              *source.File
	// export is the offset of the word that the engine must not see.
	export int
}

var (
	metaStart = sync.OnceValue(func() *regexp.Regexp {
		const gap = `(?:[\s\v\p{Z}\x{FEFF}]|//[^\r\n]*[\r\n]|/\*(?:[^*]|\*+[^*/])*\*+/)`
		return regexp.MustCompile(`^` + gap + `*(export)` + gap + `+const` + gap + `+meta` + gap + `*=` + gap + `*(\{)`)
	})
	validName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`) })
)

// Parse reads a script's `meta`, and runs nothing. Its error is an [*agent.Failure].
func Parse(file *source.File) (*Script, error) {
	if len(file.Text) > MaxBytes {
		return nil, fail(Limit, faults.ShortPath(file.Path), "a script is at most %d MiB", MaxBytes>>20)
	}
	if invalid, found := file.FirstInvalid(); found {
		return nil, mistakeAt(file, invalid.Start, "this is not UTF-8 text")
	}
	start := metaStart().FindStringSubmatchIndex(file.Text)
	if start == nil {
		return nil, mistakeAt(file, 0, "a script starts with a literal such as: "+metaExample)
	}
	s := &Script{File: file, export: start[2]}
	meta := objectAt(file.Text[start[4]:])
	if meta == nil || !isLiteral(meta) {
		return nil, mistakeAt(
			file,
			start[4],
			fmt.Sprintf("meta is a plain literal of up to %d KiB, with no name or call in it, such as: %s", maxMetaBytes>>10, metaExample),
		)
	}
	s.Name, s.Description = textField(meta, "name"), strings.TrimSpace(textField(meta, "description"))
	switch {
	case !validName().MatchString(s.Name):
		return nil, mistakeAt(file, start[4], "meta needs a name of up to 64 lowercase letters, digits, _ and -")
	case s.Description == "":
		return nil, mistakeAt(file, start[4], "meta needs a description: what the script does, and when to use it")
	}
	return s, nil
}

// body returns the script as the body of a function.
func (s *Script) body() string {
	const word = "export"
	return s.File.Text[:s.export] + strings.Repeat(" ", len(word)) + s.File.Text[s.export+len(word):]
}

// objectAt returns the object that a text starts with, or nil.
func objectAt(text string) *ast.ObjectLiteral {
	for end := range min(len(text), maxMetaBytes) {
		if text[end] != '}' {
			continue
		}
		// No literal has an arrow outside a string, and the parser may take exponential time over many.
		if strings.Count(text[:end], "=>") > 8 {
			return nil
		}
		program, err := parser.ParseFile(nil, "", "("+text[:end+1]+")", 0, parser.WithDisableSourceMaps)
		if err != nil {
			continue
		}
		if statement, ok := program.Body[0].(*ast.ExpressionStatement); ok {
			object, _ := statement.Expression.(*ast.ObjectLiteral)
			return object
		}
	}
	return nil
}

func isLiteral(expression ast.Expression) bool {
	var parts []ast.Expression
	switch e := expression.(type) {
	case *ast.StringLiteral, *ast.NumberLiteral, *ast.BooleanLiteral, *ast.NullLiteral:
	case *ast.TemplateLiteral:
		return e.Tag == nil && len(e.Expressions) == 0
	case *ast.ArrayLiteral:
		parts = e.Value
	case *ast.ObjectLiteral:
		for _, property := range e.Value {
			parts = append(parts, property)
		}
	case *ast.PropertyKeyed:
		return !e.Computed && isLiteral(e.Value)
	default:
		return false
	}
	for _, part := range parts {
		if !isLiteral(part) {
			return false
		}
	}
	return true
}

// textField returns the text under a key of a literal. It is empty when there is none.
func textField(object *ast.ObjectLiteral, key string) (text string) {
	for _, property := range object.Value {
		if keyed, ok := property.(*ast.PropertyKeyed); ok && textOf(keyed.Key) == key {
			text = textOf(keyed.Value)
		}
	}
	return text
}

func textOf(literal ast.Expression) string {
	switch literal := literal.(type) {
	case *ast.StringLiteral:
		return literal.Value.String()
	case *ast.TemplateLiteral:
		return literal.Elements[0].Parsed.String()
	}
	return ""
}

func mistakeAt(file *source.File, offset int, message string) error {
	at := file.Position(offset)
	return fail(Mistake, fmt.Sprintf("%s:%d:%d", faults.ShortPath(file.Path), at.Line, at.Column), "%s", message)
}

// fail returns a failure at a place in a script.
func fail(kind agent.Kind, at, format string, args ...any) *agent.Failure {
	return &agent.Failure{Kind: kind, Message: at + ": " + fmt.Sprintf(format, args...)}
}
