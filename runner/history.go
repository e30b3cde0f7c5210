package runner

import (
	"slices"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/sites"
)

// history is what the earlier lives left, by visit path. A life only reads it,
// but for subagents, copies and branch, which it carries on.
type history struct {
	tree *sites.Tree
	// ends holds the last end of each visit, and kept those that are not to run again.
	ends      map[string]visitEnd
	kept      map[string]*journal.VisitEnd
	carries   map[string]any
	items     map[string][]any
	decisions map[string]string
	replies   map[string]any
	marks     map[intent]string
	// obligations holds the entries that count, under their visit and each path around it.
	obligations map[string][]obligation
	// ids holds the ids that each ledger has given.
	ids map[string][]string
	// begun holds the turns that may have edited their tree unseen.
	begun         map[string]bool
	paused        map[string]conversation
	conversations map[remembered]conversation
	// last is the end of the last life, or nil when that was killed.
	last *journal.RunEnd
	// doomed holds the copies that were refused in a block that then failed, and lost those that this life gives up.
	doomed map[string]bool
	lost   []*journal.CopyLost

	// subagents counts the names given to each agent's subagents.
	subagents map[string]int
	copies    map[string]*copyState
	// abandoned holds the lost copies whose work is still on a branch.
	abandoned []journal.Copy
	branch    string
}

type (
	visitEnd struct {
		*journal.VisitEnd
		site *sites.Site
		// life and line say where it is in the journal, from 1.
		life, line int
	}
	obligation struct {
		entry             journal.Entry
		ledger, visit, id string
		life              int
	}
	conversation struct {
		subagent   string
		checkpoint agent.Checkpoint
		line       int
	}
	intent     struct{ path, act string }
	remembered struct{ scope, agent string }
)

// readHistory folds a journal whose paths are known to be the flow's.
func readHistory(tree *sites.Tree, entries []journal.Entry) *history {
	h := &history{tree: tree, subagents: map[string]int{}, copies: map[string]*copyState{}}
	if len(entries) == 0 {
		// A first life only reads the other maps, and the search for endings starts thousands of those.
		return h
	}
	h.ends = map[string]visitEnd{}
	h.kept = map[string]*journal.VisitEnd{}
	h.carries = map[string]any{}
	h.items = map[string][]any{}
	h.decisions = map[string]string{}
	h.replies = map[string]any{}
	h.marks = map[intent]string{}
	h.obligations = map[string][]obligation{}
	h.ids = map[string][]string{}
	h.begun = map[string]bool{}
	h.paused = map[string]conversation{}
	h.conversations = map[remembered]conversation{}
	h.doomed = map[string]bool{}

	var written []obligation
	forgotten := forgetter(entries)
	life := 0
	for i, entry := range entries {
		if _, starts := entry.(*journal.LifeStart); starts {
			life++
		}
		h.noteRun(entry)
		if forgotten(pathOf(entry), i) {
			continue
		}
		h.noteVisit(entry, life, i+1)
		switch e := entry.(type) {
		case *journal.ObligationRaised:
			written = append(written, obligation{e, e.Ledger, e.Visit, e.Obligation.ID, life})
		case *journal.ObligationClosed:
			written = append(written, obligation{e, e.Ledger, e.Visit, e.ID, life})
		}
	}
	h.keepVisits()
	h.keepObligations(written)
	return h
}

// forgetter returns the test of whether a later `copy_lost` forgets the entry at an index.
func forgetter(entries []journal.Entry) func(path string, index int) bool {
	lostAt := map[string]int{}
	for i, entry := range entries {
		if e, ok := entry.(*journal.CopyLost); ok {
			lostAt[e.Path] = i
		}
	}
	return func(path string, index int) bool {
		for ; path != "" && len(lostAt) > 0; path = journal.Parent(path) {
			if lostAt[path] > index {
				return true
			}
		}
		return false
	}
}

// noteRun reads the facts that losing a copy does not simply forget.
func (h *history) noteRun(entry journal.Entry) {
	switch e := entry.(type) {
	case *journal.LifeStart:
		h.last = nil
	case *journal.RunEnd:
		h.last = e
	case *journal.BranchOpened:
		h.branch = e.Branch
	case *journal.TurnStart:
		h.reserveName(e.Subagent)
	case *journal.VisitEnd:
		h.reserveName(e.Subagent)
	case *journal.CopyOpened:
		state := h.copyAt(e.Path)
		*state = copyState{copy: e.Copy, pending: true, serial: state.serial + 1}
	case *journal.CopyLanded:
		h.copyAt(e.Path).note(e)
	case *journal.CopyLost:
		h.loseCopies(e.Path)
	}
}

func (h *history) noteVisit(entry journal.Entry, life, line int) {
	switch e := entry.(type) {
	case *journal.VisitEnd:
		h.noteEnd(visitEnd{e, h.tree.Visit(e.Path).Site, life, line})
	case *journal.Carry:
		h.carries[e.Path] = e.Value
	case *journal.MapItems:
		h.items[e.Path] = e.Items
	case *journal.Decision:
		h.decisions[e.Path] = e.Took
	case *journal.Reply:
		h.replies[e.Path] = e.Output
	case *journal.Intent:
		h.marks[intent{e.Path, e.Act}] = e.Mark
	case *journal.CopyLanded:
		delete(h.marks, intent{e.Path, actLand})
	case *journal.TurnStart:
		// A writer that went on from a pause may have edited past that checkpoint.
		if spec, ok := h.tree.Visit(e.Path).Site.Spec.(*flow.Agent); ok && slices.ContainsFunc(spec.Agents, (*catalog.Agent).Writes) {
			delete(h.paused, e.Path)
		}
		h.begun[e.Path] = true
	case *journal.TurnPaused:
		h.paused[e.Path] = conversation{e.Subagent, e.Checkpoint, line}
	}
}

func (h *history) noteEnd(end visitEnd) {
	h.ends[end.Path] = end
	delete(h.paused, end.Path)
	if end.OK {
		return
	}
	// A commit that was stopped may have been made all the same.
	if !interrupts(end.Error.Kind) {
		delete(h.marks, intent{end.Path, actCommit})
	}
	if fork := end.site.Fork(); fork != nil && fork.Copies {
		for path, state := range h.copies {
			if state.refused != "" && journal.Parent(path) == end.Path {
				h.doomed[path] = true
			}
		}
	}
}

func (h *history) reserveName(subagent string) {
	if agentName, n := agent.SplitName(subagent); n > 0 {
		h.subagents[agentName] = max(h.subagents[agentName], n)
	}
}

func (h *history) copyAt(path string) *copyState {
	if h.copies[path] == nil {
		h.copies[path] = &copyState{}
	}
	return h.copies[path]
}

func (h *history) loseCopies(lost string) {
	for path, state := range h.copies {
		if !journal.Under(path, lost) {
			continue
		}
		if state.pending && (path != lost || state.refused != "") {
			h.abandoned = append(h.abandoned, state.copy)
		}
		*state = copyState{serial: state.serial}
	}
}
