package swarm

import (
	"fmt"
	"slices"

	"github.com/combo-flows/combo/runner/compose"
)

// A resume plays the rounds again. Finished turns come back with no model, and so without their
// calls of the tool. The board therefore comes back from notes: before the turns of a round
// start, what the members did in it is done again, in the order in which it happened.

// deed is one note: a round that began, a member's call in it, or how a member's turn in it ended.
type deed struct {
	Round  int    `json:"round"`
	Member string `json:"member,omitempty"`
	Call   *call  `json:"call,omitempty"`
	Paused bool   `json:"paused,omitempty"`
	Failed bool   `json:"failed,omitempty"`
	// Recovered says that a turn which had failed has now ended well, so the later rounds are played anew.
	Recovered bool `json:"recovered,omitempty"`
}

// call is the arguments of the tool.
type call struct {
	Action Action `json:"action"`
	Draft
}

// echo is a call that an earlier life made, with what it returned.
type echo struct {
	call
	output string
	err    error
}

// openNotes finds what the earlier lives of this very swarm did.
func (h *hall) openNotes(scope *compose.Scope, goal string) (err error) {
	rules := fmt.Sprint(h.board.members, h.Claims, h.Hold, h.Agree, h.ResultsPerTurn, h.Caps)
	if h.notes, err = compose.NotesOf[deed](scope, "swarm", goal, rules); err != nil {
		return err
	}
	for _, d := range h.notes.Earlier {
		h.recall(d)
	}
	h.silent = h.lastRound > 0
	return nil
}

// recall takes a note into those that still stand.
func (h *hall) recall(d deed) {
	if !d.Recovered {
		h.deeds = append(h.deeds, d)
		h.lastRound = max(h.lastRound, d.Round)
		return
	}
	failure := deed{Round: d.Round, Member: d.Member, Failed: true}
	h.deeds = slices.DeleteFunc(h.deeds, func(earlier deed) bool { return earlier.Round > d.Round || earlier == failure })
	h.lastRound, h.silent = d.Round, false
}

// noteEnd notes what a later life must know of how a member's turn in this round has ended.
func (h *hall) noteEnd(member string, turn compose.Result) error {
	end := deed{Round: h.round, Member: member}
	hadFailed := slices.Contains(h.deeds, deed{Round: h.round, Member: member, Failed: true})
	switch {
	case turn.Halted():
		end.Paused = true
	case turn.Err != nil && !hadFailed:
		end.Failed = true
	case turn.Err == nil && hadFailed:
		end.Recovered = true
		h.recall(end)
	default:
		return nil
	}
	return h.notes.Add(end)
}

// catchUp brings the board to where the earlier lives left this round.
func (h *hall) catchUp() error {
	clear(h.echoes)
	clear(h.posted)
	if h.round > h.lastRound {
		return h.notes.Add(deed{Round: h.round})
	}
	for _, d := range h.deeds {
		switch {
		case d.Round != h.round:
		case d.Paused:
			// That turn goes on from where it was, and will not repeat itself.
			delete(h.echoes, d.Member)
		case d.Call != nil:
			output, err := h.act(d.Member, *d.Call)
			h.echoes[d.Member] = append(h.echoes[d.Member], echo{*d.Call, output, err})
		}
	}
	h.silent = h.round < h.lastRound
	return nil
}

// answer makes a member's call. A turn that was cut starts over, and while it makes
// the calls that it made before, it gets the same answers and changes nothing.
func (h *hall) answer(member string, c call) (string, error) {
	if echoes := h.echoes[member]; len(echoes) > 0 && echoes[0].call == c {
		h.echoes[member] = echoes[1:]
		return echoes[0].output, echoes[0].err
	}
	delete(h.echoes, member)
	if err := h.notes.Add(deed{Round: h.round, Member: member, Call: &c}); err != nil {
		return "", err
	}
	return h.act(member, c)
}
