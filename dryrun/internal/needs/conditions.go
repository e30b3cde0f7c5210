package needs

import (
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/combo-flows/combo/check/cond"
	"github.com/combo-flows/combo/check/types"
)

// term is one thing that a part of a condition can stand for: a literal, or a path from a name.
type term struct {
	literal any
	name    string
	path    []string
	// size is set when it is the size of what the path leads to.
	size bool
}

// terms follows one condition.
type terms struct {
	*Analysis
	reader
	// bound holds what each macro's variable stands for, and depth counts the macros around.
	bound map[string][]term
	depth int
}

func (a *Analysis) condition(r reader, c *cond.Condition) {
	if c != nil {
		terms{Analysis: a, reader: r}.boolean(c.Tree)
	}
}

func (t terms) boolean(e *cond.Expr) {
	switch e.Op {
	case cond.Not, cond.And, cond.Or:
		for _, arg := range e.Args {
			t.boolean(arg)
		}
	case cond.Has:
		t.probe(t.of(e.Args[0]), probe{})
	case cond.All, cond.Exists:
		inner := t
		inner.bound, inner.depth = map[string][]term{}, t.depth+1
		maps.Copy(inner.bound, t.bound)
		inner.bound[e.Name] = t.elements(e.Args[0], varies(e.Args[1], e.Name))
		inner.boolean(e.Args[1])
	case cond.In:
		t.compare(false, t.of(e.Args[0]), t.elements(e.Args[1], varies(e.Args[0])), e.Args[0].Type, e.Args[1].Type.Elem)
	case cond.Equal, cond.NotEqual, cond.Less, cond.AtMost, cond.Greater, cond.AtLeast:
		t.compare(e.Op != cond.Equal && e.Op != cond.NotEqual, t.of(e.Args[0]), t.of(e.Args[1]), e.Args[0].Type, e.Args[1].Type)
	default:
		t.probe(t.of(e), probe{value: &domain{}})
	}
}

func (t terms) compare(ordered bool, left, right []term, sides ...*types.Type) {
	isPath := func(x term) bool { return x.name != "" }
	related := slices.ContainsFunc(left, isPath) && slices.ContainsFunc(right, isPath)
	d := &domain{ordered: ordered, related: related}
	for _, side := range sides {
		for i := 0; d.related && side != nil && i < len(side.Values); i++ {
			d.literals = append(d.literals, side.Values[i])
		}
	}
	if d.related && t.depth > 1 {
		t.Doubts[t.site] = "it compares the items of lists with one another"
	}
	for _, x := range slices.Concat(left, right) {
		p := probe{value: d}
		if x.size {
			p, d.root().counted = probe{length: d}, true
		}
		if isPath(x) {
			if related {
				d.root().operands++
			}
			t.probe([]term{x}, p)
		} else {
			d.root().literals = append(d.root().literals, x.literal)
		}
	}
}

func (t terms) probe(all []term, p probe) {
	p.by = t.site
	for _, x := range all {
		if x.name != "" {
			t.name(t.reader, t.site, x.name, x.path, new(p))
		}
	}
}

// of returns what a part stands for. A list literal stands for its items, and a test for nothing more than it reads.
func (t terms) of(e *cond.Expr) (found []term) {
	switch e.Op {
	case cond.Literal:
		return []term{{literal: e.Value}}
	case cond.Name:
		return []term{{name: e.Name}}
	case cond.Variable:
		return t.bound[e.Name]
	case cond.Select:
		return step(t.of(e.Args[0]), e.Name)
	case cond.List:
		for _, item := range e.Args {
			found = append(found, t.of(item)...)
		}
	case cond.Size:
		found = t.sizes(e.Args[0])
	default:
		t.boolean(e)
	}
	return found
}

func (t terms) sizes(e *cond.Expr) []term {
	of := slices.Clone(t.of(e))
	if e.Op == cond.List {
		t.probe(of, probe{})
		return []term{{literal: float64(len(e.Args))}}
	}
	for i, x := range of {
		text, _ := x.literal.(string)
		of[i].size, of[i].literal = true, float64(utf8.RuneCountInString(text))
	}
	return of
}

// elements returns what the elements of a list stand for, and notes that one of them may decide.
// varying is set when what is sought in it can differ from one time to the next.
func (t terms) elements(list *cond.Expr, varying bool) []term {
	of := t.of(list)
	if list.Op == cond.List {
		t.probe(of, probe{})
		return of
	}
	if list.Op == cond.Variable && slices.ContainsFunc(of, func(x term) bool { return !slices.Contains(x.path, types.ElementStep) }) {
		t.Doubts[t.site] = "it goes through a list of lists that it writes itself"
		return nil
	}
	t.probe(of, probe{witness: true, anyMix: varying && slices.ContainsFunc(of, t.searchedAgain)})
	return step(of, types.ElementStep)
}

// searchedAgain reports whether a block, or a macro that does not lead to the list, brings the condition back to it.
func (t terms) searchedAgain(list term) bool {
	leading := 0
	for _, name := range list.path {
		if name == types.ElementStep {
			leading++
		}
	}
	return t.depth > leading || t.rereads(list.name)
}

// varies reports whether a part reads anything but literals and its own variables.
func varies(e *cond.Expr, own ...string) bool {
	switch e.Op {
	case cond.Name:
		return true
	case cond.Variable:
		return !slices.Contains(own, e.Name)
	case cond.All, cond.Exists:
		return varies(e.Args[0], own...) || varies(e.Args[1], append(slices.Clip(own), e.Name)...)
	default:
		return slices.ContainsFunc(e.Args, func(arg *cond.Expr) bool { return varies(arg, own...) })
	}
}

func step(from []term, name string) []term {
	to := make([]term, len(from))
	for i, x := range from {
		to[i] = term{name: x.name, path: slices.Concat(x.path, []string{name})}
	}
	return to
}
