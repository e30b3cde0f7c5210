package dryrun

import (
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/dryrun/answers"
	"github.com/combo-flows/combo/dryrun/internal/needs"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/sites"
)

// failures returns the kinds with which it is worth failing a node.
func (m *menu) failures(site *sites.Site) []agent.Kind {
	if m.needs.SuccessOnly && !m.failureMayHelp(site) {
		return nil
	}
	tried, _ := m.splitFailures(site)
	return tried
}

// splitFailures splits the kinds with which a node can fail into those that must each be
// tried, and those that no decision can tell from the first, whose runs therefore serve them too.
func (m *menu) splitFailures(site *sites.Site) (tried, alike []agent.Kind) {
	kinds := answers.Failures(site)
	errorIsRead := m.needs.Need(needs.Ended, site).Field("error") != nil
	if len(kinds) == 0 || errorIsRead || !failsAsTold(site) {
		return kinds, nil
	}
	return kinds[:1], kinds[1:]
}

// failsAsTold reports whether a node that is given a failure on each attempt always fails, and with that kind.
func failsAsTold(site *sites.Site) bool {
	switch site.Spec.(type) {
	case *flow.Agent, *flow.Check, *flow.Run, *flow.Commit, *flow.Call:
		return true
	case *flow.Ask:
		// It may take its default, and to decline it stops the run.
	case *flow.Choice, *flow.Parallel, *flow.Map, *flow.Loop, *flow.Require, *flow.Value:
		// They cannot be given a failure.
	}
	return false
}

// isFatal reports whether failing a node ends the run with nothing more to learn, so that the search need not run it.
func (m *menu) isFatal(site *sites.Site) bool {
	fatal, known := m.fatal[site]
	if !known {
		fatal = failsAsTold(site) && !m.goesOnAfter(site)
		m.fatal[site] = fatal
	}
	return fatal
}

// goesOnAfter reports whether a run can do anything new after a node has failed.
func (m *menu) goesOnAfter(site *sites.Site) bool {
	for around := site; around != nil; around = around.Parent {
		if around.Continue {
			return true
		}
		// The other branches run on. Unless a ledger ties them to this one, they do only what they could have done had it answered.
		if around.Fork() != nil && m.needs.SharesLedger(around) {
			return true
		}
	}
	return false
}

// failureMayHelp reports whether a failure at site could open a way to success: something must absorb it, and a decision must notice.
func (m *menu) failureMayHelp(site *sites.Site) bool {
	absorbed := false
	for around := site; around != nil; around = around.Parent {
		absorbed = absorbed || around.Continue
		if absorbed && m.needs.Noticed(around) {
			return true
		}
	}
	return false
}
