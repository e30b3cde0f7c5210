package needs

import (
	"maps"
	"slices"

	"github.com/combo-flows/combo/check/types"
)

// The limits of what is made up. Past any of them, the values are not complete.
const (
	mostValues = 2048
	longest    = 100_000
	// A list longer than this repeats one element, and a ledger never is.
	longestVaried = 2000
	// A map that takes more than this is filled only if its items act on one another: otherwise its witnesses show all that it can do.
	longestFull = 8
	// Lists nested deeper than this hold one element and not two, so that a plain value stays small.
	deepestPair = 3
)

// Style is what the parts of a value that no decision reads are made of.
type Style int

const (
	// Full has every field there and lists of two, so that prompts look real.
	Full Style = iota
	// Terse has no optional field and lists of one, so that scripts are short.
	Terse
)

// Values returns values of a type that, if complete, between them make each decision come out in every
// way that it can. The first is the plainest: true, 1, the first of an enum, and every field that is read.
// A string says that it is made up, and what label it has.
func Values(t *types.Type, n *Need, label string, style Style) (values []any, complete bool) {
	m := &maker{style: style, complete: true}
	return m.values(t, n, label), m.complete
}

type maker struct {
	style    Style
	complete bool
	depth    int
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
		return distinct(1, n.value.root().numbers(m.fresh(n.value)))
	default:
		return m.strings(n, "made-up "+label)
	}
}

func (m *maker) fresh(d *domain) int {
	n, enough := d.root().fresh()
	m.complete = m.complete && enough
	return n
}

func distinct[T comparable](first T, others []T) []any {
	values, seen := []any{first}, map[T]bool{first: true}
	for _, v := range others {
		if !seen[v] {
			values, seen[v] = append(values, v), true
		}
	}
	return values
}

// enumValues returns the values that are named, and one that is not.
func enumValues(t *types.Type, n *Need) []any {
	if n.value == nil && n.length == nil {
		return []any{t.Values[0]}
	}
	if n.length != nil || n.value.root().related || n.value.root().ordered {
		return distinct(t.Values[0], t.Values)
	}
	named := sortedLiterals[string](n.value.root())
	other := slices.IndexFunc(t.Values, func(v string) bool { return !slices.Contains(named, v) })
	named = slices.DeleteFunc(named, func(v string) bool { return !t.Has(v) })
	return distinct(t.Values[0], append(named, t.Values[max(other, 0)]))
}

func (m *maker) strings(n *Need, plain string) []any {
	var others []string
	compared := &domain{}
	if n.value != nil {
		// Strings that are compared with one another must be able to be equal, whatever their labels.
		if compared = n.value.root(); compared.related {
			plain = "made-up value"
		}
		others = compared.strings(plain, m.fresh(compared))
	}
	if n.length != nil {
		m.fresh(n.length)
		m.complete = m.complete && !compared.related && !compared.ordered
		for _, size := range m.upTo(longest, n.length.root().sizes()) {
			if others = append(others, compared.ofSize(size, "~xyz")); compared.message {
				others = append(others, compared.ofSize(size, " \t\n"))
			}
		}
	}
	return distinct(plain, others)
}

// upTo drops the sizes that are too large to try.
func (m *maker) upTo(most int, sizes []int) []int {
	kept := slices.DeleteFunc(slices.Clone(sizes), func(size int) bool { return size > most })
	m.complete = m.complete && len(kept) == len(sizes)
	return kept
}

// objects returns the plainest object, then those that differ from it in one field, then the rest.
func (m *maker) objects(t *types.Type, n *Need) []any {
	plain, choices := map[string]any{}, make([][]any, len(t.Fields))
	for i, f := range t.Fields {
		if choices[i] = m.values(f.Type, n.Field(f.Name), f.Name); f.Optional && n.Field(f.Name) != nil {
			choices[i] = append(choices[i], nil)
		}
		if !f.Optional || n.Field(f.Name) != nil || m.style == Full {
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
	return m.few(objects)
}

func withField(object map[string]any, name string, value any) map[string]any {
	object = maps.Clone(object)
	if object[name] = value; value == nil {
		delete(object, name)
	}
	return object
}

func (m *maker) few(values []any) []any {
	m.complete = m.complete && len(values) <= mostValues
	return values[:min(len(values), mostValues)]
}
