package html

import (
	"fmt"
	"slices"

	"github.com/combo-flows/combo/runner/progress"
)

const (
	// shortRun is the most rows that show with every block open.
	shortRun = 50
	// longRow is the fewest good arms that are folded into one row.
	longRow = 4
)

// fold opens the rows that a reader needs first: all the blocks of a short run, and of a long one the way to each trouble.
func (t *timeline) fold() {
	isShort := len(t.all) <= shortRun
	for _, r := range t.Rows {
		r.fold(isShort)
		r.Open = r.Open || len(r.Rows) > 0
	}
}

// fold reports whether the row, or one under it, needs to be seen.
func (r *row) fold(isShort bool) (matters bool) {
	var rows, good []*row
	for _, inner := range r.Rows {
		innerMatters := inner.fold(isShort)
		matters = matters || innerMatters
		if !isShort && !innerMatters && inner.State == progress.OK && inner.visit != nil && inner.visit.IsArm() {
			good = append(good, inner)
			continue
		}
		rows = append(rows, grouped(good)...)
		rows = append(rows, inner)
		good = nil
	}
	r.Rows = slices.Concat(rows, grouped(good))
	r.Open = matters || isShort && (len(r.Rows) > 0 || len(r.Attempts) > 0)
	return matters || r.troubled || r.State == progress.Running
}

// grouped returns one row that holds a long row of good arms, or else the arms themselves.
func grouped(arms []*row) []*row {
	if len(arms) < longRow {
		return arms
	}
	first, last := arms[0], arms[len(arms)-1]
	group := &row{Anchor: first.Anchor + "-on", Rows: arms}
	group.State = progress.OK
	group.Depth = first.Depth
	group.Label = first.Label + "…" + last.Label
	group.Detail = fmt.Sprintf("%d ok", len(arms))
	left, right := 100.0, 0.0
	for _, arm := range arms {
		group.Usage = group.Usage.Add(arm.Usage)
		for _, b := range arm.Bars {
			left = min(left, b.Left)
			right = max(right, b.Left+b.Width)
		}
	}
	group.Bars = []bar{{Left: left, Width: right - left, State: progress.OK}}
	return []*row{group}
}
