package runner

import (
	"cmp"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/sites"
)

// isKept reports whether a resume gives back a visit's end, and does not run it again.
func isKept(site *sites.Site, end *journal.VisitEnd) bool {
	return end.OK || site.Continue && (end.Absorbed || !interrupts(end.Error.Kind))
}

// keepVisits finds the kept visits, and where each memory scope's conversations stand.
func (h *history) keepVisits() {
	for path, end := range h.ends {
		if !isKept(end.site, end.VisitEnd) {
			continue
		}
		h.kept[path] = end.VisitEnd
		if spec, ok := end.site.Spec.(*flow.Agent); ok && spec.Memory != "" && end.Subagent != "" {
			key := remembered{end.site.Scope(path, spec.Memory), end.Agent}
			if end.line > h.conversations[key].line {
				h.conversations[key] = conversation{end.Subagent, end.Checkpoint, end.line}
			}
		}
	}
}

func (h *history) keepObligations(written []obligation) {
	for _, fact := range written {
		if end := h.kept[fact.visit]; end == nil || !end.OK || h.ends[fact.visit].life != fact.life {
			continue
		}
		h.ids[fact.ledger] = append(h.ids[fact.ledger], fact.id)
		for path := fact.visit; len(path) > len(fact.ledger); path = journal.Parent(path) {
			h.obligations[path] = append(h.obligations[path], fact)
		}
	}
}

// settled reports whether the visit at path, or one around it, is kept.
func (h *history) settled(path string) bool {
	for ; path != ""; path = journal.Parent(path) {
		if h.kept[path] != nil {
			return true
		}
	}
	return false
}

func (h *history) tally() tally {
	counts := tally{}
	for path, end := range h.kept {
		counts.count(h.ends[path].site, end)
	}
	return counts
}

// comparePaths puts "each[2]" before "each[10]".
func comparePaths(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }
