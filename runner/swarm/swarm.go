// Package swarm gives one goal to several agents, and lets them share out the
// work themselves, over a [Board] and [Claims].
//
// A [Swarm] is a [compose.Workflow]. It runs in rounds: every member takes one
// turn, at the same time, and is handed what is new at the top of its next. It
// ends when every key has a result, when all vote the same, or at its cap.
package swarm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/compose"
)

const (
	// DefaultRounds is the cap of a swarm that gives none.
	DefaultRounds = 3
	// MaxMembers is the most members of a swarm. Each reads what all the others post, so the cost grows as its square.
	MaxMembers = 64
)

// Swarm says who works, and until when. Only Members is required.
//
// Members that can change a tree take their turns in it one at a time, as any agents of a [compose.Team] do.
type Swarm struct {
	// Members remember every round, whatever the lifetime in their files.
	Members []compose.Agent
	// Rounds is the most rounds.
	Rounds int
	// Claims are the keys that members may take. Unless Agree is set, the swarm ends once each has a result.
	Claims []string
	// Hold is the most keys that a member may have at once. Zero is no bound.
	Hold int
	// Agree has each member vote in each round, and ends the swarm when all vote the same.
	Agree bool
	// ResultsPerTurn caps the results of one turn. Zero is no cap, or 1 under Agree.
	ResultsPerTurn int
	Caps           Caps
	// Announce, unless nil, is told every action, one at a time and in order. The members wait for it.
	Announce func(Notice)
}

// CanPost reports whether an agent gets the board. One that does not takes a single turn on the goal, alone.
func CanPost(a *catalog.Agent) bool {
	return a.Has(toolName) && cmp.Or(a.Backend, agent.Native) == agent.Native
}

// Check implements [compose.Workflow].
func (s Swarm) Check() error {
	switch {
	case len(s.Members) == 0 || len(s.Members) > MaxMembers:
		return fmt.Errorf("a swarm has from 1 to %d members, not %d", MaxMembers, len(s.Members))
	case min(s.Rounds, s.Hold, s.ResultsPerTurn, s.Caps.Posts, s.Caps.PerMember, s.Caps.Characters) < 0:
		return errors.New("no count of a swarm can be negative")
	case s.Agree && len(s.Members) < 2:
		return errors.New("it takes two members to agree")
	}
	for i, key := range s.Claims {
		if strings.TrimSpace(key) == "" {
			return errors.New("a key to claim is blank")
		}
		if slices.Contains(s.Claims[:i], key) {
			return fmt.Errorf("the key %q is given twice", key)
		}
	}
	return s.checkMembers()
}

// Agents implements [compose.Workflow].
func (s Swarm) Agents() []compose.Agent { return s.Members }

func (s Swarm) checkMembers() error {
	posters := 0
	for _, m := range s.Members {
		switch err := m.Check(); {
		case err != nil:
			return err
		case m.Lifetime == compose.PerTask && s.rounds() > 1:
			return fmt.Errorf("the member %s must remember its rounds, so its lifetime cannot be task", m.Definition.Name)
		case CanPost(m.Definition):
			posters++
		case s.Agree:
			return fmt.Errorf("the agent %s cannot vote: that takes the `board` tool, on the native backend", m.Definition.Name)
		}
	}
	if posters == 0 && s.covers() {
		return errors.New("no member can take a key: that takes the `board` tool, on the native backend")
	}
	return nil
}

func (s Swarm) rounds() int  { return cmp.Or(s.Rounds, DefaultRounds) }
func (s Swarm) covers() bool { return len(s.Claims) > 0 && !s.Agree }

func (s Swarm) resultsPerTurn() int {
	if s.Agree {
		return cmp.Or(s.ResultsPerTurn, 1)
	}
	return s.ResultsPerTurn
}
