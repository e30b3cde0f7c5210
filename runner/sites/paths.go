package sites

import (
	"slices"
	"strconv"
	"strings"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/journal"
)

// Node returns the site of a node path, or nil.
func (t *Tree) Node(path string) *Site {
	var site *Site
	for id := range strings.SplitSeq(path, "/") {
		site = t.child(site, id)
		if site == nil {
			return nil
		}
	}
	return site
}

// child returns the site with that id directly under parent, or at the root for nil.
func (t *Tree) child(parent *Site, id string) *Site {
	first := t.Roots[0]
	if parent != nil {
		if len(parent.Under) == 0 {
			return nil
		}
		first = parent.Under[0][0]
	}
	if site := first.Named(id); site != nil && site.Parent == parent {
		return site
	}
	return nil
}

// Place is where a visit path leads.
type Place struct {
	// Site is nil when the path leads nowhere.
	Site *Site
	// Inside is set when the path names an iteration, an item or a branch of Site.
	Inside bool
	// PastMax is set when a number in the path is 0 or past its bound.
	PastMax bool
}

// Visit follows a visit path, which must number every loop and map that it crosses and name every branch.
func (t *Tree) Visit(path string) Place {
	const noBranch = -1
	var at Place
	// branch is the one that the last step named, and that the next node must be in.
	branch := noBranch
	for step := range strings.SplitSeq(path, "/") {
		if at.Site != nil && !at.Inside && at.Site.hasArms() {
			// The block had no number, so this step must name one of its branches.
			branch = branchOf(at.Site, step)
			if branch == noBranch {
				return Place{}
			}
			at.Inside = true
			continue
		}
		id, suffix := SplitStep(step)
		at.Site = t.child(at.Site, id)
		if at.Site == nil || branch != noBranch && at.Site.Sequence != branch {
			return Place{}
		}
		branch = noBranch
		at.Inside = suffix != ""
		if at.Inside {
			n, ok := numberOf(at.Site, suffix)
			if !ok {
				return Place{}
			}
			most, _ := at.Site.Rounds()
			at.PastMax = at.PastMax || n < 1 || n > most
		}
	}
	return at
}

// SplitStep splits one step of a path, such as "fix#2", into its name and its "#n" or "[i]".
func SplitStep(step string) (name, suffix string) {
	for i := range len(step) {
		if step[i] == '#' || step[i] == '[' {
			return step[:i], step[i:]
		}
	}
	return step, ""
}

// branchOf returns the index of the branch of s with that name, or -1.
func branchOf(s *Site, name string) int {
	parallel, ok := s.Spec.(*flow.Parallel)
	if !ok {
		return -1
	}
	return slices.IndexFunc(parallel.Branches, func(b flow.Branch) bool { return b.Name == name })
}

// numberOf reads the "#n" of a loop or the "[i]" of a map. A number has one spelling, so that a visit has one path.
func numberOf(s *Site, suffix string) (n int, ok bool) {
	before, after := s.numberMarks()
	digits, opened := strings.CutPrefix(suffix, before)
	digits, closed := strings.CutSuffix(digits, after)
	if before == "" || !opened || !closed {
		return 0, false
	}
	notDigit := func(r rune) bool { return r < '0' || r > '9' }
	if digits == "" || len(digits) > 1 && digits[0] == '0' || strings.ContainsFunc(digits, notDigit) {
		return 0, false
	}
	n, _ = strconv.Atoi(digits) // Too many digits give the largest int, which is past any bound.
	return n, true
}

// ArmStep returns what the path of a block gains in its nth iteration, item or branch, from 1: "#2", "[2]" or "/name".
func (s *Site) ArmStep(n int) string {
	if parallel, ok := s.Spec.(*flow.Parallel); ok {
		return "/" + parallel.Branches[n-1].Name
	}
	before, after := s.numberMarks()
	return before + strconv.Itoa(n) + after
}

// ArmNumber undoes [Site.ArmStep]. It returns 0 for a step that names no arm of s.
func (s *Site) ArmNumber(step string) int {
	if name, isBranch := strings.CutPrefix(step, "/"); isBranch {
		return branchOf(s, name) + 1
	}
	n, _ := numberOf(s, step)
	return n
}

// Scope returns the path of the memory scope or the ledger that the visit of s at path names by
// id: the visit of a loop, a choice or a call, or one item or branch. The run's own is empty.
func (s *Site) Scope(path, id string) string {
	owner := s.Call()
	if id != flow.FlowScope {
		owner = s.Named(id)
	}
	// Climb to the visit of the node that is directly under the owner.
	for ; s.Parent != owner; s = s.Parent {
		path = journal.Parent(path)
		if s.Parent.hasArms() {
			path = journal.Parent(path)
		}
	}
	path = journal.Parent(path)
	// The iterations of a loop share its scope, whereas each item or branch has its own.
	if owner != nil && owner.Kind() == flow.KindLoop {
		return journal.Parent(path)
	}
	return path
}
