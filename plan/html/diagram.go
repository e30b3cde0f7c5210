package html

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/runner/progress"
)

// box is a node of the diagram, which the browser lays out as nested boxes.
type box struct {
	ID, Kind, Subject, Notes string
	State                    progress.State
	// Anchor leads to the first visit that is in that state. Share says how many are, when not all.
	Anchor, Share string
	Lanes         []lane
}

// lane is a sequence. Those of one box stand side by side.
type lane struct {
	Title string
	Boxes []box
}

// diagram is what colours and links the boxes. Its maps are by node path.
type diagram struct {
	states   map[string]progress.State
	standing map[string][]*progress.Visit
	timeline timeline
}

func (d diagram) boxes(rows []*plan.Row) []box {
	list := make([]box, len(rows))
	for i, row := range rows {
		notes := slices.DeleteFunc(plan.Notes(row.Node), func(note string) bool { return note == plan.UncountedDelegates })
		list[i] = box{
			ID: row.Node.ID, Kind: string(row.Node.Kind()), Subject: plan.Subject(row.Node),
			Notes: strings.Join(notes, " · "), State: cmp.Or(d.states[row.Path], progress.Pending),
		}
		d.link(&list[i], d.standing[row.Path])
		for _, arm := range row.Arms {
			list[i].Lanes = append(list[i].Lanes, lane{arm.Title(), d.boxes(arm.Rows)})
		}
	}
	return list
}

func (d diagram) link(b *box, visits []*progress.Visit) {
	alike := 0
	for _, v := range visits {
		if row := d.timeline.ByPath[v.Path]; row != nil && row.State == b.State {
			b.Anchor = cmp.Or(b.Anchor, row.Anchor)
			alike++
		}
	}
	if 0 < alike && alike < len(visits) {
		b.Share = fmt.Sprintf("%d of %d", alike, len(visits))
	}
}
