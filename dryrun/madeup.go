package dryrun

import (
	"cmp"
	"context"
	"math/big"
	"slices"

	"github.com/combo-flows/combo/dryrun/answers"
	"github.com/combo-flows/combo/dryrun/internal/needs"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/sites"
)

// improvingSteps is how long the search looks for a success through more nodes, once it has one.
const improvingSteps = 50_000

// makeUp sets a player to make up answers, if it is to, and returns the input, which it may make up too.
func makeUp(ctx context.Context, walker *runner.Walker, p *player, options Options) (input any, err error) {
	if !options.Fill {
		return fittingInput(ctx, walker, p.tree, options)
	}
	s := newSearch(p.tree, walker, options, true)
	firstSuccess := -1
	err = s.explore(ctx, func() bool {
		if !s.succeeded {
			return false
		} else if firstSuccess < 0 {
			firstSuccess = s.steps
			best := s.widest()
			return best.nodes == len(p.tree.All) && best.setbacks == 0
		}
		return s.steps > firstSuccess+improvingSteps
	})
	if err != nil {
		return nil, err
	}
	if s.endless && !s.succeeded {
		return nil, tooLong()
	}
	return follow(s.menu, p, options.From, s.widest().trail()).state.input, nil
}

// fittingInput makes up the input that a script was most likely written for: the
// plainest that meets no hole and uses as many of its answers as any does, and succeeds if one of those can.
func fittingInput(ctx context.Context, walker *runner.Walker, tree *sites.Tree, options Options) (any, error) {
	inputs, _ := needs.Values(tree.Flow.Input, needs.Of(tree, false).Need(needs.Input, nil), "input", needs.Full)
	best, most, succeeds, steps := inputs[0], -1, false, 0
	for i := 0; len(inputs) > 1 && i < len(inputs) && steps < improvingSteps; i++ {
		p := &player{tree: tree, answers: options.Answers, mostSteps: improvingSteps, watch: func(journal.Entry) {}}
		end, err := p.run(ctx, walker, inputs[i], options.From)
		if err != nil {
			return nil, err
		}
		used := map[*answers.Answer]bool{}
		for _, use := range p.used {
			used[use.Answer] = true
		}
		if steps += p.steps + 1; p.hole == "" && (len(used) > most || len(used) == most && end.OK && !succeeds) {
			best, most, succeeds = inputs[i], len(used), end.OK
		}
	}
	return best, nil
}

// route is a way from the start to a point, or to the end. A nil *route is no way.
type route struct {
	before *route
	option int
	// visited has a bit for each site on the way, and nodes counts them.
	visited *big.Int
	nodes   int
	// oddness counts the answers that are not the plainest, and length all of them.
	setbacks, oddness, length int
}

// trail returns the route's options. With no route, it is the plainest.
func (r *route) trail() (options []int) {
	if r == nil {
		return []int{0}
	}
	for ; r.before != nil; r = r.before {
		options = append(options, r.option)
	}
	slices.Reverse(options)
	return options
}

// widest returns a known way to success. At each point it keeps the route that has
// visited the most nodes, then has had the fewest setbacks, then is the plainest.
func (s *search) widest() *route {
	// Success is the point nil.
	best := map[*point]*route{s.root: {visited: new(big.Int)}}
	for _, at := range s.inOrder() {
		for option, e := range at.edges {
			if e == nil || e.to == nil && !e.way.OK {
				continue
			}
			r := best[at].extend(option, e)
			if len(s.given.Answers.Entries) > 0 {
				r.setbacks = 0 // Those that a script causes are meant, and not to be dodged.
			}
			if r.beats(best[e.to]) {
				best[e.to] = r
			}
		}
		delete(best, at)
	}
	return best[nil]
}

// inOrder returns the points, each before all that it leads to.
func (s *search) inOrder() (order []*point) {
	seen := make(map[*point]bool, len(s.points))
	var visit func(at *point)
	visit = func(at *point) {
		seen[at] = true
		for _, e := range at.edges {
			if e != nil && e.to != nil && !seen[e.to] {
				visit(e.to)
			}
		}
		order = append(order, at)
	}
	visit(s.root)
	slices.Reverse(order)
	return order
}

func (r *route) extend(option int, e *edge) *route {
	next := &route{r, option, r.visited, r.nodes, r.setbacks + e.setbacks, r.oddness + min(option, 1), r.length + 1}
	for _, index := range e.visited {
		if next.visited.Bit(int(index)) == 0 {
			next.visited = new(big.Int).SetBit(next.visited, int(index), 1)
			next.nodes++
		}
	}
	return next
}

func (r *route) beats(other *route) bool {
	return other == nil || cmp.Or(other.nodes-r.nodes, r.setbacks-other.setbacks, r.oddness-other.oddness, r.length-other.length) < 0
}
