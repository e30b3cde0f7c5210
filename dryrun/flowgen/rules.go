package flowgen

import (
	"math/rand/v2"
	"strings"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/types"
)

// Holds returns a condition for a rule, over the names in a node's scope. It reads any part of them, whether
// the flow does or not, and is often one that few runs break. Now and then it is ill typed.
func Holds(dice *rand.Rand, scope []findings.Choice) string {
	g := &generator{Rand: dice}
	var p place
	for _, name := range scope {
		// The scope has the nearest name first, and a place has it last.
		p.facts = append(factsOf(name.Name, name.Type), p.facts...)
	}
	tests := []string{g.condition(p)}
	for g.chance(2) {
		tests = append(tests, g.test(p))
	}
	return strings.Join(tests, " || ")
}

// factsOf returns all that can be read of a value of a type, but for an error's message, which no search varies.
func factsOf(path string, t *types.Type) (facts []fact) {
	switch t.Kind {
	case types.KindObject:
		for _, field := range t.Fields {
			if field.Name != "message" {
				facts = append(facts, factsOf(path+"."+field.Name, field.Type)...)
			}
		}
	case types.KindList:
		facts = []fact{{path: path, kind: list, elem: factsOf("", t.Elem)}}
	case types.KindEnum:
		facts = []fact{{path: path, kind: enum, values: t.Values}}
	case types.KindBoolean:
		facts = []fact{{path: path, kind: boolean}}
	case types.KindNumber:
		facts = []fact{{path: path, kind: number}}
	case types.KindString:
		facts = []fact{{path: path, kind: str}}
	case types.KindText:
		facts = []fact{{path: path, kind: text}}
	}
	return facts
}
