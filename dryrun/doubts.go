package dryrun

import (
	"cmp"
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
		if why := cmp.Or(s.menu.needs.Doubts[site], s.raceIn(site), s.unscriptable(site)); why != "" && s.hasReached(Goal{Site: site}) {
			doubts = append(doubts, site.Path+": "+why)
		}
	}
	return doubts
}

// raceIn says how the order in which a block's branches run could change the ending, if it could.
func (s *search) raceIn(site *sites.Site) string {
	if spec, isMap := site.Spec.(*flow.Map); site.Fork() == nil || isMap && min(spec.Concurrency, spec.Max) == 1 {
		return ""
	}
	switch {
	case site.Fork().FailFast:
		return "which branches `fail-fast` cuts depends on their timing"
	case s.menu.needs.SharesLedger(s.menu.tree, site):
		return "its branches share a ledger, so their order matters"
	}
	return ""
}

// unscriptable says which failure of a node a condition looks for that a real run can give and no script can, if any.
func (s *search) unscriptable(site *sites.Site) string {
	kind := s.menu.needs.Need(needs.Ended, site).Field("error").Field("kind")
	isAgent := func(under *sites.Site) bool { return under.Kind() == flow.KindAgent }
	switch {
	case kind.Meets(string(agent.Stopped)) && slices.ContainsFunc(s.menu.tree.All[site.Index:site.End], isAgent):
		return "a condition looks for `stopped`, and no script can stop one subagent"
	case kind.Meets(string(journal.Unavailable)) && isAgent(site):
		return "a condition looks for `unavailable`, which no script can give a turn"
	}
	return ""
}
