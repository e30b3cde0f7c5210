package needs

import (
	"slices"

	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/runner/sites"
)

// group is some scalars and sizes that are compared with one another, with the literals that any of them meets.
// `a == b` and `b > 3` put a and b in one group with 3, since a too must then be tried on each side of 3.
type group struct {
	// mergedInto is the group that took this one in, or nil. Only a [group.root] has its other fields up to date.
	mergedInto *group
	literals   []any
	// pairwise is set when two members are compared with each other, and not only with literals.
	pairwise bool
	// byOrder is set when a member is compared with <, <=, > or >=.
	byOrder bool
	// hasCount is set when a member is a size or a loop's `iterations`, which cannot be just any number.
	hasCount bool
	// hasMessage is set when a member is the message of a commit, which fails when that is blank.
	hasMessage bool
	// operands counts the sides of the pairwise comparisons.
	operands int
	// origins holds how many values one run can put in the group from each place.
	origins map[origin]int
}

// origin is a path in the answers of a node, or in the input for nil.
type origin struct {
	site *sites.Site
	path string
}

// root returns the group that now holds g's members.
func (g *group) root() *group {
	for g.mergedInto != nil {
		g = g.mergedInto
	}
	return g
}

// merge returns the group that holds the members of both. a may be nil.
func merge(a, b *group) *group {
	if a == nil {
		return b
	}
	a, b = a.root(), b.root()
	if a == b {
		return a
	}
	b.mergedInto = a
	a.literals = append(a.literals, b.literals...)
	a.pairwise = a.pairwise || b.pairwise
	a.byOrder = a.byOrder || b.byOrder
	a.hasCount = a.hasCount || b.hasCount
	a.hasMessage = a.hasMessage || b.hasMessage
	a.operands += b.operands
	for from, count := range b.origins {
		a.addOrigin(from, count)
	}
	return a
}

func (g *group) addOrigin(from origin, count int) {
	if g.origins == nil {
		g.origins = map[origin]int{}
	}
	g.origins[from] = count
}

// addEnumValues adds the values of t as literals, if it is an enum. t may be nil.
func (g *group) addEnumValues(t *types.Type) {
	if t == nil {
		return
	}
	for _, value := range t.Values {
		g.literals = append(g.literals, value)
	}
}

// learn adds a member's fixed value as a literal, if other members are compared with it. g may be nil.
func (g *group) learn(value any) {
	if g == nil {
		return
	}
	if root := g.root(); root.pairwise {
		root.literals = append(root.literals, value)
	}
}

// mostInOrder bounds how many values are tried between two literals.
const mostInOrder = 12

// othersNeeded returns how many values to try beside the literals, or between each two of them if order
// counts. enough says that those can make the group's comparisons come out in every way that any values can.
func (g *group) othersNeeded() (n int, enough bool) {
	// The blank messages that are tried do not lie between each two literals.
	blankInOrder := g.byOrder && g.hasMessage
	if !g.pairwise {
		// Against literals alone, one value stands for all that lie between the same two.
		return 1, !blankInOrder
	}
	inOneRun := 0
	for _, count := range g.origins {
		inOneRun += count
	}
	inOneRun = max(inOneRun, 1)
	if !g.byOrder {
		// A new value need only be able to differ from each that it is compared with.
		return min(inOneRun, g.operands+1), !g.hasCount
	}
	// Each value of a run may have to be greater than the one before.
	if inOneRun > mostInOrder {
		// The search cannot be exhaustive, so it may as well be quick.
		return mostInOrder / 2, false
	}
	return inOneRun, !g.hasCount && !blankInOrder
}

// sortedLiterals returns the group's literals of one type, each once.
func sortedLiterals[T float64 | string](g *group) []T {
	literals := g.literals
	if g.pairwise && g.hasCount {
		// A number that is compared with a count must be able to equal the likeliest counts.
		literals = slices.Concat(literals, []any{0.0, 1.0, 2.0})
	}
	var found []T
	for _, literal := range literals {
		if v, ok := literal.(T); ok {
			found = append(found, v)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
