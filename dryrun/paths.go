package dryrun

import (
	"cmp"
	"context"
	"slices"

	"github.com/combo-flows/combo/dryrun/answers"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/sites"
)

// The budget of a search. It counts work and not time, so a flow always gets the same report.
const (
	// SearchSteps bounds the visits and retries of all its runs together.
	SearchSteps = 2_000_000
	// SearchStates bounds the states that it keeps.
	SearchStates = 200_000
)

// Way is one way for a run to end: well, or with a kind of failure at a node.
type Way struct {
	OK   bool
	Kind agent.Kind
	Site *sites.Site
	// Culprit is the condition or the address that decided the failure, else the node's id.
	Culprit source.Location
}

func wayOf(site *sites.Site, failed *agent.Failure) Way {
	way := Way{Kind: failed.Kind, Site: site, Culprit: site.Decl}
	if journal.Decided(failed.Kind) {
		way.Culprit = runner.Culprit(site.Node, failed)
	}
	return way
}

func wayOfRun(tree *sites.Tree, end *journal.RunEnd) Way {
	if end.OK {
		return Way{OK: true}
	}
	return wayOf(tree.Visit(end.Path).Site, end.Error)
}

// String returns "success", or such as "unconverged at fix".
func (w Way) String() string {
	if w.OK {
		return "success"
	}
	return string(w.Kind) + " at " + w.Site.Path
}

// Decided reports whether the flow itself decides this failure.
func (w Way) Decided() bool { return journal.Decided(w.Kind) }

// compare puts first what the flow decides, then success, then the rest, each in file order.
func (w Way) compare(other Way) int {
	group := func(w Way) int { return slices.Index([]bool{w.Decided(), w.OK, true}, true) }
	if c := cmp.Compare(group(w), group(other)); c != 0 || w.OK {
		return c
	}
	return cmp.Or(cmp.Compare(w.Site.Index, other.Site.Index), cmp.Compare(w.Kind, other.Kind), cmp.Compare(w.Culprit.Span.Start, other.Culprit.Span.Start))
}

// Ending is a way to end, with the shortest run that was found to show it.
type Ending struct {
	Way
	// End is that run's last entry. A failure that the flow does not decide has no run before [Report.ShowAll].
	End     *journal.RunEnd
	Input   any
	Answers *answers.Set

	// trails are those to try, and trail is the one that the run took.
	trails trails
	trail  []int
	// twin is set when the trails lead to another kind of failure, which the search took to be the same.
	twin bool
}

// Report is what a search found.
type Report struct {
	// Endings start with those that the flow decides, and success follows them.
	Endings []Ending
	// Unreached are the goals that no run reached. They are unreachable if there are no Doubts.
	Unreached []Goal
	// Doubts says why the search was not exhaustive. It is empty when it was.
	Doubts []string
	// ReadsInput is set when a decision reads the input, so that a script needs the input beside it.
	ReadsInput bool
	// States and Steps are what it used of its budget.
	States, Steps int

	search *search
}

// Paths searches for every way in which a flow can end.
func Paths(ctx context.Context, tree *sites.Tree) (*Report, error) {
	s := newSearch(tree, runner.New(tree), Options{}, false)
	if err := s.explore(ctx, func() bool { return false }); err != nil {
		return nil, err
	}
	report := &Report{States: len(s.points), Steps: s.steps, ReadsInput: len(s.root.edges) > 1, search: s}
	for way, trails := range s.shortest() {
		report.Endings = append(report.Endings, Ending{Way: way, trails: trails})
		if !way.OK && !way.Decided() {
			for _, way.Kind = range s.menu.twins(way.Site) {
				report.Endings = append(report.Endings, Ending{Way: way, trails: trails, twin: true})
			}
		}
	}
	slices.SortFunc(report.Endings, func(a, b Ending) int { return a.compare(b.Way) })
	report.Unreached = slices.DeleteFunc(Goals(tree), s.hasReached)
	return report, report.show(ctx, func(w Way) bool { return w.OK || w.Decided() })
}

// ShowAll gives every ending its run. That takes far longer than the search on a long flow, where most nodes can fail.
func (r *Report) ShowAll(ctx context.Context) error {
	return r.show(ctx, func(Way) bool { return true })
}

// show gives the wanted endings their runs, and drops any that no run shows.
func (r *Report) show(ctx context.Context, wanted func(Way) bool) (err error) {
	var kept []Ending
	for _, ending := range r.Endings {
		if way := ending.Way; ending.End == nil && wanted(way) {
			if ending, err = r.search.show(ctx, ending); err != nil {
				return err
			} else if ending.Way != way {
				r.search.menu.needs.Doubts[way.Site] = "no answers were found that show " + way.String()
				continue
			}
		}
		kept = append(kept, ending)
	}
	r.Endings, r.Doubts = kept, r.search.doubts()
	return nil
}

// show runs an ending's trails until one ends in its way.
func (s *search) show(ctx context.Context, want Ending) (got Ending, err error) {
	var instead Way
	if want.twin {
		instead = want.Way
	}
	for _, trail := range want.trails {
		if got, err = s.replay(ctx, trail(), nil, instead); err != nil || got.Way == want.Way {
			break
		}
	}
	return got, err
}

// replay runs a trail to the run's end, and adds what it reaches to covered, which may be nil.
// The node of instead, if it has one, fails with its kind whenever it fails. A run that is too long gives the zero Ending.
func (s *search) replay(ctx context.Context, trail []int, covered Coverage, instead Way) (Ending, error) {
	p := &player{tree: s.menu.tree, answers: s.given.Answers, mostSteps: MostSteps}
	p.watch = func(entry journal.Entry) {
		if covered != nil {
			covered.Add(p.tree, entry)
		}
	}
	f := follow(s.menu, p, nil, trail)
	f.instead = instead
	input := f.state.input
	end, err := p.run(ctx, s.walker, input, nil)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return Ending{}, err
	}
	if p.steps > MostSteps {
		return Ending{}, nil
	}
	return Ending{Way: wayOfRun(p.tree, end), End: end, Input: input, Answers: answers.Of(p.used), trail: trail}, nil
}
