package dryrun

import (
	"container/heap"
	"context"
	"slices"

	"github.com/combo-flows/combo/dryrun/answers"
	"github.com/combo-flows/combo/dryrun/internal/needs"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/sites"
)

// search builds the graph of a flow's runs. A point is a moment at which an answer is
// needed, and runs that no later decision can tell apart meet at the same point.
//
// Edges are found by real runs. Each replays the way to a point, and goes on by
// untried options until it ends or has none in sight. Only the edge of a
// failure that must end the run is taken on trust.
type search struct {
	walker *runner.Walker
	menu   *menu
	// given holds the script, the input and the journal that every run starts from.
	given Options

	root    *point
	points  map[needs.Digest]*point
	waiting queue
	// met counts the points of each node.
	met map[*sites.Site]int
	// reached holds the edge on which each goal was first reached.
	reached map[Goal]link
	// steps counts the visits and retries of all the runs.
	steps, mostSteps int
	// truncated is set once the budget has cut a run or left an option untried.
	truncated bool
	// succeeded is set once a run has ended well, and endless when the plainest passed [MostSteps].
	succeeded, endless bool
}

// point is a choice between the options of site, which is nil for the input.
type point struct {
	site *sites.Site
	// from and option are the edge by which it was first reached.
	from   *point
	option int
	// edges has one for each option, which is nil until it has been tried.
	edges []*edge
	// rank counts the earlier points of its node, and serial all the earlier points.
	rank, serial int
}

// edge leads to a point or, when to is nil, to the run's end.
type edge struct {
	to  *point
	way Way
	// visited holds the index of each site that starts on the way.
	visited []int32
	// setbacks counts the failures that are absorbed on the way, and the loops that do not converge.
	setbacks int
}

// queue gives first the points of the nodes that have had the fewest, so that a search that runs out has looked everywhere.
type queue []*point

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q queue) Less(i, j int) bool {
	return q[i].rank < q[j].rank || q[i].rank == q[j].rank && q[i].serial < q[j].serial
}
func (q *queue) Push(p any) { *q = append(*q, p.(*point)) }
func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

// newSearch starts a search for every ending or, if it is hopeful, only for success.
func newSearch(tree *sites.Tree, walker *runner.Walker, given Options, hopeful bool) *search {
	m := &menu{tree: tree, needs: needs.Of(tree, hopeful), made: map[*sites.Site][]option{}, fatal: map[*sites.Site]bool{}}
	if given.Answers == nil {
		given.Answers = &answers.Set{}
	}
	for _, entry := range given.Answers.Entries {
		for _, answer := range entry.Answers {
			m.output(entry.Site).Learn(answer.Value)
		}
	}
	if given.Input != nil {
		m.needs.Need(needs.Input, nil).Learn(given.Input)
		m.made[nil] = []option{always(answers.Give(given.Input))}
	}
	s := &search{walker: walker, menu: m, given: given, points: map[needs.Digest]*point{}, met: map[*sites.Site]int{}, reached: map[Goal]link{}, mostSteps: SearchSteps}
	s.root = s.add(0, nil, nil, 0)
	return s
}

func (s *search) add(key needs.Digest, site *sites.Site, from *point, option int) *point {
	p := &point{site: site, from: from, option: option, edges: make([]*edge, len(s.menu.of(site))), rank: s.met[site], serial: len(s.points)}
	s.points[key] = p
	s.met[site]++
	heap.Push(&s.waiting, p)
	return p
}

func (s *search) hasReached(goal Goal) bool { return s.reached[goal].from != nil }

// explore tries options until none is left, the budget is spent, or enough says so after a run.
func (s *search) explore(ctx context.Context, enough func() bool) error {
	for s.waiting.Len() > 0 {
		at := heap.Pop(&s.waiting).(*point)
		for option := range at.edges {
			if at.edges[option] != nil {
				continue
			}
			if s.steps >= s.mostSteps || len(s.points) >= SearchStates || enough() {
				s.truncated = true
				return nil
			}
			if err := s.try(ctx, at, option); err != nil {
				return err
			}
		}
	}
	return nil
}

// trail returns the options that first led to a point.
func (p *point) trail() (options []int) {
	for ; p.from != nil; p = p.from {
		options = append(options, p.option)
	}
	slices.Reverse(options)
	return options
}

// link is an edge, by where it starts.
type link struct {
	from   *point
	option int
}

// links holds one way into each of some points. That of the point at which they start is the zero link.
type links map[*point]link

// trail returns the options that lead to a point.
func (l links) trail(to *point) (options []int) {
	for at := l[to]; at.from != nil; at = l[at.from] {
		options = append(options, at.option)
	}
	slices.Reverse(options)
	return options
}
