package flowgen

import (
	"fmt"
	"slices"
	"strings"
)

func (g *generator) value(_ string, p place) (object, []fact) {
	// A value whose type came from `previous` could depend on itself.
	p.facts = slices.DeleteFunc(slices.Clone(p.facts), func(f fact) bool { return strings.Contains(f.path, "previous") })
	first, f := g.expression(p, 2)
	if !g.chance(4) {
		return object{"value": first}, []fact{f}
	}
	second, other := g.expression(p, 1)
	f.path = ".a"
	other.path = ".b"
	return object{"value": object{"a": first, "b": second}}, []fact{f, other}
}

// expression returns an expression of at most that depth, and the fact of its value, which has no path.
func (g *generator) expression(p place, depth int) (string, fact) {
	f, ok := g.fact(p, list)
	if !ok || g.chance(3) {
		f, ok = g.fact(p)
	}
	if !ok {
		return pick(g, "1", "2"), fact{kind: number}
	}
	written := f.path
	f.path = ""
	for range g.IntN(depth + 1) {
		written, f = g.derive(written, f, p)
	}
	return written, f
}

// derive returns an expression that is made of another.
func (g *generator) derive(written string, f fact, p place) (string, fact) {
	switch {
	case f.kind == list && f.elem != nil:
		return g.deriveFromList(written, f, p)
	case g.chance(4):
		return "(" + g.condition(p) + ")", fact{kind: boolean}
	case f.kind == number:
		return pick(g, "("+written+" + 1)", fmt.Sprintf("(%s ? %s : 2)", g.test(p), written)), f
	case f.kind == str || f.kind == text:
		return pick(g, `("a" + `+written+")", fmt.Sprintf(`(%s ? %s : "b")`, g.test(p), written)), f
	case f.kind == boolean && g.chance(3):
		return "string(" + written + ")", fact{kind: str}
	}
	return "[" + written + "]", fact{kind: list, elem: []fact{f}}
}

func (g *generator) deriveFromList(written string, f fact, p place) (string, fact) {
	name := fmt.Sprintf("y%d", g.IntN(1000))
	inside := place{facts: under(name, f.elem)}
	part, _ := g.fact(inside)
	if g.chance(3) {
		inside = p.with(inside.facts...)
	}
	switch g.IntN(9) {
	case 0:
		return "size(" + written + ")", fact{kind: number}
	case 1:
		return fmt.Sprintf("(%s ? %s : [])", g.test(p), written), f
	case 2:
		return fmt.Sprintf("(%s + %[1]s.filter(%s, %s))", written, name, g.test(inside)), f
	case 3:
		return fmt.Sprintf("%s.map(%s, %s ? [%[2]s] : []).flatten()", written, name, g.test(inside)), f
	case 4, 5:
		mapped := fmt.Sprintf(`%s.map(%s, {"part": %s, "test": %s})`, written, name, part.path, g.test(inside))
		part.path = ".part"
		return mapped, fact{kind: list, elem: []fact{{path: ".test", kind: boolean}, part}}
	}
	return fmt.Sprintf("%s.filter(%s, %s)", written, name, g.condition(inside)), f
}
