package needs

import (
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/combo-flows/combo/check/cond"
	"github.com/combo-flows/combo/check/types"
)

// term is one thing that a part of a condition can stand for: a literal, or a path under a name.
// A part may stand for several: in `[a, b].all(x, x > 1)`, x stands for both a and b.
type term struct {
	literal any
	// A path starts at a name, or at a value that an expression has built. A literal has neither.
	name  string
	built *built
	path  []string
	// size is set when the term is the size of what the path leads to.
	size bool
}

func (t term) isPath() bool { return t.name != "" || t.built != nil }

// condition turns the parts of one condition into readings.
type condition struct {
	*Analysis
	when moment
	// variables holds what the variable of each enclosing `all` and `exists` stands for, and depth counts those.
	variables map[string][]term
	depth     int
	// isExpression is set in a `value`, where a list literal is a value like any other.
	isExpression bool
}

func (a *Analysis) traceCondition(when moment, c *cond.Condition) {
	condition{Analysis: a, when: when}.test(c.Tree)
}

// test traces a part that is taken as true or false.
func (c condition) test(e *cond.Expr) {
	c.read(c.terms(e), reading{value: &group{}})
}

// terms traces the readings that a part makes, and returns what the part stands for. A list literal stands
// for its items. An operator stands for nothing, since what it gives follows from what it has read.
//
// It and its helpers go on only to the arguments of e, never to e itself, so they end whatever the operator.
func (c condition) terms(e *cond.Expr) []term {
	switch e.Op {
	case cond.Literal:
		return []term{{literal: e.Value}}
	case cond.Name:
		return []term{{name: e.Name}}
	case cond.Variable:
		return c.variables[e.Name]
	case cond.Select:
		return selectField(c.terms(e.Args[0]), e.Name)
	case cond.Filter, cond.Map, cond.Flatten, cond.Join, cond.ToString, cond.Object, cond.If, cond.Add:
		return c.build(e)
	case cond.List:
		if c.isExpression {
			return c.build(e)
		}
		var items []term
		for _, item := range e.Args {
			items = append(items, c.terms(item)...)
		}
		return items
	case cond.Size:
		return c.sizes(e.Args[0])
	case cond.Has:
		c.read(c.terms(e.Args[0]), reading{})
		return nil
	case cond.Not, cond.And, cond.Or:
		for _, arg := range e.Args {
			c.test(arg)
		}
		return nil
	case cond.All, cond.Exists:
		list, body := e.Args[0], e.Args[1]
		elements := c.scan(list, varies(body, e.Name))
		c.with(e.Name, elements).test(body)
		return nil
	case cond.In:
		sought, list := e.Args[0], e.Args[1]
		left := c.terms(sought)
		right := c.scan(list, varies(sought))
		c.compare(&group{}, left, right, sought.Type, list.Type.Elem)
		return nil
	case cond.Equal, cond.NotEqual:
		c.compareArgs(&group{}, e)
		return nil
	case cond.Less, cond.AtMost, cond.Greater, cond.AtLeast:
		c.compareArgs(&group{byOrder: true}, e)
		return nil
	}
	// The linter asks for a case for each operator. Until a new one has it, the search must not claim to be exhaustive.
	c.doubt("it uses `" + string(e.Op) + "`, which the search does not know")
	return nil
}

func (c condition) doubt(why string) { c.Doubts[c.when.site] = why }

// with returns the condition as the body of an `all` or an `exists` sees it.
func (c condition) with(variable string, elements []term) condition {
	variables := map[string][]term{}
	maps.Copy(variables, c.variables)
	variables[variable] = elements
	c.variables = variables
	c.depth++
	return c
}

// read traces a reading of each term that is a path.
func (c condition) read(terms []term, r reading) {
	r.by = c.when.site
	for _, t := range terms {
		// Each gets a copy, since the analysis tells readings apart by their address.
		if t.built != nil {
			t.built.trace(t.path, new(r))
		} else if t.isPath() {
			c.traceName(c.when, c.when.site, t.name, t.path, new(r))
		}
	}
}

func (c condition) compareArgs(g *group, e *cond.Expr) {
	left := c.terms(e.Args[0])
	right := c.terms(e.Args[1])
	c.compare(g, left, right, e.Args[0].Type, e.Args[1].Type)
}

// compare puts both sides of a comparison in the new group g. A side's type may be nil.
func (c condition) compare(g *group, left, right []term, leftType, rightType *types.Type) {
	pairwise := slices.ContainsFunc(left, term.isPath) && slices.ContainsFunc(right, term.isPath)
	if pairwise {
		g.pairwise = true
		// A string that is compared with an enum must be able to equal each of its values.
		g.addEnumValues(leftType)
		g.addEnumValues(rightType)
		if c.depth > 1 {
			c.doubt("it compares the items of lists with one another")
		}
	}
	isOtherLiteral := func(t term) bool { return !t.isPath() && t.literal != 0.0 }
	againstZero := !pairwise && !slices.ContainsFunc(slices.Concat(left, right), isOtherLiteral)
	for _, t := range slices.Concat(left, right) {
		// Tracing a term may merge g into another group, so its root is looked up each time.
		root := g.root()
		r := reading{value: g, againstZero: againstZero}
		if t.size {
			r = reading{length: g, againstZero: againstZero}
			root.hasCount = true
		}
		if !t.isPath() {
			root.literals = append(root.literals, t.literal)
			continue
		}
		if pairwise {
			root.operands++
		}
		c.read([]term{t}, r)
	}
}

// sizes returns what the size of a part stands for.
func (c condition) sizes(of *cond.Expr) []term {
	terms := c.terms(of)
	if of.Op == cond.List && !c.isExpression {
		// Its size is known, but an item that is absent still fails the condition.
		c.read(terms, reading{})
		return []term{{literal: float64(len(of.Args))}}
	}
	sizes := slices.Clone(terms)
	for i, t := range terms {
		text, _ := t.literal.(string)
		sizes[i].literal = float64(utf8.RuneCountInString(text))
		sizes[i].size = true
	}
	return sizes
}

// scan notes that the condition goes through a list, and returns what its elements stand for.
// soughtVaries says that what it looks for can differ from one time to the next.
func (c condition) scan(list *cond.Expr, soughtVaries bool) []term {
	isComputed := func(item *cond.Expr) bool { return item.Op != cond.Literal }
	if list.Op == cond.List && !slices.ContainsFunc(list.Args, isComputed) {
		// Its items are best known as the literals that they are.
		c.isExpression = false
	}
	terms := c.terms(list)
	if list.Op == cond.List && !c.isExpression {
		c.read(terms, reading{})
		return terms
	}
	// A variable that is no element of a named list came from a list literal, whose nesting the terms have lost.
	fromLiteral := func(t term) bool { return !slices.Contains(t.path, types.ElementStep) }
	if list.Op == cond.Variable && slices.ContainsFunc(terms, fromLiteral) {
		c.doubt("it goes through a list of lists that it writes itself")
		return nil
	}
	return c.scanTerms(terms, soughtVaries)
}

// scanTerms is scan for a list whose terms are known.
func (c condition) scanTerms(terms []term, soughtVaries bool) []term {
	c.read(terms, reading{scans: true, everyMix: soughtVaries && slices.ContainsFunc(terms, c.scannedAgain)})
	return selectField(terms, types.ElementStep)
}

// scannedAgain reports whether this scan can meet the same list more than once.
func (c condition) scannedAgain(list term) bool {
	// Each enclosing `all` or `exists` that leads to the list gives another list each time round. Any other repeats the scan.
	leading := 0
	for _, step := range list.path {
		if step == types.ElementStep {
			leading++
		}
	}
	return c.depth > leading || c.when.rereads(list.name)
}

// varies reports whether a part reads anything but literals and the variables in own.
func varies(e *cond.Expr, own ...string) bool {
	switch e.Op {
	case cond.Literal:
		return false
	case cond.Name:
		return true
	case cond.Variable:
		return !slices.Contains(own, e.Name)
	case cond.All, cond.Exists, cond.Filter, cond.Map:
		return varies(e.Args[0], own...) || varies(e.Args[1], append(slices.Clip(own), e.Name)...)
	case cond.Select, cond.Has, cond.Size, cond.List, cond.Not, cond.And, cond.Or, cond.In,
		cond.Equal, cond.NotEqual, cond.Less, cond.AtMost, cond.Greater, cond.AtLeast,
		cond.Flatten, cond.Join, cond.ToString, cond.Object, cond.If, cond.Add:
		// They bind no variable, so their arguments tell.
	}
	return slices.ContainsFunc(e.Args, func(arg *cond.Expr) bool { return varies(arg, own...) })
}

// selectField returns the terms that lie one step under these.
func selectField(terms []term, name string) []term {
	under := make([]term, len(terms))
	for i, t := range terms {
		under[i] = term{name: t.name, built: t.built, path: slices.Concat(t.path, []string{name})}
	}
	return under
}
