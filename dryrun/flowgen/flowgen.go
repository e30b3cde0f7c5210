// Package flowgen writes small random flows for property tests. Between them they use every kind of node.
package flowgen

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/checktest"
)

// Files returns a project whose flow f has about that many nodes, and no fault. A seed always gives the same one.
func Files(seed uint64, nodes int) checktest.Files {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), left: nodes, files: checktest.Files{}}
	input := schema{"string", nil}
	if g.chance(4) {
		input = g.schema()
	}
	g.flow("f", input, place{})
	return g.files
}

type generator struct {
	*rand.Rand
	files checktest.Files
	// left counts the nodes still to write, and ids those written.
	left, ids int
}

type object = map[string]any

// place is what a node can use where it stands.
type place struct {
	facts []fact
	// ledgers and scopes hold the ids that `verdict` and `memory` may name.
	ledgers, scopes []string
	// readOnly forbids writers, and forked forbids commits.
	readOnly, forked bool
	sections         *strings.Builder
}

func (p place) with(facts ...fact) place {
	p.facts = slices.Concat(p.facts, facts)
	return p
}

func (g *generator) chance(oneIn int) bool { return g.IntN(oneIn) == 0 }

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

// flow writes a file, and returns the facts of its output.
func (g *generator) flow(name string, input schema, caller place) []fact {
	p := place{
		facts: under("input", input.facts), scopes: []string{"flow"},
		readOnly: caller.readOnly, forked: caller.forked, sections: &strings.Builder{},
	}
	nodes, _, output := g.sequence(p, name == "f")
	var front strings.Builder
	for _, node := range nodes {
		line, _ := json.Marshal(node) // Nothing in a node can fail to encode.
		fmt.Fprintf(&front, "  - %s\n", line)
	}
	written, _ := json.Marshal(input.written)
	const layout = "---\nname: %s\ndescription: Generated\ninput: %s\nnodes:\n%s---\n%s"
	g.files[".pi/flows/"+name+".md"] = fmt.Sprintf(layout, name, written, &front, p.sections)
	return output
}

// sequence returns nodes, the facts of them all by id, and those of the last one's output.
func (g *generator) sequence(p place, untilSpent bool) (nodes []object, all, output []fact) {
	for nodes == nil || g.left > 0 && (untilSpent || g.chance(2)) {
		g.left--
		g.ids++
		id := fmt.Sprintf("n%d", g.ids)
		var node object
		node, output = g.node(id, p.with(all...))
		node["id"] = id
		if g.chance(3) {
			node["on-fail"] = "continue"
		}
		nodes = append(nodes, node)
		all = append(all, under(id, ended(output))...)
		if len(output) > 0 && (node["do"] != nil || node["parallel"] != nil || node["value"] != nil) && g.chance(2) {
			nodes = append(nodes, g.inspect(id, output))
			output = nil
		}
	}
	return nodes, all, output
}

func (g *generator) node(id string, p place) (object, []fact) {
	if g.left > 0 && g.IntN(5) < 3 {
		return pick(g, g.choice, g.choice, g.loop, g.loop, g.loop, g.mapItems, g.mapItems, g.parallel, g.call)(id, p)
	}
	if _, hasList := g.fact(p, list); hasList && g.chance(3) {
		return g.value(id, p)
	}
	if len(p.ledgers) > 0 && g.chance(2) {
		node := object{"agent": pick(g, "judge", "judge", "scribe"), "verdict": pick(g, p.ledgers...)}
		return g.turn(id, p, node), []fact{{path: ".approved", kind: boolean}}
	}
	return pick(g, g.typed, g.typed, g.typed, g.typed, g.text, g.text, g.check, g.run, g.ask, g.commit, g.require, g.value, g.value)(id, p)
}

func (g *generator) turn(id string, p place, node object) object {
	fmt.Fprintf(p.sections, "## %s\nDo %s.\n", id, id)
	if f, ok := g.fact(p); ok {
		node["reads"] = []string{f.path}
	}
	if g.chance(4) {
		node["retry"] = 1
	}
	if node["output"] == nil && len(p.scopes) > 0 && g.chance(2) {
		node["memory"] = pick(g, p.scopes...)
	}
	return node
}

func (g *generator) typed(id string, p place) (object, []fact) {
	s := g.schema()
	return g.turn(id, p, object{"agent": "reader", "output": s.written}), s.facts
}

func (g *generator) text(id string, p place) (object, []fact) {
	node := object{"agent": "writer"}
	if f, ok := g.fact(p, agentName); ok {
		node = object{"agent-from": f.path, "among": f.values}
	} else if p.readOnly {
		node["agent"] = "scribe"
	}
	return g.turn(id, p, node), []fact{{kind: text}}
}

func (*generator) check(string, place) (object, []fact) {
	return object{"check": "test.sh"}, []fact{{path: ".passed", kind: boolean}}
}

func (g *generator) run(_ string, p place) (object, []fact) {
	s := g.schema()
	node := object{"run": "make", "output": s.written}
	if g.chance(2) {
		with, _ := g.expression(p, 1)
		node["with"] = object{"x": with}
	}
	if g.chance(3) {
		node["retry"] = 1
	}
	return node, s.facts
}

func (g *generator) ask(string, place) (object, []fact) {
	if g.chance(2) {
		node := object{"ask": "Sure?", "confirm": true}
		maps.Copy(node, pick(g, object{}, object{"default": true}, object{"timeout": "1m"}))
		return node, []fact{{path: ".yes", kind: boolean}}
	}
	node := object{"ask": "Which?", "options": []string{"a", "b"}}
	maps.Copy(node, pick(g, object{}, object{"default": "b"}, object{"enough": "No more"}))
	return node, []fact{{path: ".answered", kind: boolean}, {path: ".answer", kind: enum, values: []string{"a", "b"}}}
}

func (g *generator) commit(id string, p place) (object, []fact) {
	f, ok := g.fact(p, text, str)
	if !ok || p.forked || !strings.HasPrefix(f.path, "n") || strings.Contains(f.path, "carry") {
		return g.text(id, p)
	}
	return object{"commit": f.path}, []fact{{path: ".committed", kind: boolean}, {path: ".sha", kind: text}}
}

func (g *generator) require(_ string, p place) (object, []fact) {
	node := object{"require": g.condition(p)}
	if f, ok := g.fact(p); ok && g.chance(2) {
		node["message"] = "Not so"
		node["reads"] = []string{f.path}
	}
	return node, []fact{{kind: boolean}}
}

// inspect returns a choice that needs several things of a block's output at once, which few runs give.
func (g *generator) inspect(id string, output []fact) object {
	p := place{facts: under(id+".output", output)}
	when := g.test(p) + " && " + g.test(p) + " && " + g.test(p)
	rare := []object{{"id": id + "_rare", "check": "test.sh"}}
	return object{"id": id + "_read", "choice": []object{{"when": when, "do": rare}}, "default": []object{}}
}
