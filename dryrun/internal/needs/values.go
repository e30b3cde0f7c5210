package needs

import (
	"maps"
	"slices"

	"github.com/combo-flows/combo/check/types"
)

// The limits of what is made up.
const (
	// mostValues bounds the values of one type, and longest the size of a list or a string. Past either, they are not complete.
	mostValues = 2048
	longest    = 100_000
	// longestVaried bounds a list whose elements differ, and a ledger. Past it too, the values are not complete.
	longestVaried = 2000
	// longestFull is the largest `max` to which a map is filled, unless its items act on one another.
	// If they do not, a short list already shows all that the map can do.
	longestFull = 8
	// deepestPair is the depth from which nested lists hold one element and not two, so that a plain value stays small.
	deepestPair = 3
)

// Style is what the parts of a value that no decision reads are made of.
type Style int

const (
	// Full has every field there and lists of two, so that prompts look real.
	Full Style = iota
	// Terse has no optional field and lists of one, so that printed answers are short.
	Terse
)

// Values returns values of a type that, if complete, between them make each decision come out in every
// way that it can. The first is the plainest: true, 1, the first of an enum, and every field that is read.
// A string says that it is made up, and what label it has.
func Values(t *types.Type, n *Need, label string, style Style) (values []any, complete bool) {
	m := &maker{style: style, complete: true}
	values = m.values(t, n, label)
	return values, m.complete
}

// maker makes the values of one type.
type maker struct {
	style Style
	// complete is cleared as soon as a value that could matter is left out.
	complete bool
	// depth counts the lists around the value that is being made.
	depth int
}

func (m *maker) values(t *types.Type, n *Need, label string) []any {
	if n == nil {
		n = &Need{}
	}
	switch t.Kind {
	case types.KindObject:
		return m.objects(t, n)
	case types.KindList:
		return m.lists(t, n, label)
	case types.KindBoolean:
		if n.value == nil {
			return []any{true}
		}
		return []any{true, false}
	case types.KindEnum:
		return enumValues(t, n)
	case types.KindNumber:
		if n.value == nil {
			return []any{1.0}
		}
		return distinct(1, n.value.root().numbers(m.othersNeeded(n.value)))
	case types.KindString, types.KindText:
		return m.strings(n, "made-up "+label)
	}
	panic("needs: no value can be made up for the type " + string(t.Kind))
}

// othersNeeded is [group.othersNeeded], and notes when they are not enough.
func (m *maker) othersNeeded(g *group) int {
	n, enough := g.root().othersNeeded()
	m.complete = m.complete && enough
	return n
}

// comparedSizes is [group.sizes], and notes when they are not enough.
func (m *maker) comparedSizes(g *group) []int {
	_, enough := g.root().othersNeeded()
	m.complete = m.complete && enough
	return g.root().sizes()
}

// sizesUpTo drops the sizes that are too large to try.
func (m *maker) sizesUpTo(most int, sizes []int) []int {
	kept := slices.DeleteFunc(slices.Clone(sizes), func(size int) bool { return size > most })
	m.complete = m.complete && len(kept) == len(sizes)
	return kept
}

// firstFew drops the values past [mostValues].
func (m *maker) firstFew(values []any) []any {
	m.complete = m.complete && len(values) <= mostValues
	return values[:min(len(values), mostValues)]
}

// distinct returns first, then the others without their repeats.
func distinct[T comparable](first T, others []T) []any {
	values := []any{first}
	seen := map[T]bool{first: true}
	for _, v := range others {
		if !seen[v] {
			seen[v] = true
			values = append(values, v)
		}
	}
	return values
}

func enumValues(t *types.Type, n *Need) []any {
	plain := t.Values[0]
	if n.value == nil && n.length == nil {
		return []any{plain}
	}
	if n.length != nil || n.value.root().pairwise || n.value.root().byOrder {
		return distinct(plain, t.Values)
	}
	// Conditions only ask whether it is one that they name, so one of the rest stands for them all.
	named := sortedLiterals[string](n.value.root())
	named = slices.DeleteFunc(named, func(v string) bool { return !t.Has(v) })
	if other := slices.IndexFunc(t.Values, func(v string) bool { return !slices.Contains(named, v) }); other >= 0 {
		return distinct(plain, append(named, t.Values[other]))
	}
	return distinct(plain, named)
}

func (m *maker) strings(n *Need, plain string) []any {
	var others []string
	compared := &group{}
	if n.value != nil {
		compared = n.value.root()
		if compared.pairwise {
			// Strings that are compared with one another must be able to be equal, whatever their labels.
			plain = "made-up value"
		}
		others = compared.strings(plain, m.othersNeeded(compared))
	}
	if n.length == nil {
		return distinct(plain, others)
	}
	// One string of each size is tried, which cannot also take every place among other strings.
	if compared.pairwise || compared.byOrder {
		m.complete = false
	}
	for _, size := range m.sizesUpTo(longest, m.comparedSizes(n.length)) {
		others = append(others, compared.stringOfSize(size, "~xyz"))
		if compared.hasMessage {
			others = append(others, compared.stringOfSize(size, " \t\n"))
		}
	}
	return distinct(plain, others)
}

// objects returns the plainest object, then those that differ from it in one field, then in two, and so on.
func (m *maker) objects(t *types.Type, n *Need) []any {
	plain := map[string]any{}
	// choices holds the values of each field, where nil leaves the field out.
	choices := make([][]any, len(t.Fields))
	for i, f := range t.Fields {
		need := n.Field(f.Name)
		choices[i] = m.values(f.Type, need, f.Name)
		if f.Optional && need != nil {
			choices[i] = append(choices[i], nil)
		}
		if !f.Optional || need != nil || m.style == Full {
			plain[f.Name] = choices[i][0]
		}
	}
	type draft struct {
		object map[string]any
		// next is the first field that may still change, so that no object is made twice.
		next int
	}
	drafts := []draft{{plain, 0}}
	for at := 0; at < len(drafts) && len(drafts) <= mostValues; at++ {
		for i := drafts[at].next; i < len(t.Fields); i++ {
			for _, choice := range choices[i][1:] {
				drafts = append(drafts, draft{withField(drafts[at].object, t.Fields[i].Name, choice), i + 1})
			}
		}
	}
	objects := make([]any, len(drafts))
	for i, d := range drafts {
		objects[i] = d.object
	}
	return m.firstFew(objects)
}

// withField returns a copy of object with one field changed, or left out for nil.
func withField(object map[string]any, name string, value any) map[string]any {
	object = maps.Clone(object)
	if value == nil {
		delete(object, name)
	} else {
		object[name] = value
	}
	return object
}
