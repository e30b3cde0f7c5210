package html

import (
	"cmp"
	"strings"

	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/runner/progress"
)

// box is a node of the diagram, which the browser lays out as nested boxes.
type box struct {
	ID, Kind, Subject, Notes string
	State                    progress.State
	Lanes                    []lane
}

// lane is a sequence. Those of one box stand side by side.
type lane struct {
	Title string
	Boxes []box
}

func boxes(rows []*plan.Row, states map[string]progress.State) []box {
	list := make([]box, len(rows))
	for i, row := range rows {
		list[i] = box{
			ID: row.Node.ID, Kind: string(row.Node.Kind()), Subject: plan.Subject(row.Node),
			Notes: strings.Join(plan.Notes(row.Node), " · "), State: cmp.Or(states[row.Path], progress.Pending),
		}
		for _, arm := range row.Arms {
			list[i].Lanes = append(list[i].Lanes, lane{arm.Title(), boxes(arm.Rows, states)})
		}
	}
	return list
}
