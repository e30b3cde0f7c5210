package dryrun

import (
	"fmt"
	"slices"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/dryrun/internal/needs"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/sites"
)

// doubts says why a finished search is not exhaustive.
func (s *search) doubts() (doubts []string) {
	if s.truncated {
		doubts = append(doubts, fmt.Sprintf("it stopped at its budget of %d visits or %d states", SearchSteps, SearchStates))
	}
	if why := s.menu.needs.Doubts[nil]; why != "" {
		doubts = append(doubts, "the input: "+why)
	}
	for _, site := range s.menu.tree.All {
		// A node that no run reaches can hide nothing.
		if why := s.doubtAbout(site); why != "" && s.hasReached(Goal{Site: site}) {
			doubts = append(doubts, site.Path+": "+why)
		}
	}
	return doubts
}

// doubtAbout says why a node may be able to do something that the search has not seen, if it may.
func (s *search) doubtAbout(site *sites.Site) string {
	if why := s.menu.needs.Doubts[site]; why != "" {
		return why
	}
	if why := s.raceIn(site); why != "" {
		return why
	}
	return s.unscriptable(site)
}

// raceIn says how the order in which a block's branches run could change the ending, if it could. The search tries only one order.
func (s *search) raceIn(site *sites.Site) string {
	if site.Fork() == nil {
		return ""
	}
	if spec, isMap := site.Spec.(*flow.Map); isMap && min(spec.Concurrency, spec.Max) == 1 {
		return ""
	}
	switch {
	case site.Fork().FailFast:
		return "which branches `fail-fast` cuts depends on their timing"
	case s.menu.needs.SharesLedger(site):
		return "its branches share a ledger, so their order matters"
	}
	return ""
}

// unscriptable says which failure of a node a condition looks for that a real run can give and no script can, if any.
func (s *search) unscriptable(site *sites.Site) string {
	kind := s.menu.needs.Need(needs.Ended, site).Field("error").Field("kind")
	isAgent := func(under *sites.Site) bool { return under.Kind() == flow.KindAgent }
	switch {
	case kind.ComparedWith(string(agent.Stopped)) && slices.ContainsFunc(s.menu.tree.Within(site), isAgent):
		return "a condition looks for `stopped`, and no script can stop one subagent"
	case kind.ComparedWith(string(journal.Unavailable)) && isAgent(site):
		return "a condition looks for `unavailable`, which no script can give a turn"
	}
	return ""
}
