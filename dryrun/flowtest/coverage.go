package flowtest

import (
	"slices"

	"github.com/combo-flows/combo/dryrun"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/runner/sites"
)

// Coverage is what tests reach of one flow's file. Rules do not count.
type Coverage struct {
	File *source.File
	// Goals are in file order, with each case and loop exit straight after its node.
	Goals, Missed []dryrun.Goal
}

// Count counts the goals of one kind.
func (c Coverage) Count(kind dryrun.GoalKind) (reached, all int) {
	count := func(goals []dryrun.Goal) int {
		return len(slices.DeleteFunc(slices.Clone(goals), func(g dryrun.Goal) bool { return g.Kind() != kind }))
	}
	return count(c.Goals) - count(c.Missed), count(c.Goals)
}

// written is a goal as its file has it. A flow that is called twice has two goals for each.
type written struct {
	node  source.Location
	which string
}

func writtenAs(goal dryrun.Goal) written { return written{goal.Site.Decl, goal.Which} }

// cover sorts what some runs reached by the file that holds it.
func cover(tree *sites.Tree, runs []dryrun.Coverage) (own Coverage, callees []Coverage) {
	reached := map[written]bool{}
	for _, run := range runs {
		for goal := range run {
			reached[writtenAs(goal)] = true
		}
	}
	files := []Coverage{{File: tree.Flow.File}}
	listed := map[written]bool{}
	for _, goal := range dryrun.Goals(tree) {
		if listed[writtenAs(goal)] {
			continue
		}
		listed[writtenAs(goal)] = true
		i := slices.IndexFunc(files, func(c Coverage) bool { return c.File == goal.Site.Flow.File })
		if i < 0 {
			i = len(files)
			files = append(files, Coverage{File: goal.Site.Flow.File})
		}
		files[i].Goals = append(files[i].Goals, goal)
		if !reached[writtenAs(goal)] {
			files[i].Missed = append(files[i].Missed, goal)
		}
	}
	return files[0], files[1:]
}
