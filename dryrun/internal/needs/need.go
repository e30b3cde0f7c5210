// Package needs works out what the decisions of a flow can tell about each value.
//
// Two things follow from that. Few answers are worth trying, since most of a
// value is only ever read by a model. And two runs can be merged once they differ
// only in what no later decision reads.
package needs

import (
	"hash/maphash"
	"slices"

	"github.com/combo-flows/combo/check/types"
)

// Need is what decisions can tell about one value: at least, whether it is there.
// A nil *Need is a value that none of them reads.
type Need struct {
	// until is the index of the first site from which nothing reads it, or any part of it, again.
	until int
	// fields are in the order first met. A list's elements are the field [types.ElementStep].
	fields []field
	// value and length are what it, and its size, are compared with.
	value, length *domain
	// limits holds the `max` of each map that reads the list.
	limits []int
	// witnesses counts the quantifiers and maps over the list, each of which may need an element of its own.
	witnesses int
	// anyMix is set when no count of witnesses is enough: the items that a map makes of it act on
	// one another, or it is searched again and again for different things.
	anyMix bool
	// atLimit is set when a full map is worth its cost.
	atLimit bool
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

// Ordered reports whether the order of a list's elements can be told, and not just which there are.
func (n *Need) Ordered() bool { return n != nil && n.limits != nil }

// Meets reports whether the value is compared with a literal.
func (n *Need) Meets(literal any) bool {
	return n != nil && n.value != nil && slices.Contains(n.value.root().literals, literal)
}

// LiveAt reports whether the value can still be read once the site with that index has started.
func (n *Need) LiveAt(index int) bool { return n != nil && index < n.until }

// at returns the need at the end of path, marking the way as read until a site.
func (n *Need) at(path []string, until int) *Need {
	n.until = max(n.until, until)
	if len(path) == 0 {
		return n
	}
	if n.Field(path[0]) == nil {
		n.fields = append(n.fields, field{path[0], &Need{}})
	}
	return n.Field(path[0]).at(path[1:], until)
}

// Digest is a hash of what decisions can tell. Its zero value is that of nothing.
type Digest uint64

var seed = maphash.MakeSeed()

// With returns the digest of what d holds, followed by part.
func With[T comparable](d Digest, part T) Digest {
	type pair struct {
		before Digest
		part   T
	}
	return Digest(maphash.Comparable(seed, pair{d, part}))
}

// WithSet returns the digest of what d holds, followed by parts in no order and without their repeats.
func WithSet(d Digest, parts []Digest) Digest {
	parts = slices.Clone(parts)
	slices.Sort(parts)
	for _, part := range slices.Compact(parts) {
		d = With(d, part)
	}
	return d
}

// Digest returns what decisions can tell of a value, or nil for none, once the site with that index has started.
func (n *Need) Digest(value any, index int) Digest {
	if !n.LiveAt(index) || value == nil {
		return 0
	}
	d := Digest(1)
	switch v := value.(type) {
	case map[string]any:
		for _, f := range n.fields {
			d = With(d, f.Digest(v[f.name], index))
		}
	case []any:
		d = n.digestList(v, index)
	default:
		if n.value != nil || n.length != nil {
			d = With(d, value)
		}
	}
	return d
}

func (n *Need) digestList(list []any, index int) Digest {
	d := Digest(1)
	if n.length != nil {
		d = With(d, len(list))
	}
	if !n.Ordered() && n.witnesses == 0 {
		return d
	}
	elements := make([]Digest, len(list))
	for i, element := range list {
		if elements[i] = n.Elem().Digest(element, index); n.Ordered() {
			d = With(d, elements[i])
		}
	}
	return WithSet(d, elements)
}
