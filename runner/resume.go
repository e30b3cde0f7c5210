package runner

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/sites"
)

// Outlook is what a resume will do. Its visits are those of nodes with none under them, in journal order.
type Outlook struct {
	// Kept are not run again.
	Kept []string
	// Again were in flight, or failed with nothing to absorb it.
	Again []string
	// CarriedOn are paused turns, which go on from their last tool result.
	CarriedOn []string
	// Lost are the copies whose branches start over.
	Lost []*journal.CopyLost
	// Branch is the one that HEAD must be on, if the run has opened one.
	Branch string
	// Last is the end of the last life, or nil when that was killed.
	Last *journal.RunEnd
}

// Foresee says what resuming a journal would do, and changes nothing. Its error
// may be a [*Refusal]. With nil for copies, none is taken to be gone.
func Foresee(ctx context.Context, f *flow.Flow, entries []journal.Entry, copies Copies) (*Outlook, error) {
	h, err := recall(ctx, sites.Of(f), entries, copies)
	if err != nil {
		return nil, err
	}
	outlook := &Outlook{Lost: h.lost, Branch: h.branch, Last: h.last}
	seen := map[string]bool{}
	for _, entry := range entries {
		path := pathOf(entry)
		if at := h.tree.Visit(path); seen[path] || at.Site == nil || len(at.Site.Under) > 0 {
			continue
		}
		seen[path] = true
		_, paused := h.paused[path]
		switch {
		case h.settled(path):
			outlook.Kept = append(outlook.Kept, path)
		case paused:
			outlook.CarriedOn = append(outlook.CarriedOn, path)
		default:
			outlook.Again = append(outlook.Again, path)
		}
	}
	return outlook, nil
}

// Resumable returns nil, or the [*Refusal] that follows from how a run's last life ended.
// last is nil for a life that was killed.
func Resumable(last *journal.RunEnd) error {
	switch {
	case last == nil:
	case last.OK:
		return Refusef("the run has already ended well")
	case last.Error != nil && journal.Decided(last.Error.Kind):
		return Refusef("the run ended `%s` at %s, and the same values would decide that again", last.Error.Kind, last.Path)
	}
	return nil
}

// recall returns the history that a life starts from, with its lost copies forgotten.
func recall(ctx context.Context, tree *sites.Tree, entries []journal.Entry, copies Copies) (*history, error) {
	for _, entry := range entries {
		if !belongs(tree, entry) {
			return nil, Refusef("the journal names %q, which is no such visit of the flow %s", pathOf(entry), tree.Flow.Name)
		}
	}
	h := readHistory(tree, entries)
	if err := Resumable(h.last); err != nil {
		return nil, err
	}
	lost, err := h.findLost(ctx, copies)
	if err != nil || len(lost) == 0 {
		return h, err
	}
	entries = slices.Clone(entries)
	for _, entry := range lost {
		entries = append(entries, entry)
	}
	h = readHistory(tree, entries)
	h.lost = lost
	return h, nil
}

// belongs reports whether the flow has a place for an entry.
func belongs(tree *sites.Tree, entry journal.Entry) bool {
	path := pathOf(entry)
	end, isEnd := entry.(*journal.VisitEnd)
	_, isStart := entry.(*journal.TurnStart)
	if aboutTheRun := path == "" && !isEnd && !isStart; aboutTheRun {
		return true
	}
	at := tree.Visit(path)
	if at.Site == nil || at.PastMax {
		return false
	}
	if !isEnd {
		return true
	}
	// An iteration, an item or a branch has no end of its own.
	return !at.Inside && (end.Kind == "" || end.Kind == string(at.Site.Kind()))
}

// pathOf returns the visit path that a fact is about. It is empty for one about the whole run.
func pathOf(entry journal.Entry) string {
	switch e := entry.(type) {
	case *journal.VisitEnd:
		return e.Path
	case *journal.TurnStart:
		return e.Path
	case *journal.TurnPaused:
		return e.Path
	case *journal.Carry:
		return e.Path
	case *journal.MapItems:
		return e.Path
	case *journal.Decision:
		return e.Path
	case *journal.Reply:
		return e.Path
	case *journal.Intent:
		return e.Path
	case *journal.ObligationRaised:
		return e.Visit
	case *journal.ObligationClosed:
		return e.Visit
	case *journal.CopyOpened:
		return e.Path
	case *journal.CopyLanded:
		return e.Path
	}
	return ""
}

// findLost returns the copies, outermost first, that the walk would need and cannot have.
func (h *history) findLost(ctx context.Context, copies Copies) (lost []*journal.CopyLost, err error) {
	for _, path := range slices.SortedFunc(maps.Keys(h.copies), comparePaths) {
		state := h.copies[path]
		if state.landed || h.settled(path) || slices.ContainsFunc(lost, func(l *journal.CopyLost) bool { return journal.Under(path, l.Path) }) {
			continue
		}
		var why string
		if h.doomed[path] && state.refused != "" {
			why = "its patch was refused: " + state.refused
		} else if state.pending && copies != nil {
			if why, err = copies.Gone(ctx, state.copy); err != nil {
				return nil, err
			}
		}
		if why != "" {
			lost = append(lost, &journal.CopyLost{Path: path, Why: why})
		}
	}
	return lost, nil
}

// opening returns the entries that follow a life's start.
func (h *history) opening(reply *string) ([]journal.Entry, error) {
	var entries []journal.Entry
	for _, entry := range h.lost {
		entries = append(entries, entry)
	}
	if reply == nil {
		return entries, nil
	}
	output, err := ParseReply(h.last, *reply)
	if err != nil {
		return nil, err
	}
	h.replies[h.last.Path] = output
	return append(entries, &journal.Reply{Path: h.last.Path, Output: output}), nil
}

// ParseReply returns the output that a reply gives to the question at which a
// life paused. Its error is a [*BadValue].
func ParseReply(last *journal.RunEnd, reply string) (any, error) {
	if last == nil || last.Question == nil {
		return nil, &BadValue{"reply", errors.New("the run is not waiting on a question")}
	}
	output, err := last.Question.Output(reply)
	if err != nil {
		return nil, &BadValue{"reply", err}
	}
	return output, nil
}
