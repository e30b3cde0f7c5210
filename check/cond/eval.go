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
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"

	"github.com/combo-flows/combo/check/types"
)

// Eval evaluates the condition over the values that lookup gives. A condition
// that reads an absent value is an error, unless the other side of an `&&` or
// an `||`, or another item, decides it.
func (c *Condition) Eval(lookup func(name string) (any, bool)) (bool, error) {
	c.program.once.Do(func() { c.program.plan(c.Tree, false) })
	result, err := c.program.eval(lookup)
	return result == celtypes.True, err
}

// Eval computes the value, in the form that encoding/json gives. It fails as a condition does on an
// absent value, and when it would take more than [MaxSteps]. The value may share parts with those that it read.
func (x *Expression) Eval(lookup func(name string) (any, bool)) (any, error) {
	x.program.once.Do(func() { x.program.plan(x.Tree, true) })
	m := &meter{left: MaxSteps}
	result, err := x.program.eval(func(name string) (any, bool) {
		if name == meterName {
			return m, true
		}
		return lookup(name)
	})
	if err != nil {
		return nil, err
	}
	return native(result), nil
}

// program is a tree as cel-go runs it.
type program struct {
	once    sync.Once
	planned cel.Program
	planErr error
	// parts holds each part by the id that cel-go reports an error at. The first is the whole.
	parts []*Expr
}

func (p *program) eval(lookup activation) (ref.Val, error) {
	if p.planErr != nil {
		return nil, p.planErr
	}
	result, _, err := p.planned.Eval(lookup)
	if err != nil {
		return nil, p.explain(err)
	}
	return result, nil
}

func (p *program) explain(err error) error {
	if stopped, ok := errors.AsType[interpreter.EvalCancelledError](err); ok {
		return errors.New(stopped.Message)
	}
	part := p.parts[0].Text
	if failed, ok := errors.AsType[*celtypes.Err](err); ok && failed.NodeID() > 0 && int(failed.NodeID()) < len(p.parts) {
		part = p.parts[failed.NodeID()].Text
	}
	if field, ok := strings.CutPrefix(err.Error(), "no such key: "); ok {
		return fmt.Errorf("`%s` cannot be read, because `%s` is absent", part, field)
	}
	return fmt.Errorf("`%s` cannot be read: %w", part, err)
}

type activation func(name string) (any, bool)

func (a activation) ResolveName(name string) (any, bool) { return a(name) }

func (activation) Parent() interpreter.Activation { return nil }

var environment = sync.OnceValues(func() (*cel.Env, error) { return cel.NewEnv(functions()...) })

func (p *program) plan(tree *Expr, metered bool) {
	env, err := environment()
	if err != nil {
		p.planErr = err
		return
	}
	writer := planner{ExprFactory: ast.NewExprFactory(), parts: []*Expr{tree}, names: map[int64]*ast.ReferenceInfo{}, metered: metered}
	root := writer.expr(tree)
	if metered {
		root = writer.call(tree, resultFunction, root)
	}
	// Marked as checked, a name is looked up as it is, and not as each prefix of a dotted one.
	checked := ast.NewCheckedAST(ast.NewAST(root, nil), map[int64]*celtypes.Type{root.ID(): celtypes.DynType}, writer.names)
	p.parts = writer.parts
	p.planned, p.planErr = env.PlanProgram(checked)
}

// planner writes a typed tree as cel-go's.
type planner struct {
	ast.ExprFactory
	parts []*Expr
	names map[int64]*ast.ReferenceInfo
	// metered is set for an expression, whose work is counted.
	metered bool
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
		return p.literal(e, e.Value)
	case Name, Variable:
		return p.name(e, e.Name)
	case Select:
		return p.NewSelect(p.id(e), p.expr(e.Args[0]), e.Name)
	case Has:
		field := e.Args[0]
		return p.NewPresenceTest(p.id(e), p.expr(field.Args[0]), field.Name)
	case List:
		if p.metered {
			return p.call(e, List, p.args(e)...)
		}
		return p.NewList(p.id(e), p.args(e), nil)
	case All, Exists:
		return p.macro(e, p.walked(e), p.expr(e.Args[1]))
	case Size:
		return p.NewCall(p.id(e), string(Size), p.compared(e)...)
	case Not:
		return p.NewCall(p.id(e), operators.LogicalNot, p.args(e)...)
	case In:
		return p.NewCall(p.id(e), operators.In, p.compared(e)...)
	case And, Or, Equal, NotEqual, Less, AtMost, Greater, AtLeast:
		// cel-go names a binary operator by its spelling between two blanks, as in "_&&_".
		return p.NewCall(p.id(e), "_"+string(e.Op)+"_", p.compared(e)...)
	case If:
		return p.NewCall(p.id(e), operators.Conditional, p.args(e)...)
	case Filter, Map:
		return p.gather(e)
	case Object:
		var entries []ast.Expr
		for i, key := range e.Keys {
			entries = append(entries, p.literal(e, key), p.expr(e.Args[i]))
		}
		return p.call(e, Object, entries...)
	case Flatten, Join, ToString, Add:
		return p.call(e, e.Op, p.args(e)...)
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

func (p *planner) literal(e *Expr, value any) ast.Expr { return p.NewLiteral(p.id(e), wrap(value)) }

// call calls one of [functions].
func (p *planner) call(e *Expr, function Op, args ...ast.Expr) ast.Expr {
	return p.NewCall(p.id(e), functionName(function), append([]ast.Expr{p.name(e, meterName)}, args...)...)
}

// walked returns the list of a part that binds a variable, and pays for its body once for each item.
func (p *planner) walked(e *Expr) ast.Expr {
	list := p.expr(e.Args[0])
	if !p.metered {
		return list
	}
	return p.call(e, payFunction, list, p.literal(e, buildSteps+stepsOf(e.Args[1])))
}

// compared returns the arguments of a test or of `size`, and pays for those that cel-go will go through.
func (p *planner) compared(e *Expr) []ast.Expr {
	args := p.args(e)
	for i, arg := range e.Args {
		isSearched := e.Op == In && i == 1
		if p.metered && (isSearched || arg.Op != Literal && arg.Type.Kind == types.KindString) {
			args[i] = p.call(arg, payFunction, args[i], p.literal(e, 1))
		}
	}
	return args
}

// gather folds a list into the one that `filter` or `map` gives.
func (p *planner) gather(e *Expr) ast.Expr {
	const result = "@result"
	body := p.expr(e.Args[1])
	var step ast.Expr
	if e.Op == Map {
		step = p.call(e, keepFunction, p.name(e, result), body)
	} else {
		step = p.call(e, keepFunction, p.name(e, result), p.name(e, e.Name), body)
	}
	return p.NewComprehension(p.id(e), p.walked(e), e.Name, result,
		p.call(e, beginFunction), p.literal(e, true), step, p.call(e, endFunction, p.name(e, result)))
}
