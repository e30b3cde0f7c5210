package dryrun

import (
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/dryrun/answers"
	"github.com/combo-flows/combo/dryrun/internal/needs"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/review"
	"github.com/combo-flows/combo/runner/sites"
)

// verdicts returns the options of a verdict node. With each remark that matters, they are a yes, a
// no that leaves nothing open, and a no for each number of open obligations that matters.
func (m *menu) verdicts(site *sites.Site) []option {
	counts := m.obligationCounts(site)
	remarks := m.remarks(site)
	textNeed := m.needs.Need(needs.Ledger, site.VerdictOn()).Elem().Field("text")
	texts := m.values(site, types.String, textNeed, "request", needs.Terse)
	var options []option
	for _, remark := range remarks {
		options = append(options, verdict(true, remark, 0, ""), verdict(false, remark, 0, ""))
		for _, count := range counts {
			for _, text := range texts {
				options = append(options, verdict(false, remark, count, text.(string)))
			}
		}
	}
	return options
}

// obligationCounts returns how many obligations, from 1, it is worth having a verdict leave open.
func (m *menu) obligationCounts(site *sites.Site) []int {
	owner := site.VerdictOn()
	counts, complete := m.needs.Need(needs.Ledger, owner).Lengths()
	if !complete {
		m.needs.Doubts[site] = "not every number of obligations that could matter is tried"
	}
	if m.manyReviewers(owner) {
		// The ledger's length is a sum over the reviewers, so each may have any share of it.
		// And even if nothing reads the ledger, one's obligation holds back another's yes.
		most := slices.Max(append(counts, 1))
		for n := 1; n <= most; n++ {
			counts = append(counts, n)
		}
	}
	if m.outputNeed(site).Field("remarks") != nil {
		// A no needs a reason, so only one that raises an obligation can be without remarks.
		counts = append(counts, 1)
	}
	slices.Sort(counts)
	return slices.DeleteFunc(slices.Compact(counts), func(n int) bool { return n == 0 })
}

// remarks returns the remarks that are worth trying in a verdict, of which the first is none.
func (m *menu) remarks(site *sites.Site) []string {
	remarks := []string{""}
	need := m.outputNeed(site).Field("remarks")
	if need == nil {
		return remarks
	}
	for _, value := range m.values(site, types.String, need, "remarks", needs.Terse) {
		// The tool trims remarks, so no decision sees any that it would change.
		if remark := value.(string); remark == strings.TrimSpace(remark) {
			remarks = append(remarks, remark)
		}
	}
	return remarks
}

// manyReviewers reports whether more than one agent can write a block's ledger.
func (m *menu) manyReviewers(owner *sites.Site) bool {
	names := map[string]bool{}
	for _, site := range m.tree.Within(owner) {
		if site.VerdictOn() == owner {
			for _, a := range site.Spec.(*flow.Agent).Agents {
				names[a.Name] = true
			}
		}
	}
	return len(names) > 1
}

// verdict returns the option that leaves the agent with count obligations of its own, at least one of them new.
func verdict(yes bool, remarks string, count int, text string) option {
	return func(own []journal.Obligation) *answers.Answer {
		v := review.Verdict{Approved: yes, Remarks: remarks}
		kept := min(len(own), max(count-1, 0))
		for _, o := range own[kept:] {
			v.Resolved = append(v.Resolved, review.Resolution{ID: o.ID, Closure: journal.Closure{How: "addressed"}})
		}
		v.Raised = slices.Repeat([]string{text}, count-kept)
		if !yes && count == 0 && remarks == "" {
			v.Remarks = "made-up remarks"
		}
		return answers.Decide(v)
	}
}
