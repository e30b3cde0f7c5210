package needs

import (
	"slices"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/sites"
)

// A ledger is the one way in which a node can act on a decision that does not read how it ended.

// writesLedgerAround reports whether site is a verdict on the ledger of a node around block.
func writesLedgerAround(site, block *sites.Site) bool {
	owner := site.VerdictOn()
	return owner != nil && !block.Holds(owner)
}

// writesOuterLedger reports whether a node, or one under it, is a verdict on the ledger of a node around it.
func (a *Analysis) writesOuterLedger(site *sites.Site) bool {
	return slices.ContainsFunc(a.tree.Within(site), func(under *sites.Site) bool { return writesLedgerAround(under, site) })
}

// SharesLedger reports whether one branch or item of a block can see what another writes to a ledger around them.
func (a *Analysis) SharesLedger(block *sites.Site) bool {
	if !a.writesOuterLedger(block) {
		return false
	}
	if block.Kind() == flow.KindMap {
		// Every item runs the same nodes.
		return true
	}
	isAround := func(owner *sites.Site) bool { return !block.Holds(owner) }
	usesLedger := func(site *sites.Site) bool {
		return writesLedgerAround(site, block) || slices.ContainsFunc(a.ledgersRead[site], isAround)
	}
	users := 0
	for _, branch := range block.Under {
		first, last := branch[0], branch[len(branch)-1]
		if slices.ContainsFunc(a.tree.All[first.Index:last.End], usesLedger) {
			users++
		}
	}
	return users > 1
}

// Noticed reports whether a later decision can depend on how a node went: by reading it, or through a ledger around it.
func (a *Analysis) Noticed(site *sites.Site) bool {
	return a.Need(Ended, site) != nil || a.writesOuterLedger(site)
}
