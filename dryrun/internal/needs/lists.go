package needs

import (
	"slices"

	"github.com/combo-flows/combo/check/types"
)

// Lengths returns the lengths of a ledger that are worth trying, in rising order.
func (n *Need) Lengths() (lengths []int, complete bool) {
	m := &maker{complete: true}
	lengths = m.upTo(longestVaried, m.lengths(n))
	return lengths, m.complete
}

func (m *maker) lengths(n *Need) []int {
	if n == nil || n.length == nil && n.witnesses == 0 {
		return nil
	}
	lengths, everyUpTo := []int{0, 1}, n.witnesses
	for _, limit := range n.limits {
		if lengths = append(lengths, limit+1); n.atLimit && limit <= longestFull || n.anyMix {
			lengths = append(lengths, limit)
		}
		if n.anyMix {
			everyUpTo = max(everyUpTo, min(limit, longestVaried))
		}
	}
	for length := 2; length <= everyUpTo && n.Ordered(); length++ {
		lengths = append(lengths, length)
	}
	if n.length != nil {
		m.fresh(n.length)
		lengths = append(lengths, n.length.root().sizes()...)
	}
	slices.Sort(lengths)
	return m.upTo(longest, slices.Compact(lengths))
}

// lists returns the plainest list, then one of each length that matters, then those whose elements differ.
func (m *maker) lists(t *types.Type, n *Need, label string) []any {
	plain := slices.Min(append([]int{2}, n.limits...))
	if m.depth >= deepestPair || m.style == Terse {
		plain = 1
	}
	m.depth++
	l := &lister{elements: m.values(t.Elem, n.Elem(), label)}
	m.depth--

	l.add([]int{0}, plain)
	// One of each kind takes a map through the most nodes.
	if n.Ordered() && m.style == Full && 1 < len(l.elements) && len(l.elements) <= slices.Min(n.limits) {
		l.lists = append(l.lists, l.elements)
	}
	lengths := m.lengths(n)
	for _, length := range lengths {
		if length != plain {
			l.add([]int{0}, length)
		}
	}
	if len(l.elements) > 1 || n.anyMix {
		l.vary(n, m.upTo(longestVaried, lengths))
	}
	return m.few(l.lists)
}

// lister makes lists of some elements, which it names by their places.
type lister struct {
	elements, lists []any
}

// add adds the list of that length that starts with head and repeats head's last element.
func (l *lister) add(head []int, length int) {
	list := make([]any, length)
	for i := range list {
		list[i] = l.elements[head[min(i, len(head)-1)]]
	}
	l.lists = append(l.lists, list)
}

// vary adds the lists that hold more than the first element. Where no map reads them, only which elements they hold counts.
func (l *lister) vary(n *Need, lengths []int) {
	free := max(n.witnesses, 1)
	if n.anyMix {
		free = longestVaried
	}
	for i := 0; n.Ordered() && i < len(lengths); i++ {
		l.heads(nil, min(free, lengths[i]), false, func(head []int) { l.add(head, lengths[i]) })
	}
	for size := 1; !n.Ordered() && size <= min(free, len(l.elements)); size++ {
		l.heads(nil, size, true, func(head []int) {
			l.add(head, size)
			for _, length := range lengths {
				if length > size {
					l.add(head, length)
				}
			}
		})
	}
}

// heads yields each way to extend head to that size, in rising order alone if asSet, but for the first element repeated.
func (l *lister) heads(head []int, size int, asSet bool, yield func(head []int)) {
	if len(head) == size {
		if size > 0 && slices.Max(head) > 0 {
			yield(head)
		}
		return
	}
	first := 0
	if asSet && len(head) > 0 {
		first = head[len(head)-1] + 1
	}
	for i := first; i < len(l.elements) && len(l.lists) <= mostValues; i++ {
		l.heads(append(head, i), size, asSet, yield)
	}
}
