package launch

import (
	"cmp"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
)

// A job resumes by replay: its code runs again from the start, and each turn that is given
// what a finished one was given gets that one's answer, with no request.

// pastTurn is how far one turn got in the earlier lives.
type pastTurn struct {
	visit, subagent string
	given           agent.Given
	// end is nil unless it has ended. kept is set when that end stands, be it a failure.
	end  *journal.VisitEnd
	kept bool
	// paused is where it goes on from, if it does.
	paused *journal.TurnPaused
	// began and order are the places of its start and of its end in the journal.
	began, order int
	// failedAt, unless 0, is the place of an end at which it failed, for a turn that is asked again.
	failedAt int
	// taken is set once a turn of this life is this one, and done is closed once that has its result.
	taken bool
	done  chan struct{}
}

// pastTurns are the turns and the facts of a job's earlier lives. It is safe for concurrent use.
type pastTurns struct {
	all     []*pastTurn
	byGiven map[agent.Given][]*pastTurn
	// byVisit holds the last turn at each visit, and last each subagent's.
	byVisit, last map[string]*pastTurn
	facts         map[string][]json.RawMessage
	lives         int

	// mu guards [pastTurn.taken], and all of a turn that is not taken.
	mu sync.Mutex
}

func readPastTurns(entries []journal.Entry) *pastTurns {
	byVisit := map[string]*pastTurn{}
	past := &pastTurns{
		byVisit: byVisit, byGiven: map[agent.Given][]*pastTurn{}, last: map[string]*pastTurn{}, facts: map[string][]json.RawMessage{},
	}
	for i, entry := range entries {
		switch e := entry.(type) {
		case *journal.LifeStart:
			past.lives++
		case *journal.Fact:
			past.recall(e)
		case *journal.TurnStart:
			if e.Given != nil {
				byVisit[e.Path] = past.begin(byVisit[e.Path], e)
				byVisit[e.Path].began = i
			}
		case *journal.TurnPaused:
			if t := byVisit[e.Path]; t != nil {
				t.paused = e
			}
		case *journal.VisitEnd:
			if t := byVisit[e.Path]; t != nil {
				t.end, t.order, t.paused, t.kept = e, i, nil, !wasCut(e)
			}
		case *journal.RunEnd:
			for _, visit := range e.Again {
				if t := byVisit[visit]; t != nil {
					t.kept = false
					t.failedAt = cmp.Or(t.failedAt, t.order)
				}
			}
		}
	}
	return past
}

// outdatedFact lists the visits that [pastTurns.outdate] gave.
const outdatedFact = "outdated"

func (p *pastTurns) recall(fact *journal.Fact) {
	p.facts[fact.Name] = append(p.facts[fact.Name], fact.Value)
	var visits []string
	if fact.Name != outdatedFact || json.Unmarshal(fact.Value, &visits) != nil {
		return
	}
	for _, visit := range visits {
		if t := p.byVisit[visit]; t != nil {
			t.forget()
		}
	}
}

func (t *pastTurn) forget() { t.end, t.kept, t.paused = nil, false, nil }

// outdate forgets the turns that saw the world without the effects of one that had failed, and has now ended well.
// They are those that began after its failure and that the code has yet to ask for: it
// has waited for this one, whereas any that does not depend on it was handed back at once.
func (p *pastTurns) outdate(recovered *pastTurn) (visits []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, t := range p.all {
		if !t.taken && t.began > recovered.failedAt && p.byVisit[t.visit] == t {
			t.forget()
			visits = append(visits, t.visit)
		}
	}
	return visits
}

// begin returns the turn that an entry starts. earlier is the last one at the same visit, or nil.
func (p *pastTurns) begin(earlier *pastTurn, e *journal.TurnStart) *pastTurn {
	t := earlier
	if t == nil || t.given != *e.Given {
		t = &pastTurn{visit: e.Path, subagent: e.Subagent, given: *e.Given, done: make(chan struct{})}
		p.all = append(p.all, t)
		p.byGiven[t.given] = append(p.byGiven[t.given], t)
	}
	// The conversation went on from a turn that its own code had cut, so that end stands.
	if before := p.last[t.subagent]; before != nil && before.visit != t.visit && before.end != nil {
		before.kept = true
	}
	// A turn that went on from a pause may have acted past that checkpoint.
	t.forget()
	p.last[t.subagent] = t
	return t
}

// wasCut reports whether a turn was ended from outside, and not by itself or by a person who stopped just that one.
func wasCut(end *journal.VisitEnd) bool {
	return !end.OK && !end.Absorbed && (end.Error.Kind == agent.Stopped || end.Error.Kind == journal.Cancelled)
}

// take returns the earlier turn that a subagent's turn is, or nil. Each is returned once.
func (p *pastTurns) take(subagent string, given agent.Given) *pastTurn {
	return p.takeFirst(given, func(t *pastTurn) bool { return t.subagent == subagent })
}

// takeAny is [pastTurns.take] for a first turn whose name another turn had. Code that spawns
// from goroutines of its own gets its names in any order, and must still not pay twice.
func (p *pastTurns) takeAny(given agent.Given) *pastTurn {
	return p.takeFirst(given, func(*pastTurn) bool { return true })
}

// takeLeftOver is [pastTurns.takeAny] for a first turn with a new name, as when a script's calls have
// changed their order. It may as well be a new turn that is like another, which then has the first claim.
func (p *pastTurns) takeLeftOver(given agent.Given) *pastTurn {
	p.mu.Lock()
	isLeft := slices.ContainsFunc(p.byGiven[given], func(t *pastTurn) bool { return !t.taken })
	p.mu.Unlock()
	if !isLeft {
		return nil
	}
	time.Sleep(patience)
	return p.takeAny(given)
}

// replaced returns what the finished turn at a visit was given, if no turn of this life is that one.
func (p *pastTurns) replaced(visit string) (given agent.Given, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	t := p.byVisit[visit]
	if t == nil || t.taken || !t.kept {
		return given, false
	}
	return t.given, true
}

func (p *pastTurns) takeFirst(given agent.Given, fits func(*pastTurn) bool) *pastTurn {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, t := range p.byGiven[given] {
		if !t.taken && fits(t) {
			t.taken = true
			return t
		}
	}
	return nil
}

// takeAllButLast sets a subagent's turns aside, but for its last.
func (p *pastTurns) takeAllButLast(subagent string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, t := range p.all {
		if t.subagent == subagent && t != p.last[subagent] {
			t.taken = true
		}
	}
}

// patience is how long a replay waits for something that the code did by this point before, and may not do again.
const patience = 200 * time.Millisecond

// awaitEarlier holds a failure back until the turns that ended before it have been handed back. The code
// may answer a failure by cutting other branches, which must then be as far as they were the first time.
func (p *pastTurns) awaitEarlier(failed *pastTurn) {
	p.mu.Lock()
	earlier := slices.DeleteFunc(slices.Clone(p.all), func(t *pastTurn) bool { return !t.kept || t.order >= failed.order })
	p.mu.Unlock()
	for _, t := range earlier {
		select {
		case <-t.done:
		case <-time.After(patience):
			return
		}
	}
}

func (p *pastTurns) outlook() *runner.Outlook {
	outlook := &runner.Outlook{}
	for _, t := range p.all {
		switch {
		case t.kept:
			outlook.Kept = append(outlook.Kept, t.visit)
		case t.paused != nil:
			outlook.CarriedOn = append(outlook.CarriedOn, t.visit)
		default:
			outlook.Again = append(outlook.Again, t.visit)
		}
	}
	return outlook
}
