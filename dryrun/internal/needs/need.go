package needs

import (
	"slices"

	"github.com/combo-flows/combo/check/types"
)

// Need is what decisions can tell about one value: at least, whether it is there.
// It has the shape of the value, with only the parts that are read. A nil *Need is
// a value that no decision reads, and every method accepts it.
type Need struct {
	// readUntil is the index of the first site from which nothing reads the value, or any part of it, again.
	readUntil int
	// fields are in the order first met. A list's elements are the field [types.ElementStep].
	fields []field
	// value is what a scalar is compared with, and length what the size of a list or a string is. Each is nil if nothing is.
	value, length *group

	// The rest is about a list.

	// mapMaxes holds the `max` of each map that reads the list.
	mapMaxes []int
	// scans counts the maps, and the `all`, `exists` and `in`, that go through the list. One odd element is
	// enough to turn each of them, so a list with that many odd elements can turn them all at once.
	scans int
	// everyMix is set when that reasoning fails, so that every mix of elements must be tried. It fails when the items
	// of a map act on one another through a ledger, and when one scan runs many times, for a different element each time.
	everyMix bool
	// tryFull is set when a list as long as a map's `max` is worth trying.
	tryFull bool
}

type field struct {
	name string
	*Need
}

// Field returns the need of an object's field.
func (n *Need) Field(name string) *Need {
	if n == nil {
		return nil
	}
	for _, f := range n.fields {
		if f.name == name {
			return f.Need
		}
	}
	return nil
}

// Elem returns the need of a list's elements.
func (n *Need) Elem() *Need { return n.Field(types.ElementStep) }

// OrderMatters reports whether decisions can tell the order of a list's elements, and not just which there are.
// Only a map can, since a condition has no way to index a list.
func (n *Need) OrderMatters() bool { return n != nil && n.mapMaxes != nil }

// ComparedWith reports whether the value is compared with that literal.
func (n *Need) ComparedWith(literal any) bool {
	return n != nil && n.value != nil && slices.Contains(n.value.root().literals, literal)
}

// LiveAt reports whether the value can still be read once the site with that index has started.
func (n *Need) LiveAt(index int) bool { return n != nil && index < n.readUntil }

// part returns the need at the end of path, which it makes if it is new, and keeps all on the way live until a site.
func (n *Need) part(path []string, until int) *Need {
	n.readUntil = max(n.readUntil, until)
	if len(path) == 0 {
		return n
	}
	if n.Field(path[0]) == nil {
		n.fields = append(n.fields, field{path[0], &Need{}})
	}
	return n.Field(path[0]).part(path[1:], until)
}

// add widens the need to serve one more reading.
func (n *Need) add(r *reading) {
	if r.value != nil {
		n.value = merge(n.value, r.value)
	}
	if r.length != nil {
		n.length = merge(n.length, r.length)
	}
	if r.scans {
		n.scans++
		n.everyMix = n.everyMix || r.everyMix
	}
	if r.mapMax > 0 {
		n.mapMaxes = append(n.mapMaxes, r.mapMax)
		n.tryFull = r.tryFull
	}
}

// Learn takes in a value that the user gave, and that the search therefore cannot choose. Each of
// its scalars then counts as a literal for the made-up values that are compared with it.
func (n *Need) Learn(value any) {
	if n == nil {
		return
	}
	switch v := value.(type) {
	case map[string]any:
		for _, f := range n.fields {
			f.Learn(v[f.name])
		}
	case []any:
		n.length.learn(float64(len(v)))
		for _, element := range v {
			n.Elem().Learn(element)
		}
	default:
		n.value.learn(value)
	}
}
