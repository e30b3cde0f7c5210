package runner

import (
	"slices"
	"strconv"
	"strings"

	"github.com/combo-flows/combo/check/cond"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/sites"
)

// Refused returns, from the journal of a run, the branches and items whose patch was refused
// and which the flow has not dealt with. While there is one, a run that ended well is no success.
func Refused(f *flow.Flow, entries []journal.Entry) (paths []string) {
	isRefusal := func(entry journal.Entry) bool {
		landing, ok := entry.(*journal.CopyLanded)
		return ok && landing.Refused != ""
	}
	if !slices.ContainsFunc(entries, isRefusal) {
		return nil
	}
	h := readHistory(sites.Of(f), entries)
	followed := h.followedIterations()
	read := landingsRead(h.tree)
	for path, state := range h.copies {
		if state.refused == "" {
			continue
		}
		block := h.tree.Visit(journal.Parent(path)).Site
		dealtWith := block.Continue || read[entryType(block, path)]
		for around := path; around != ""; around = journal.Parent(around) {
			dealtWith = dealtWith || followed[around]
		}
		if !dealtWith {
			paths = append(paths, path)
		}
	}
	slices.SortFunc(paths, comparePaths)
	return paths
}

// followedIterations returns the iterations, such as "fix#1", after which their loop went on to another.
func (h *history) followedIterations() map[string]bool {
	followed := map[string]bool{}
	for path := range h.ends {
		iteration := journal.Parent(path)
		loop := journal.Parent(iteration)
		if number, ok := strings.CutPrefix(iteration, loop+"#"); ok {
			n, _ := strconv.Atoi(number)
			followed[loop+"#"+strconv.Itoa(n-1)] = true
		}
	}
	return followed
}

// entryType returns the type of what the branch or the item at path gives in its block's output.
// The checker makes one for each, and hands that very one on through loops, choices and calls.
func entryType(block *sites.Site, path string) *types.Type {
	switch block.Spec.(type) {
	case *flow.Map:
		return block.Type.Elem
	case *flow.Parallel:
		branch, _ := block.Type.Field(path[strings.LastIndexByte(path, '/')+1:])
		return branch.Type
	case *flow.Agent, *flow.Choice, *flow.Loop, *flow.Call, *flow.Check, *flow.Run, *flow.Commit, *flow.Ask, *flow.Require, *flow.Value:
		// None of these has copies.
	}
	return nil
}

// landingsRead returns the types of the entries whose `landed` or `refused` some condition or expression reads.
func landingsRead(tree *sites.Tree) map[*types.Type]bool {
	read := map[*types.Type]bool{}
	var search func(*cond.Expr)
	search = func(e *cond.Expr) {
		if e.Op == cond.Select && (e.Name == "landed" || e.Name == "refused") {
			read[e.Args[0].Type] = true
		}
		for _, part := range e.Args {
			search(part)
		}
	}
	for _, site := range tree.All {
		for _, c := range site.Conditions() {
			search(c.Tree)
		}
		for _, expression := range site.Expressions() {
			search(expression.Tree)
		}
	}
	return read
}
