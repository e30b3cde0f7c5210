package engine

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/parser"
)

// A script runs as the body of a function, which gives it `await` and `return`.
// The opening shares its first line, so that line numbers hold.
const (
	opening = `(async function () { "use strict"; `
	closing = "\n})"
	// bodyName is the script's name in a stack. Its path could hold anything.
	bodyName = "<script>"
)

func (m *machine) compile() (*goja.Program, error) {
	tree, err := parser.ParseFile(nil, bodyName, opening+m.Body+closing, 0, parser.WithDisableSourceMaps)
	if err != nil {
		return nil, err
	}
	return goja.CompileAST(tree, false)
}

// placeIn returns the innermost place of a stack that is in the script, or else its path.
func (m *machine) placeIn(stack string) string {
	var at file.Position
	_, rest, _ := strings.Cut(stack, bodyName+":")
	if _, err := fmt.Sscanf(rest, "%d:%d", &at.Line, &at.Column); err != nil {
		return m.Path
	}
	return m.place(at)
}

// place names a position as the script's own text has it.
func (m *machine) place(at file.Position) string {
	if at.Line == 1 {
		at.Column = max(at.Column-len(opening), 1)
	}
	return fmt.Sprintf("%s:%d:%d", m.Path, at.Line, at.Column)
}

// syntaxError returns the place and the text of an error from [machine.compile].
func (m *machine) syntaxError(err error) (at, message string) {
	var position file.Position
	if list, ok := errors.AsType[parser.ErrorList](err); ok && len(list) > 0 {
		position, message = list[0].File.Position(list[0].Offset), list[0].Message
	} else if compiled, ok := errors.AsType[*goja.CompilerSyntaxError](err); ok && compiled.File != nil {
		position, message = compiled.File.Position(compiled.Offset), compiled.Message
	} else {
		return m.Path, err.Error()
	}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(m.Body), "\n")
	if position.Line > len(lines) {
		return m.Path, "SyntaxError: the script ends with a bracket too many or too few"
	}
	if line := strings.TrimSpace(lines[max(position.Line, 1)-1]); strings.HasPrefix(line, "import") || strings.HasPrefix(line, "export") {
		message += " (a script imports nothing, and exports only its meta)"
	}
	return m.place(position), "SyntaxError: " + message
}
