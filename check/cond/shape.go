package cond

import (
	"strings"
	"sync"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/parser"
)

// cell is the room that each token gets in a shape.
const cell = 3

// A shape is cel-go's parse of a condition's token kinds, without its names and
// values: `a . a == 0`. An offset in it gives a token, so spans need no
// conversion. And conditions come in few shapes, so most need no parse of their own.
type shape struct {
	tree *ast.AST
	// stuckAt is the first token that does not parse, when tree is nil.
	stuckAt int
}

var celParser = sync.OnceValue(func() *parser.Parser {
	// The options are constants, which it accepts. Length and nesting are already bounded.
	p, _ := parser.NewParser(parser.MaxRecursionDepth(-1), parser.ErrorRecoveryLimit(1))
	return p
})

var shapes struct {
	sync.Mutex
	byText map[string]shape
	// tokens counts those of all the shapes.
	tokens int
}

func shapeOf(tokens []token) shape {
	var cells strings.Builder
	cells.Grow(cell * len(tokens))
	for _, t := range tokens {
		cells.WriteString(t.kind)
		cells.WriteString(strings.Repeat(" ", cell-len(t.kind)))
	}
	text := cells.String()

	shapes.Lock()
	s, known := shapes.byText[text]
	shapes.Unlock()
	if !known {
		s = parseShape(text)
		remember(text, s)
	}
	return s
}

func parseShape(text string) shape {
	tree, problems := celParser().Parse(common.NewTextSource(text))
	if all := problems.GetErrors(); len(all) > 0 {
		return shape{stuckAt: max(all[0].Location.Column(), 0) / cell}
	}
	return shape{tree: tree}
}

func remember(text string, s shape) {
	const mostTokens = 1 << 16
	shapes.Lock()
	defer shapes.Unlock()
	if shapes.byText == nil || shapes.tokens >= mostTokens {
		shapes.byText, shapes.tokens = map[string]shape{}, 0
	}
	shapes.tokens += len(text) / cell
	shapes.byText[text] = s
}

// token returns the index of the token that cel-go places a part at: a name, a
// literal, an operator, the dot of a field, or the opening bracket of a call or a list.
func (s shape) token(part ast.Expr) int {
	offsets, _ := s.tree.SourceInfo().GetOffsetRange(part.ID())
	return int(offsets.Start) / cell
}
