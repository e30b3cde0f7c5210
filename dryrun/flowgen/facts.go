package flowgen

import (
	"fmt"
	"slices"
	"strings"
)

type kind string

const (
	boolean   kind = "boolean"
	number    kind = "number"
	str       kind = "string"
	text      kind = "text"
	enum      kind = "enum"
	agentName kind = "agent"
	list      kind = "list"
)

// fact is something that can be read: an address, or the end of one.
type fact struct {
	path   string
	kind   kind
	values []string
	// elem holds the facts of a list's elements.
	elem []fact
}

func under(prefix string, facts []fact) []fact {
	facts = slices.Clone(facts)
	for i := range facts {
		facts[i].path = prefix + facts[i].path
	}
	return facts
}

func ended(output []fact) []fact {
	failure := fact{path: ".error.kind", kind: enum, values: []string{"timeout", "child", "condition", "unmet", "exit"}}
	return append([]fact{failure, {path: ".ok", kind: boolean}}, under(".output", output)...)
}

type schema struct {
	written any
	facts   []fact
}

func (g *generator) schema() schema {
	flag := fact{path: ".flag", kind: boolean}
	return pick(g,
		schema{object{"flag": "boolean"}, []fact{flag}},
		schema{object{"flag?": "boolean"}, []fact{flag}},
		schema{object{"size": "a | b | c"}, []fact{{path: ".size", kind: enum, values: []string{"a", "b", "c"}}}},
		schema{object{"who": "reader | judge"}, []fact{{path: ".who", kind: agentName, values: []string{"reader", "judge"}}}},
		schema{"number", []fact{{kind: number}}},
		schema{object{"word?": "string"}, []fact{{path: ".word", kind: str}}},
		schema{object{"name": "string"}, []fact{{path: ".name", kind: str}}},
		schema{[]any{"string"}, []fact{{kind: list, elem: []fact{{kind: str}}}}},
		schema{[]any{object{"flag": "boolean"}}, []fact{{kind: list, elem: []fact{flag}}}},
	)
}

// fact picks a fact of one of the kinds, or of any. It prefers the nearest.
func (g *generator) fact(p place, kinds ...kind) (fact, bool) {
	fitting := slices.DeleteFunc(slices.Clone(p.facts), func(f fact) bool { return kinds != nil && !slices.Contains(kinds, f.kind) })
	if len(fitting) == 0 {
		return fact{}, false
	}
	return fitting[max(g.IntN(len(fitting)), g.IntN(len(fitting)), g.IntN(len(fitting)))], true
}

func (g *generator) condition(p place) string {
	if g.chance(3) {
		return g.test(p) + pick(g, " && ", " || ") + g.test(p)
	}
	return g.test(p)
}

func (g *generator) test(p place) string {
	f, ok := g.fact(p)
	if !ok {
		return pick(g, "true", "false")
	}
	selects := strings.Contains(f.path, ".")
	if f.kind == text && !selects {
		return "true"
	}
	if f.kind == text || selects && g.chance(8) {
		return pick(g, "", "!") + "has(" + f.path + ")"
	}
	return g.compare(f, p)
}

func (g *generator) compare(f fact, p place) string {
	other, _ := g.fact(p, f.kind)
	operator := pick(g, "==", "!=", "<", ">=")
	switch {
	case f.kind == boolean:
		return pick(g, "", "!") + f.path
	case f.kind == number:
		return fmt.Sprintf("%s %s %s", f.path, operator, pick(g, "1", "2", other.path))
	case f.kind == str:
		whole := fmt.Sprintf("%s %s %s", f.path, operator, pick(g, `"a"`, `"b"`, other.path))
		return pick(g, whole, fmt.Sprintf("size(%s) %s 1", f.path, operator))
	case f.kind != list:
		return fmt.Sprintf("%s %s %q", f.path, pick(g, "==", "!="), pick(g, f.values...))
	case f.elem == nil || g.chance(3):
		return fmt.Sprintf("size(%s) %s %d", f.path, operator, g.IntN(3))
	}
	name := fmt.Sprintf("x%d", g.IntN(1000))
	inside := place{facts: under(name, f.elem)}
	if f.elem[0].kind == str && f.elem[0].path == "" && g.chance(2) {
		return g.member(f, name, p)
	}
	if g.chance(2) {
		inside = p.with(inside.facts...)
	}
	return fmt.Sprintf("%s.%s(%s, %s)", f.path, pick(g, "all", "exists"), name, g.condition(inside))
}

// member seeks a literal, another value, or each of some literals in a list of strings.
func (g *generator) member(f fact, name string, p place) string {
	if other, ok := g.fact(p, str); ok && g.chance(2) {
		return other.path + " in " + f.path
	}
	return pick(g, `"a" in `+f.path, `"b" in `+f.path, fmt.Sprintf(`["a", "b"].all(%s, %[1]s in %s)`, name, f.path))
}
