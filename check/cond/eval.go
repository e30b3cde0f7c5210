package cond

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	celtypes "github.com/google/cel-go/common/types"
	"github.com/google/cel-go/interpreter"
)

// Eval evaluates the condition over the values that lookup gives. A condition
// that reads an absent value is an error, unless the other side of an `&&` or
// an `||`, or another item, decides it.
func (c *Condition) Eval(lookup func(name string) (any, bool)) (bool, error) {
	c.planOnce.Do(c.plan)
	if c.planErr != nil {
		return false, c.planErr
	}
	result, _, err := c.program.Eval(activation(lookup))
	if err != nil {
		return false, c.explain(err)
	}
	return result == celtypes.True, nil
}

func (c *Condition) explain(err error) error {
	part := c.Text
	if failed, ok := errors.AsType[*celtypes.Err](err); ok && failed.NodeID() > 0 && int(failed.NodeID()) < len(c.planned) {
		part = c.planned[failed.NodeID()].Text
	}
	if field, ok := strings.CutPrefix(err.Error(), "no such key: "); ok {
		return fmt.Errorf("`%s` cannot be read, because `%s` is absent", part, field)
	}
	return fmt.Errorf("`%s` cannot be read: %w", part, err)
}

type activation func(name string) (any, bool)

func (a activation) ResolveName(name string) (any, bool) { return a(name) }

func (activation) Parent() interpreter.Activation { return nil }

var environment = sync.OnceValues(func() (*cel.Env, error) { return cel.NewEnv() })

func (c *Condition) plan() {
	env, err := environment()
	if err != nil {
		c.planErr = err
		return
	}
	p := planner{ExprFactory: ast.NewExprFactory(), parts: []*Expr{nil}, names: map[int64]*ast.ReferenceInfo{}}
	root := p.expr(c.Tree)
	// Marked as checked, a name is looked up as it is, and not as each prefix of a dotted one.
	tree := ast.NewCheckedAST(ast.NewAST(root, nil), map[int64]*celtypes.Type{root.ID(): celtypes.BoolType}, p.names)
	c.planned = p.parts
	c.program, c.planErr = env.PlanProgram(tree)
}

// planner writes a typed tree as cel-go's.
type planner struct {
	ast.ExprFactory
	parts []*Expr
	names map[int64]*ast.ReferenceInfo
}

func (p *planner) id(e *Expr) int64 {
	p.parts = append(p.parts, e)
	return int64(len(p.parts) - 1)
}

func (p *planner) name(e *Expr, name string) ast.Expr {
	id := p.id(e)
	p.names[id] = ast.NewIdentReference(name, nil)
	return p.NewIdent(id, name)
}

func (p *planner) expr(e *Expr) ast.Expr {
	switch e.Op {
	case Literal:
		return p.NewLiteral(p.id(e), celtypes.DefaultTypeAdapter.NativeToValue(e.Value))
	case Name, Variable:
		return p.name(e, e.Name)
	case Select:
		return p.NewSelect(p.id(e), p.expr(e.Args[0]), e.Name)
	case Has:
		field := e.Args[0]
		return p.NewPresenceTest(p.id(e), p.expr(field.Args[0]), field.Name)
	case List:
		return p.NewList(p.id(e), p.args(e), nil)
	case All, Exists:
		return p.macro(e, p.expr(e.Args[0]), p.expr(e.Args[1]))
	case Size:
		return p.NewCall(p.id(e), string(Size), p.args(e)...)
	case Not:
		return p.NewCall(p.id(e), operators.LogicalNot, p.args(e)...)
	case In:
		return p.NewCall(p.id(e), operators.In, p.args(e)...)
	case And, Or, Equal, NotEqual, Less, AtMost, Greater, AtLeast:
		// cel-go names a binary operator by its spelling between two blanks, as in "_&&_".
		return p.NewCall(p.id(e), "_"+string(e.Op)+"_", p.args(e)...)
	}
	panic("a condition was checked with an operation that cannot be evaluated: " + e.Op)
}

func (p *planner) args(e *Expr) []ast.Expr {
	args := make([]ast.Expr, len(e.Args))
	for i, arg := range e.Args {
		args[i] = p.expr(arg)
	}
	return args
}

// macro folds the test over the list with && or ||, until the result is decided.
func (p *planner) macro(e *Expr, list, test ast.Expr) ast.Expr {
	const result = "@result"
	step, undecided := operators.LogicalAnd, p.name(e, result)
	if e.Op == Exists {
		step = operators.LogicalOr
		undecided = p.NewCall(p.id(e), operators.LogicalNot, undecided)
	}
	return p.NewComprehension(p.id(e), list, e.Name, result,
		p.NewLiteral(p.id(e), celtypes.Bool(e.Op == All)),
		p.NewCall(p.id(e), operators.NotStrictlyFalse, undecided),
		p.NewCall(p.id(e), step, p.name(e, result), test),
		p.name(e, result))
}
