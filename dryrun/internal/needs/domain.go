package needs

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/combo-flows/combo/runner/sites"
)

// domain is a set of scalars and sizes that are compared with one another, and the literals that they meet.
type domain struct {
	// merged is the domain that took this one in, or nil.
	merged   *domain
	literals []any
	// related is set when two of its members are compared, ordered when anything
	// is with < or >, counted when one is a size or a count, and message when one is a commit's.
	related, ordered, counted, message bool
	// operands counts the places that compare it with another member, and origins the values that a run can put in it from each place.
	operands int
	origins  map[origin]int
}

// origin is a path in the answers of a node, or in the input for nil.
type origin struct {
	site *sites.Site
	path string
}

func (d *domain) add(from origin, count int) {
	if d.origins == nil {
		d.origins = map[origin]int{}
	}
	d.origins[from] = count
}

func (d *domain) root() *domain {
	for d.merged != nil {
		d = d.merged
	}
	return d
}

// join returns the domain that holds both. a may be nil.
func join(a, b *domain) *domain {
	if a == nil {
		return b
	}
	if a, b = a.root(), b.root(); a != b {
		b.merged, a.literals = a, append(a.literals, b.literals...)
		a.related, a.ordered, a.counted, a.message = a.related || b.related, a.ordered || b.ordered, a.counted || b.counted, a.message || b.message
		a.operands += b.operands
		for from, count := range b.origins {
			a.add(from, count)
		}
	}
	return a
}

// mostInOrder bounds how many values are tried between two literals. Where that would not be enough, half as many are.
const mostInOrder = 12

// fresh returns how many values that are no literal it takes to make every comparison come out in every way.
func (d *domain) fresh() (n int, enough bool) {
	if !d.related {
		return 1, !d.ordered || !d.message
	}
	values := 0
	for _, count := range d.origins {
		values += count
	}
	if d.ordered {
		if n = max(values, 1); n > mostInOrder {
			n = mostInOrder / 2
		}
		return n, values <= n && !d.counted && !d.message
	}
	return min(max(values, 1), d.operands+1), !d.counted
}

func sortedLiterals[T float64 | string](d *domain) []T {
	var found []T
	for _, literal := range d.literals {
		if v, ok := literal.(T); ok {
			found = append(found, v)
		}
	}
	if d.related && d.counted {
		for _, small := range []any{0.0, 1.0, 2.0} {
			if v, ok := small.(T); ok {
				found = append(found, v)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// numbers returns the literals, and n numbers in each stretch that they leave.
func (d *domain) numbers(n int) []float64 {
	literals := sortedLiterals[float64](d)
	all, top := slices.Clone(literals), 0.0
	for i, literal := range literals {
		top = literal
		for step := 1.0; d.ordered && step <= float64(n); step++ {
			if i == 0 {
				all = append(all, literal-step*unit(literal))
			} else if gap := literal - literals[i-1]; gap > float64(n)*unit(literal) {
				all = append(all, literal-step*unit(literal))
			} else {
				all = append(all, literal-step*gap/float64(n+1))
			}
		}
	}
	for step := 1.0; step <= float64(n); step++ {
		all = append(all, top+step*unit(top))
	}
	return slices.DeleteFunc(all, func(x float64) bool { return math.IsInf(x, 0) })
}

// unit is 1, or more where a number is too large to tell from its neighbour.
func unit(x float64) float64 { return max(1, math.Abs(x)/(1<<50)) }

// strings returns the literals, and n other strings: in each stretch that the literals leave, if order counts.
func (d *domain) strings(plain string, n int) []string {
	literals := sortedLiterals[string](d)
	if d.ordered && !slices.Contains(literals, "") {
		literals = slices.Insert(literals, 0, "")
	}
	all := slices.Clone(literals)
	if d.message {
		all = append(all, "")
		for i := 1; i <= n; i++ {
			all = append(all, unlike(literals, strings.Repeat(" ", i), "\t"))
		}
	}
	for i := 0; d.ordered && i < len(literals); i++ {
		for count := 1; count <= n; count++ {
			all = append(all, justAbove(literals[i], count, literals[i+1:]))
		}
	}
	for i := 1; !d.ordered && i <= n; i++ {
		other := plain
		if i > 1 {
			other += " " + strconv.Itoa(i)
		}
		all = append(all, unlike(literals, other, "'"))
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

// ofSize returns one of the letters repeated to that size: the first that makes no literal, if any does.
func (d *domain) ofSize(size int, letters string) (text string) {
	for _, letter := range letters {
		if text = strings.Repeat(string(letter), size); !slices.Contains(d.literals, any(text)) {
			break
		}
	}
	return text
}

// justAbove returns the count-th of a rising run of strings above literal that stays below the later ones if it can.
func justAbove(literal string, count int, later []string) string {
	for _, suffix := range []string{"a", "!"} {
		if above := literal + strings.Repeat(suffix, count); len(later) == 0 || literal+strings.Repeat(suffix, mostInOrder) < later[0] {
			return above
		}
	}
	return literal + strings.Repeat("\x01", count)
}

// sizes returns the whole numbers from 0 on either side of each literal, and two of them where sizes meet other values.
func (d *domain) sizes() []int {
	var sizes []int
	for _, literal := range sortedLiterals[float64](d) {
		near := int(min(max(literal, -1), 1<<30))
		if sizes = append(sizes, max(near-1, 0), max(near, 0), near+1); d.related {
			sizes = append(sizes, max(near-2, 0), near+2)
		}
	}
	return sizes
}
