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

// verdicts returns a yes, a no, and verdicts that leave each number of the agent's own obligations that matters.
func (m *menu) verdicts(site *sites.Site) (options []option) {
	owner := site.Named(site.Spec.(*flow.Agent).Verdict)
	ledger, need := m.needs.Need(needs.Ledger, owner), m.output(site).Field("remarks")
	counts, complete := ledger.Lengths()
	if !complete {
		m.needs.Doubts[site] = "not every number of obligations that could matter is tried"
	}
	if m.manyReviewers(owner) {
		for n := range slices.Max(append(counts, 1)) + 1 {
			counts = append(counts, n)
		}
	}
	remarks := []any{""}
	if need != nil {
		counts, remarks = append(counts, 1), append(remarks, m.values(site, types.String, need, "remarks")...)
	}
	// The tool trims remarks, so no decision sees any that it would change.
	remarks = slices.DeleteFunc(remarks, func(r any) bool { return r != strings.TrimSpace(r.(string)) })
	slices.Sort(counts)
	texts := m.values(site, types.String, ledger.Elem().Field("text"), "request")
	for _, remark := range remarks {
		options = append(options, verdict(true, remark.(string), 0, ""), verdict(false, remark.(string), 0, ""))
		for _, count := range slices.Compact(slices.Clone(counts)) {
			for i := 0; count > 0 && i < len(texts); i++ {
				options = append(options, verdict(false, remark.(string), count, texts[i].(string)))
			}
		}
	}
	return options
}

// manyReviewers reports whether more than one agent can write a block's ledger.
func (m *menu) manyReviewers(owner *sites.Site) bool {
	names := map[string]bool{}
	for _, site := range m.tree.All[owner.Index:owner.End] {
		if spec, ok := site.Spec.(*flow.Agent); ok && spec.Verdict != "" && site.Named(spec.Verdict) == owner {
			for _, a := range spec.Agents {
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
