package dryrun

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/sites"
)

// GoalKind is what a run can reach.
type GoalKind string

// The kinds of goal.
const (
	NodeGoal GoalKind = "node"
	CaseGoal GoalKind = "case"
	ExitGoal GoalKind = "loop exit"
)

// Goal is a node, a case of a choice, or a way out of a loop.
type Goal struct {
	Site *sites.Site
	// Which is empty for a node, "1" to "n" or "default" for a case, and "until", "give-up" or "cap" for an exit.
	Which string
}

// Kind returns the goal's kind.
func (g Goal) Kind() GoalKind {
	if g.Which == "" {
		return NodeGoal
	}
	switch g.Site.Spec.(type) {
	case *flow.Choice:
		return CaseGoal
	case *flow.Loop:
		return ExitGoal
	case *flow.Agent, *flow.Parallel, *flow.Map, *flow.Check, *flow.Run, *flow.Commit, *flow.Ask, *flow.Call, *flow.Require, *flow.Value:
		// Their only goal is the node itself.
	}
	return NodeGoal
}

// String returns a name such as "gate/never", "gate (case 2)" or "fix (exit by cap)".
func (g Goal) String() string {
	switch kind := g.Kind(); {
	case kind == NodeGoal:
		return g.Site.Path
	case kind == ExitGoal:
		return fmt.Sprintf("%s (exit by %s)", g.Site.Path, g.Which)
	case g.Which == "default":
		return g.Site.Path + " (default)"
	}
	return fmt.Sprintf("%s (case %s)", g.Site.Path, g.Which)
}

// Location returns the goal's condition, else its node's id.
func (g Goal) Location() source.Location {
	switch spec := g.Site.Spec.(type) {
	case *flow.Choice:
		if n, err := strconv.Atoi(g.Which); err == nil {
			return spec.Cases[n-1].When.Written
		}
	case *flow.Loop:
		switch g.Which {
		case "until":
			return spec.Until.Written
		case "give-up":
			return spec.GiveUp.Written
		}
	case *flow.Agent, *flow.Parallel, *flow.Map, *flow.Check, *flow.Run, *flow.Commit, *flow.Ask, *flow.Call, *flow.Require, *flow.Value:
		// Their only goal is the node itself.
	}
	return g.Site.Decl
}

// Goals returns all the goals of a flow and of those that it calls, in file order.
func Goals(tree *sites.Tree) (goals []Goal) {
	for _, site := range tree.All {
		goals = append(goals, Goal{Site: site})
		switch spec := site.Spec.(type) {
		case *flow.Choice:
			for i := range site.Under {
				goals = append(goals, caseGoal(site, i))
			}
		case *flow.Loop:
			goals = append(goals, Goal{site, "until"})
			if spec.GiveUp != nil {
				goals = append(goals, Goal{site, "give-up"})
			}
			goals = append(goals, Goal{site, "cap"})
		case *flow.Agent, *flow.Parallel, *flow.Map, *flow.Check, *flow.Run, *flow.Commit, *flow.Ask, *flow.Call, *flow.Require, *flow.Value:
			// They have no cases and no exits.
		}
	}
	return goals
}

func caseGoal(choice *sites.Site, sequence int) Goal {
	if sequence == len(choice.Under)-1 {
		return Goal{choice, "default"}
	}
	return Goal{choice, strconv.Itoa(sequence + 1)}
}

// Coverage is the goals that some runs reached.
type Coverage map[Goal]bool

// Add adds what the entries of a run reached.
func (c Coverage) Add(tree *sites.Tree, entries ...journal.Entry) {
	reach := func(goal Goal) { c[goal] = true }
	for _, entry := range entries {
		if end, ok := entry.(*journal.VisitEnd); ok {
			site := tree.Node(end.Node)
			reachedByVisit(site, reach)
			reach(Goal{site, caseOrExit(end)})
		}
	}
}

// caseOrExit returns the case that a choice took or the way in which a loop ended, as in [Goal.Which].
func caseOrExit(end *journal.VisitEnd) string { return cmp.Or(end.Case, end.Stop) }

// reachedByVisit reaches a node, and the case that holds it, whose choice may never end well to say so.
func reachedByVisit(site *sites.Site, reach func(Goal)) {
	reach(Goal{Site: site})
	if site.Parent != nil && site.Parent.Kind() == flow.KindChoice {
		reach(caseGoal(site.Parent, site.Sequence))
	}
}
