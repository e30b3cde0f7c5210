package runner

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/sites"
)

// tally counts what each node let the run go on from.
type tally map[*sites.Site]tallied

type tallied struct {
	journal.Absorbed
	// whyAt is the visit that Why is from. Choosing it by its path gives the same one in whatever order visits end.
	whyAt string
}

func (t tally) count(site *sites.Site, end *journal.VisitEnd) {
	isFork := site.Fork() != nil
	if !isFork && !site.Continue || !isKept(site, end) {
		return
	}
	counts := t[site]
	if isFork {
		entries, _ := end.Output.([]any)
		byName, _ := end.Output.(map[string]any)
		for _, entry := range slices.AppendSeq(entries, maps.Values(byName)) {
			countBranch(&counts.Absorbed, entry)
		}
	}
	why := ownFailure(end)
	if why != "" {
		counts.Failed++
	} else if !isFork {
		counts.OK++
	}
	if why != "" && (counts.Why == "" || comparePaths(end.Path, counts.whyAt) < 0) {
		counts.Why, counts.whyAt = why, end.Path
	}
	// A map fails so only while it reads its list.
	if isFork && !end.OK && journal.Decided(end.Error.Kind) {
		counts.NoItems++
	}
	t[site] = counts
}

// ownFailure says in one line how a visit fell short. It is empty for one that did not.
func ownFailure(end *journal.VisitEnd) string {
	const longest = 300
	switch {
	case !end.OK:
		first, _, _ := strings.Cut(end.Error.Error(), "\n")
		first = strings.TrimSuffix(first, "; its output so far:")
		if len(first) > longest {
			return strings.ToValidUTF8(first[:longest], "") + "…"
		}
		return first
	case end.Converged == nil || *end.Converged:
		return ""
	case end.Stop == stopGiveUp:
		return "it gave up"
	}
	return "it reached its max"
}

func countBranch(counts *journal.Absorbed, value any) {
	entry, _ := value.(map[string]any)
	if entry["ok"] == true {
		counts.OK++
	} else {
		counts.Failed++
	}
	if entry["landed"] == false {
		counts.NotLanded++
	}
}

// lines returns, in file order, the counts of the nodes that absorbed something.
func (t tally) lines() []journal.Absorbed {
	var lines []journal.Absorbed
	for _, site := range slices.SortedFunc(maps.Keys(t), func(a, b *sites.Site) int { return cmp.Compare(a.Index, b.Index) }) {
		if counts := t[site]; counts.Failed+counts.NotLanded > 0 {
			counts.Node = site.Path
			lines = append(lines, counts.Absorbed)
		}
	}
	return lines
}
