package needs

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// numbers returns the group's literals and n numbers above them all. If order counts, it adds n just below each.
func (g *group) numbers(n int) []float64 {
	literals := sortedLiterals[float64](g)
	all := slices.Clone(literals)
	if g.byOrder {
		for i, literal := range literals {
			all = append(all, justBelow(literal, n, literals[:i])...)
		}
	}
	top := 0.0
	if len(literals) > 0 {
		top = literals[len(literals)-1]
	}
	for i := 1; i <= n; i++ {
		all = append(all, top+float64(i)*unit(top))
	}
	return slices.DeleteFunc(all, func(x float64) bool { return math.IsInf(x, 0) })
}

// justBelow returns n falling numbers below literal and above the lower literals: whole steps, if there is room for them.
func justBelow(literal float64, n int, lower []float64) []float64 {
	gap := math.Inf(1)
	if len(lower) > 0 {
		gap = literal - lower[len(lower)-1]
	}
	var below []float64
	for i := 1; i <= n; i++ {
		if gap > float64(n)*unit(literal) {
			below = append(below, literal-float64(i)*unit(literal))
		} else {
			below = append(below, literal-float64(i)*gap/float64(n+1))
		}
	}
	return below
}

// unit is 1, or more where a number is too large for a float to tell it from its neighbour.
func unit(x float64) float64 { return max(1, math.Abs(x)/(1<<50)) }

// strings returns the group's literals, and n strings like plain that are none of them.
// If order counts, it gives n just above each literal in place of those.
func (g *group) strings(plain string, n int) []string {
	literals := sortedLiterals[string](g)
	if g.byOrder && !slices.Contains(literals, "") {
		// Nothing is below the empty string, so what is just above it is below all the rest.
		literals = slices.Insert(literals, 0, "")
	}
	all := slices.Clone(literals)
	if g.hasMessage {
		all = append(all, "")
		for i := 1; i <= n; i++ {
			all = append(all, unlike(literals, strings.Repeat(" ", i), "\t"))
		}
	}
	if g.byOrder {
		for i, literal := range literals {
			all = append(all, justAbove(literal, n, literals[i+1:])...)
		}
		return all
	}
	all = append(all, unlike(literals, plain, "'"))
	for i := 2; i <= n; i++ {
		all = append(all, unlike(literals, plain+" "+strconv.Itoa(i), "'"))
	}
	return all
}

// unlike returns text, with as many of suffix as it takes to be no literal.
func unlike(literals []string, text, suffix string) string {
	for slices.Contains(literals, text) {
		text += suffix
	}
	return text
}

// justAbove returns n rising strings above literal, which stay below the higher literals if they can.
func justAbove(literal string, n int, higher []string) []string {
	// The most readable suffix that leaves room is the best.
	suffix := "\x01"
	for _, readable := range []string{"a", "!"} {
		if len(higher) == 0 || literal+strings.Repeat(readable, mostInOrder) < higher[0] {
			suffix = readable
			break
		}
	}
	var above []string
	for i := 1; i <= n; i++ {
		above = append(above, literal+strings.Repeat(suffix, i))
	}
	return above
}

// stringOfSize returns one of the letters repeated to that size: the first that makes no literal, if any does.
func (g *group) stringOfSize(size int, letters string) string {
	var text string
	for _, letter := range letters {
		text = strings.Repeat(string(letter), size)
		if !slices.Contains(g.literals, any(text)) {
			break
		}
	}
	return text
}

// sizes returns the sizes at each literal and on either side of it: one step away, or two where sizes meet other values.
func (g *group) sizes() []int {
	var sizes []int
	for _, literal := range sortedLiterals[float64](g) {
		// The bounds keep it within an int.
		near := int(min(max(literal, -1), 1<<30))
		sizes = append(sizes, max(near-1, 0), max(near, 0), near+1)
		if g.pairwise {
			sizes = append(sizes, max(near-2, 0), near+2)
		}
	}
	return sizes
}
