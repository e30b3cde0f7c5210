package needs

import (
	"slices"

	"github.com/combo-flows/combo/check/types"
)

// Lengths returns the lengths of a ledger that are worth trying, in rising order, and whether they are all that matter.
func (n *Need) Lengths() (lengths []int, complete bool) {
	m := &maker{complete: true}
	lengths = m.sizesUpTo(longestVaried, m.lengths(n))
	return lengths, m.complete
}

// lengths returns the lengths of a list that are worth trying, in rising order.
func (m *maker) lengths(n *Need) []int {
	if n == nil || n.length == nil && n.scans == 0 {
		return nil
	}
	lengths := []int{0, 1}
	everyUpTo := n.scans
	for _, most := range n.mapMaxes {
		// One more than its `max` fails a map.
		lengths = append(lengths, most+1)
		if n.everyMix || n.tryFull && most <= longestFull {
			lengths = append(lengths, most)
		}
		if n.everyMix {
			everyUpTo = max(everyUpTo, min(most, longestVaried))
		}
	}
	if n.OrderMatters() {
		for length := 2; length <= everyUpTo; length++ {
			lengths = append(lengths, length)
		}
	}
	if n.length != nil {
		lengths = append(lengths, m.comparedSizes(n.length)...)
	}
	slices.Sort(lengths)
	return m.sizesUpTo(longest, slices.Compact(lengths))
}

// lists returns the plainest list, then one of each length that matters, then those whose elements differ.
func (m *maker) lists(t *types.Type, n *Need, label string) []any {
	// The plainest has two elements, unless a map takes fewer.
	plainLength := slices.Min(append([]int{2}, n.mapMaxes...))
	if m.depth >= deepestPair || m.style == Terse {
		plainLength = 1
	}
	m.depth++
	l := &listMaker{elements: m.values(t.Elem, n.Elem(), label)}
	m.depth--

	allPlain := []int{0}
	l.add(allPlain, plainLength)
	// A list with one of each element takes a map through the most nodes.
	if n.OrderMatters() && m.style == Full && 1 < len(l.elements) && len(l.elements) <= slices.Min(n.mapMaxes) {
		l.lists = append(l.lists, l.elements)
	}
	lengths := m.lengths(n)
	for _, length := range lengths {
		if length != plainLength {
			l.add(allPlain, length)
		}
	}
	if len(l.elements) > 1 || n.everyMix {
		l.addMixes(n, m.sizesUpTo(longestVaried, lengths))
	}
	return m.firstFew(l.lists)
}

// listMaker makes lists out of some elements, the plainest of which is first.
// A head is how a list starts, as indexes of elements. Its last one fills the rest of the list.
type listMaker struct {
	elements, lists []any
}

// add adds the list of that length that has that head.
func (l *listMaker) add(head []int, length int) {
	list := make([]any, length)
	for i := range list {
		list[i] = l.elements[head[min(i, len(head)-1)]]
	}
	l.lists = append(l.lists, list)
}

// addMixes adds the lists that hold more than the plainest element.
func (l *listMaker) addMixes(n *Need, lengths []int) {
	longestHead := max(n.scans, 1)
	if n.everyMix {
		longestHead = longestVaried
	}
	if n.OrderMatters() {
		for _, length := range lengths {
			l.eachHead(nil, min(longestHead, length), false, func(head []int) { l.add(head, length) })
		}
		return
	}
	// Only which elements it holds counts, so each set of them is tried once at each length.
	for size := 1; size <= min(longestHead, len(l.elements)); size++ {
		l.eachHead(nil, size, true, func(head []int) {
			l.add(head, size)
			for _, length := range lengths {
				if length > size {
					l.add(head, length)
				}
			}
		})
	}
}

// eachHead yields each way to extend head to that size. With asSet, it yields only those in rising order.
// It leaves out the head that has only the plainest element, whose lists are made already.
func (l *listMaker) eachHead(head []int, size int, asSet bool, yield func(head []int)) {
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
		l.eachHead(append(head, i), size, asSet, yield)
	}
}
