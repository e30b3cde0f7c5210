package dryrun

import (
	"cmp"
	"slices"

	"github.com/combo-flows/combo/runner/review"
	"github.com/combo-flows/combo/runner/sites"
)

// cost is what a set of answers asks of its reader. Its fields count in their order.
type cost struct {
	// failures come first, however many answers they save: one that the ending does not need would mislead.
	failures int
	answers  int
	// size counts the parts of the answers.
	size int
	// oddness adds up the numbers of the options, of which the plainest is 0.
	oddness int
}

func (c cost) plus(other cost) cost {
	return cost{c.failures + other.failures, c.answers + other.answers, c.size + other.size, c.oddness + other.oddness}
}

func (c cost) below(other cost) bool {
	return cmp.Or(c.failures-other.failures, c.answers-other.answers, c.size-other.size, c.oddness-other.oddness) < 0
}

// costs returns the cost of each option of a site.
func (m *menu) costs(site *sites.Site) []cost {
	isPatch := site != nil && site.Fork() != nil
	var costs []cost
	for i, option := range m.of(site) {
		answer := option(nil)
		switch {
		case answer == nil:
			// A patch that lands needs no answer.
			costs = append(costs, cost{})
		case answer.Err != nil || isPatch:
			costs = append(costs, cost{failures: 1, answers: 1, oddness: i})
		default:
			costs = append(costs, cost{answers: 1, size: sizeOf(answer.Value), oddness: i})
		}
	}
	return costs
}

// sizeOf counts the parts of a value. A no needs remarks, so those are free.
func sizeOf(value any) int {
	count := 1
	switch v := value.(type) {
	case review.Verdict:
		count += len(v.Raised)
	case []any:
		for _, item := range v {
			count += sizeOf(item)
		}
	case map[string]any:
		for _, field := range v {
			count += sizeOf(field)
		}
	}
	return count
}

// shortest finds the cheapest trail to each way of ending. It returns the last edge of each, and the cheapest edge into each point.
func (s *search) shortest() (lastEdges map[Way]link, cheapestIn waysIn) {
	lastEdges = map[Way]link{}
	cheapestIn = waysIn{}
	toPoint := cheapest[*point]{}
	toWay := cheapest[Way]{}
	costsAt := map[*sites.Site][]cost{}
	// In this order, every edge into a point has been weighed before any edge out of it is.
	for _, at := range s.inOrder() {
		if costsAt[at.site] == nil {
			costsAt[at.site] = s.menu.costs(at.site)
		}
		for option, e := range at.edges {
			c := toPoint[at].plus(costsAt[at.site][option])
			switch {
			case e == nil:
				// The budget ran out before it was tried.
			case e.to != nil && toPoint.beatenBy(e.to, c):
				toPoint[e.to] = c
				cheapestIn[e.to] = link{at, option}
			case e.to == nil && toWay.beatenBy(e.way, c):
				toWay[e.way] = c
				lastEdges[e.way] = link{at, option}
			}
		}
	}
	return lastEdges, cheapestIn
}

// tail is the rest of a run, from a point to its end.
type tail struct {
	cost  cost
	first link
	// rest is nil after the last edge.
	rest *tail
}

// offer makes tails[first.from] the tail that starts with that edge, if it is the cheapest so far.
func offer(tails map[*point]*tail, first link, c cost, rest *tail) {
	if rest != nil {
		c = c.plus(rest.cost)
	}
	if known := tails[first.from]; known == nil || c.below(known.cost) {
		tails[first.from] = &tail{c, first, rest}
	}
}

// cheapestThrough returns the cheapest trail of a whole run that takes a wanted edge, and the first such edge on it.
// The trail is nil when no edge is wanted.
func (s *search) cheapestThrough(wanted func(*edge) bool) (t trail, taken link) {
	toEnd := map[*point]*tail{}
	throughWanted := map[*point]*tail{}
	costsAt := map[*sites.Site][]cost{}
	// Backwards, the tails from a point are known before any edge into it is weighed.
	for _, at := range slices.Backward(s.inOrder()) {
		if costsAt[at.site] == nil {
			costsAt[at.site] = s.menu.costs(at.site)
		}
		for option, e := range at.edges {
			if e == nil {
				continue
			}
			c := costsAt[at.site][option]
			if e.to == nil && e.way.Decided() {
				// To fail early saves answers, but it would mislead as much as a failure that is scripted.
				c.failures++
			}
			offer(toEnd, link{at, option}, c, toEnd[e.to])
			if wanted(e) {
				offer(throughWanted, link{at, option}, c, toEnd[e.to])
			} else if throughWanted[e.to] != nil {
				offer(throughWanted, link{at, option}, c, throughWanted[e.to])
			}
		}
	}
	for r := throughWanted[s.root]; r != nil; r = r.rest {
		t = append(t, r.first.option)
		if taken.from == nil && wanted(r.first.from.edges[r.first.option]) {
			taken = r.first
		}
	}
	return t, taken
}

// cheapest holds the lowest cost so far of reaching each key.
type cheapest[K comparable] map[K]cost

func (lowest cheapest[K]) beatenBy(key K, c cost) bool {
	known, reached := lowest[key]
	return !reached || c.below(known)
}
