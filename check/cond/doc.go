// Package cond is the subset of CEL that conditions are written in, as in `review.output.approved &&
// size(plan.output.tasks) > 0`.
//
// [Check] reads a condition in a flow, and asks a [Scope] what its names mean. [Compile] reads one
// that stands alone, such as a flag's value. Both give a [Condition], whose tree of [Expr] has a type
// and an [Op] at each part. [Condition.Eval] evaluates it.
//
// cel-go parses and evaluates. The typing is our own, because it must know enums and texts, and must
// treat all numbers as one type. A condition goes through these files in order:
//
//	scan.go     cuts the text into tokens, and refuses what is CEL but not in the subset
//	shape.go    has cel-go parse the kinds of the tokens, without their names and values
//	parse.go    puts the names, values and spans back, which gives the tree
//	typer.go    types the tree, with compare.go, and records each name for an editor
//	eval.go     writes the tree as cel-go's own, the first time that it is evaluated
//
// An [Expression] gives a value of any type. It is all that a condition can be, and can also build lists, objects and
// strings. [CheckExpression], in expression.go, reads one from YAML. build.go types what it adds, and
// functions.go computes that within [MaxSteps].
//
// To add a function, add its [Op] and accept it in parse.go. The linter then names each switch that
// must handle it, here and in the search for a flow's endings.
package cond
