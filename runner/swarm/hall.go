package swarm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/compose"
)

// pageSize is the most posts in one read.
const pageSize = 30

// hall is the board and the claims of one run, with the rules that join them. It announces every action.
type hall struct {
	// deeds are the notes of earlier lives that still stand.
	deeds []deed
	Swarm

	mu     sync.Mutex
	board  *Board
	claims *Claims
	round  int
	// reported holds the first result on each key, when the swarm ends on coverage.
	reported map[string]string
	// votes holds each member's last, and results counts each one's in this round.
	votes   map[string]string
	results map[string]int
	// posted holds the members that have posted in this round.
	posted map[string]bool

	notes *compose.Notes[deed]
	// lastRound is the last that an earlier life began. Until it is reached again, silent is set: all that happens has been announced.
	lastRound int
	silent    bool
	// echoes holds each member's calls of this round, which its turn may make again.
	echoes map[string][]echo
}

func newHall(s Swarm, members []string) *hall {
	return &hall{
		Swarm: s, board: NewBoard(s.Caps, members...), claims: NewClaims(s.Hold, s.Claims...),
		reported: map[string]string{}, votes: map[string]string{}, results: map[string]int{},
		posted: map[string]bool{}, echoes: map[string][]echo{},
	}
}

// announce reports an action, and returns its refusal.
func (h *hall) announce(notice Notice, refusal error) error {
	notice.Round = h.round
	if refusal != nil {
		notice.Post, notice.Refused = nil, refusal.Error()
	}
	if h.Announce != nil && !h.silent {
		h.Announce(notice)
	}
	return refusal
}

func (h *hall) read(member string) string {
	page, waiting := h.board.Read(member, pageSize)
	notice := Notice{Member: member, Action: Read, Waiting: waiting}
	for _, post := range page {
		notice.Handed = append(notice.Handed, post.ID)
	}
	_ = h.announce(notice, nil)
	return pageText(member, page, waiting)
}

func (h *hall) take(member, key string) error {
	var err error
	if id, done := h.reported[key]; done {
		err = fmt.Errorf("%q is done: %s reports on it", key, id)
	} else {
		err = h.claims.Take(member, key)
	}
	return h.announce(Notice{Member: member, Action: Take, Key: key}, err)
}

func (h *hall) release(member, key string) error {
	return h.announce(Notice{Member: member, Action: Release, Key: key}, h.claims.Release(member, key))
}

// dismiss takes from a member that is gone its vote and its keys, and returns those.
func (h *hall) dismiss(member string) []string {
	delete(h.votes, member)
	held := h.claims.Held(member)
	for _, key := range held {
		_ = h.release(member, key)
	}
	return held
}

func (h *hall) post(member string, draft Draft) (post Post, err error) {
	if draft, err = h.complete(member, draft); err == nil {
		post, err = h.board.Post(member, draft)
	}
	if h.announce(Notice{Member: member, Action: Posted, Post: &post}, err) != nil || post.Kind != Report {
		return post, err
	}
	h.results[member]++
	h.votes[member] = post.Vote
	if post.Key != "" {
		h.reported[post.Key] = cmp.Or(h.reported[post.Key], post.ID)
		if h.claims.Holder(post.Key) == member {
			_ = h.release(member, post.Key)
		}
	}
	return post, nil
}

// complete gives a result the key or the vote that the swarm ends on, and clears those that do not count.
func (h *hall) complete(member string, draft Draft) (Draft, error) {
	key, vote := draft.Key, draft.Vote
	draft.Key, draft.Vote = "", ""
	switch held := h.claims.Held(member); {
	case draft.Kind != Report:
	case h.resultsPerTurn() > 0 && h.results[member] >= h.resultsPerTurn():
		return draft, errors.New("you have posted your result for this turn: end it, and the next will start with what the others said")
	case h.Agree && ballot(vote) == "":
		return draft, errors.New("a result needs a `vote`: your answer, in a few words")
	case h.Agree:
		draft.Vote = vote
	case !h.covers():
	case key == "" && len(held) == 1:
		draft.Key = held[0]
	default:
		draft.Key = key
		return draft, h.claims.open(member, key)
	}
	return draft, nil
}

// ballot returns the form in which two votes are compared.
func ballot(vote string) string {
	return strings.ToLower(strings.Trim(styled.OneLine(vote), " .!\"'`*"))
}

// agreed returns the vote that every member holds, if there is one. A member that is gone holds none.
func (h *hall) agreed() string {
	first := h.votes[h.board.members[0]]
	if slices.ContainsFunc(h.board.members, func(member string) bool { return ballot(h.votes[member]) != ballot(first) }) {
		return ""
	}
	return first
}

func (h *hall) uncovered() []string {
	if !h.covers() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(h.Claims), func(key string) bool { return h.reported[key] != "" })
}
