package needs

import (
	"hash/maphash"
	"slices"
)

// Digest is a hash of what decisions can tell. Its zero value is that of nothing.
type Digest uint64

// present is the digest of a value of which nothing is read but that it is there.
const present Digest = 1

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

// Digest returns what decisions can tell of a value once the site with that index has started. An absent value is nil.
func (n *Need) Digest(value any, index int) Digest {
	if !n.LiveAt(index) || value == nil {
		return 0
	}
	switch v := value.(type) {
	case map[string]any:
		d := present
		for _, f := range n.fields {
			d = With(d, f.Digest(v[f.name], index))
		}
		return d
	case []any:
		return n.digestList(v, index)
	}
	if n.value == nil && n.length == nil {
		return present
	}
	return With(present, value)
}

func (n *Need) digestList(list []any, index int) Digest {
	d := present
	if n.length != nil {
		d = With(d, len(list))
	}
	if !n.OrderMatters() && n.scans == 0 {
		return d
	}
	elements := make([]Digest, len(list))
	for i, element := range list {
		elements[i] = n.Elem().Digest(element, index)
		if n.OrderMatters() {
			d = With(d, elements[i])
		}
	}
	return WithSet(d, elements)
}
