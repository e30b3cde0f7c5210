package needs

import (
	"slices"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/sites"
)

// writesLedgerOutside reports whether a node is a verdict on the ledger of a node around block.
func writesLedgerOutside(site, block *sites.Site) bool {
	spec, ok := site.Spec.(*flow.Agent)
	return ok && spec.Verdict != "" && !block.Holds(site.Named(spec.Verdict))
}

// SharesLedger reports whether one branch of a block can see what another writes to a ledger around them.
func (a *Analysis) SharesLedger(tree *sites.Tree, block *sites.Site) bool {
	written, users := false, 0
	for _, sequence := range block.Under {
		uses := false
		for _, site := range tree.All[sequence[0].Index:sequence[len(sequence)-1].End] {
			writes := writesLedgerOutside(site, block)
			reads := slices.ContainsFunc(a.ledgerReads[site], func(owner *sites.Site) bool { return !block.Holds(owner) })
			written, uses = written || writes, uses || writes || reads
		}
		if uses {
			users++
		}
	}
	return written && (users > 1 || block.Kind() == flow.KindMap)
}

// Noticed reports whether a decision after a node can depend on how it went: through its Ended, or a ledger around it.
func (a *Analysis) Noticed(tree *sites.Tree, site *sites.Site) bool {
	return a.Need(Ended, site) != nil ||
		slices.ContainsFunc(tree.All[site.Index:site.End], func(under *sites.Site) bool { return writesLedgerOutside(under, site) })
}
