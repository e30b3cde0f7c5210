package dryrun

import (
	"cmp"
	"context"
	"slices"

	"github.com/combo-flows/combo/dryrun/internal/needs"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/sites"
)

// mostPointsInARun keeps one long loop from using up the states.
const mostPointsInARun = 20_000

// scout is one run of the search, once it has left known ground.
type scout struct {
	*search
	*follower
	// at and option are the edge that it is on. at is nil once it has met a point with nothing left to try.
	at     *point
	option int
	edge
	// known counts the points that there were before it.
	known int
}

func (s *search) try(ctx context.Context, at *point, option int) error {
	p := &player{tree: s.menu.tree, answers: s.given.Answers, scouting: true, mostSteps: min(s.mostSteps-s.steps, MostSteps)}
	sc := &scout{search: s, at: at, option: option, known: len(s.points)}
	p.watch = sc.see
	sc.follower = follow(s.menu, p, s.given.From, append(at.trail(), option))
	sc.beyond = sc.choose
	end, err := p.run(ctx, s.walker, sc.state.input, s.given.From)
	s.steps += p.steps + 1
	switch {
	case err != nil || ctx.Err() != nil:
		return cmp.Or(err, ctx.Err())
	case p.steps > p.mostSteps:
		s.truncated, s.endless = true, s.endless || at == s.root && option == 0
	case sc.at != nil:
		sc.way = wayOfRun(s.menu.tree, end)
		sc.at.edges[sc.option], s.succeeded = new(sc.edge), s.succeeded || end.OK
	}
	return nil
}

func (sc *scout) see(entry journal.Entry) {
	if len(sc.ahead) > 0 || sc.at == nil {
		return
	}
	switch e := entry.(type) {
	case *journal.VisitStart:
		reachedByVisit(sc.player.site, sc.reach)
		sc.visited = append(sc.visited, int32(sc.player.site.Index))
	case *journal.VisitEnd:
		if !e.OK || e.Converged != nil && !*e.Converged {
			sc.setbacks++
		}
		if e.Case != "" || e.Stop != "" {
			sc.reach(Goal{sc.player.tree.Node(e.Node), e.Case + e.Stop})
		}
	}
}

func (sc *scout) reach(goal Goal) {
	if !sc.hasReached(goal) {
		sc.reached[goal] = link{sc.at, sc.option}
	}
}

// choose ends the current edge at a point, and starts on an option there that is
// still untried. From a point that has none it goes on to the next that has, or gives up.
func (sc *scout) choose(site *sites.Site, path string) (option int, ok bool) {
	if sc.at == nil {
		return 0, false
	}
	if len(sc.points)-sc.known > mostPointsInARun+len(sc.menu.tree.All) {
		sc.truncated = true
		return sc.lastOption[site], true
	}
	sc.to = sc.pointAt(site, path)
	sc.at.edges[sc.option] = new(sc.edge)
	sc.at, sc.option, sc.edge = sc.to, sc.lastOption[site], edge{}
	// Keeping to a node's last option is what takes a long loop to its cap.
	if sc.at.edges[sc.option] != nil {
		sc.option = slices.Index(sc.at.edges, nil)
	}
	if sc.option >= 0 {
		return sc.option, true
	}
	// Going on saves a replay from the start, so the longer the run has been, the further it pays to look.
	var trail []int
	if sc.at, trail = nextUntried(sc.at, sc.player.steps); sc.at == nil {
		return 0, false
	}
	sc.option = slices.Index(sc.at.edges, nil)
	sc.ahead = append(trail, sc.option)[1:]
	return trail[0], true
}

// nextUntried returns a point that from leads to and that has an untried option, with the trail to it.
// It looks at earlier nodes first, and returns nil after that many points.
func nextUntried(from *point, most int) (*point, []int) {
	links, open := links{from: {}}, []*point{from}
	for len(open) > 0 && len(links) <= most {
		at := open[0]
		if slices.Contains(at.edges, nil) {
			return at, links.trail(at)
		}
		open = open[1:]
		for option, e := range at.edges {
			if _, known := links[e.to]; e.to != nil && !known {
				place, _ := slices.BinarySearchFunc(open, e.to.site.Index, func(p *point, index int) int { return p.site.Index - index })
				links[e.to], open = link{at, option}, slices.Insert(open, place, e.to)
			}
		}
	}
	return nil, nil
}

// pointAt returns the point that the run is at, which it adds if it is new.
func (sc *scout) pointAt(site *sites.Site, path string) *point {
	key := needs.With(sc.state.digest(site, path), sc.agent)
	for cursor, place := range sc.player.cursors {
		key += needs.With(needs.With(0, cursor), place)
	}
	if known := sc.points[key]; known != nil {
		return known
	}
	p := sc.add(key, site, sc.at, sc.option)
	if sc.menu.isFatal(site) {
		kinds := sc.menu.failures(site)
		for i, kind := range kinds {
			p.edges[len(p.edges)-len(kinds)+i] = &edge{way: cmp.Or(sc.state.firstFailure(), Way{Kind: kind, Site: site, Culprit: site.Decl})}
		}
	}
	return p
}
