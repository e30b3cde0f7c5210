package flowgen

import (
	"slices"
	"strings"
)

func (g *generator) choice(id string, p place) (object, []fact) {
	var cases []object
	var output []fact
	inside := p
	inside.scopes = append(slices.Clip(p.scopes), id)
	for cases == nil || g.left > 0 && g.chance(2) {
		when := g.condition(p)
		var nodes []object
		nodes, _, output = g.sequence(inside, false)
		cases = append(cases, object{"when": when, "do": nodes})
	}
	node := object{"choice": cases, "default": []object{}}
	facts := []fact{{path: ".case", kind: enum, values: []string{"1", "default"}}}
	if g.left > 0 && g.chance(3) {
		node["default"], _, _ = g.sequence(inside, false)
	} else if len(cases) == 1 {
		facts = append(facts, under(".output", output)...)
	}
	return node, facts
}

func (g *generator) loop(id string, p place) (object, []fact) {
	node := object{"max": pick(g, 1, 2, 2, 3)}
	first, carries := g.fact(p, number, boolean)
	p = g.enter(id, node, p)
	carries = carries && g.chance(2)
	if carries {
		p = p.with(fact{path: id + ".carry", kind: first.kind})
	}
	nodes, all, _ := g.sequence(p, false)
	end := p.with(under(id+".previous.", all)...).with(all...)
	if carries {
		next, _ := g.fact(end, first.kind)
		node["carry"] = object{"first": first.path, "next": next.path}
	}
	node["do"] = nodes
	node["loop"] = g.condition(end)
	if g.chance(3) {
		node["give-up"] = g.condition(end)
	} else if g.chance(2) {
		node["loop"] = "has(" + id + ".previous) && " + g.test(place{facts: under(id+".previous.", all)}) + " && " + g.test(place{facts: all})
	}
	return node, append(under(".last.", all), fact{path: ".converged", kind: boolean}, fact{path: ".iterations", kind: number})
}

// enter returns the place inside a loop or a map, which it may give a ledger.
func (g *generator) enter(id string, node object, p place) place {
	p.scopes = append(slices.Clip(p.scopes), id)
	if g.chance(2) {
		node["ledger"] = id
		p.ledgers = append(slices.Clip(p.ledgers), id)
		p = p.with(fact{path: id + ".ledger", kind: list})
	}
	return p
}

// fork sets the keys that a parallel and a map share. It returns the place inside, and the facts that each entry gains.
func (g *generator) fork(node object, p place) (place, []fact) {
	node["fail-fast"] = g.chance(5)
	p.forked = true
	if p.readOnly || g.chance(2) {
		p.readOnly = true
		return p, nil
	}
	node["copies"] = true
	node["land"] = pick(g, "all", "all", "ok")
	p.scopes = nil
	return p, []fact{{path: ".landed", kind: boolean}, {path: ".refused", kind: text}}
}

func (g *generator) parallel(_ string, p place) (object, []fact) {
	node, branches := object{}, object{}
	p, extra := g.fork(node, p)
	var facts []fact
	for _, name := range []string{"a", "b"} {
		nodes, _, output := g.sequence(p, false)
		branches[name] = nodes
		facts = append(facts, under("."+name, slices.Concat(ended(output), extra))...)
	}
	node["parallel"] = branches
	return node, facts
}

func (g *generator) mapItems(id string, p place) (object, []fact) {
	node := object{"map": pick(g, []string{"a"}, []string{"a", "b"})}
	item := []fact{{kind: str}}
	if from, ok := g.fact(p, list); ok && !g.chance(4) {
		node = object{"map-from": from.path, "max": pick(g, 1, 2, 2)}
		item = from.elem
	}
	node["concurrency"] = pick(g, 1, 2)
	p.facts = slices.DeleteFunc(slices.Clone(p.facts), func(f fact) bool { return strings.HasPrefix(f.path, "item") })
	p, extra := g.fork(node, p.with(under("item", item)...))
	if node["copies"] == true && node["concurrency"] == 1 && g.chance(2) {
		node["land"] = "each"
	}
	nodes, _, output := g.sequence(g.enter(id, node, p), false)
	node["do"] = nodes
	return node, []fact{{kind: list, elem: slices.Concat(ended(output), extra, under(".item", item))}}
}

func (g *generator) call(id string, p place) (object, []fact) {
	node := object{"flow": "g" + id, "input": "input"}
	input := schema{"string", nil}
	if f, ok := g.fact(p, boolean, number, str); ok {
		node["input"] = f.path
		input = schema{string(f.kind), []fact{{kind: f.kind}}}
	}
	return node, g.flow("g"+id, input, p)
}
