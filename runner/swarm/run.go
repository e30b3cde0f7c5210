package swarm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/compose"
	"github.com/combo-flows/combo/runner/journal"
)

// maxFailures is how many failed turns in a row take a member out.
const maxFailures = 2

type member struct {
	*compose.Subagent
	agent compose.Agent
	// briefed is set once a turn with the goal in it has ended well.
	briefed bool
	// failures counts its last turns that failed, and err is the last one's.
	failures int
	err      error
	ended    Member
}

// active reports whether the member has a next turn. One with no board has nothing new to be told.
func (m *member) active() bool {
	return !m.ended.Dropped && (!m.briefed || CanPost(m.agent.Definition))
}

// run is one run of a swarm. Between rounds no turn is in flight, so the hall needs no lock.
type run struct {
	*hall
	members []*member
	turns   []compose.Result
}

// Run implements [compose.Workflow]. The result's Value is an [*Outcome], however it ends once begun.
// A swarm with keys or a vote fails as "unconverged" when it reaches its cap.
func (s Swarm) Run(ctx context.Context, scope *compose.Scope, goal string) (result compose.Result) {
	began, r := time.Now(), &run{}
	defer result.AfterClosing(r.close)
	var names []string
	for _, a := range s.Members {
		subagent, err := scope.Spawn(ctx, a)
		if err != nil {
			return compose.Result{Err: err}
		}
		r.members, names = append(r.members, &member{Subagent: subagent, agent: a}), append(names, subagent.Name())
	}
	r.hall = newHall(s, names)
	if err := r.openNotes(scope, goal); err != nil {
		return compose.Result{Err: err}
	}
	ending, err := r.play(ctx, goal)
	outcome := r.outcome(ending)
	result = compose.Sum(began, r.turns...)
	result.Name, result.Text, result.Value, result.Err = "swarm", outcome.String(), outcome, err
	return result
}

func (r *run) play(ctx context.Context, goal string) (Ending, error) {
	conditional := r.Agree || r.covers()
	for {
		posts := len(r.board.posts)
		halt := r.playRound(ctx, goal)
		switch {
		case r.covers() && len(r.uncovered()) == 0:
			return Covered, nil
		case r.Agree && r.agreed() != "":
			return Agreed, nil
		case halt != nil:
			return Interrupted, halt
		case r.all(func(m *member) bool { return m.ended.Dropped }):
			return Deserted, r.failure()
		case r.round == r.rounds() && !conditional:
			return OutOfRounds, r.failure()
		case r.round == r.rounds():
			return OutOfRounds, r.unconverged()
		case !conditional && len(r.board.posts) == posts && r.all(func(m *member) bool { return m.failures == 0 || m.ended.Dropped }):
			return Quiet, r.failure()
		case r.all(func(m *member) bool { return !m.active() }):
			return Deserted, r.failure()
		}
	}
}

func (r *run) all(holds func(*member) bool) bool {
	return !slices.ContainsFunc(r.members, func(m *member) bool { return !holds(m) })
}

// playRound gives each member a turn. Its error ends the swarm.
func (r *run) playRound(ctx context.Context, goal string) (halt error) {
	r.round++
	clear(r.results)
	playing := slices.DeleteFunc(slices.Clone(r.members), func(m *member) bool { return !m.active() })
	// Every task is made first, so that what a member is handed does not depend on who is quickest.
	tasks := make([]string, len(playing))
	for i, m := range playing {
		tasks[i] = r.task(m, goal)
	}
	if err := r.catchUp(); err != nil {
		return err
	}
	turns := make([]compose.Result, len(playing))
	var running sync.WaitGroup
	for i, m := range playing {
		running.Go(func() { turns[i] = m.AskFor(ctx, tasks[i], m.agent.Answer, r.tool(m.Name())) })
	}
	running.Wait()
	r.turns = append(r.turns, turns...)
	for i, turn := range turns {
		unnoted := r.noteEnd(playing[i].Name(), turn)
		halt = cmp.Or(halt, unnoted)
		if turn.Halted() || turn.Err != nil && ctx.Err() != nil {
			halt = cmp.Or(halt, turn.Err)
		} else {
			r.settle(playing[i], turn)
		}
	}
	return halt
}

func (r *run) settle(m *member, turn compose.Result) {
	if m.err = turn.Err; m.err == nil {
		m.briefed, m.failures = true, 0
		m.ended.said(turn.Text)
		return
	}
	m.failures++
	if m.failures == maxFailures || turn.Kind() == agent.Stopped {
		m.ended.Dropped, m.ended.Released = true, r.dismiss(m.Name())
	}
}

// failure returns the error of the first member whose last turn failed.
func (r *run) failure() (err error) {
	for _, m := range r.members {
		err = cmp.Or(err, m.err)
	}
	return err
}

func (r *run) unconverged() error {
	lacking := "the members did not agree"
	if r.covers() {
		lacking = fmt.Sprintf("there is no result on %q", r.uncovered())
	}
	return &agent.Failure{Kind: journal.Unconverged, Message: fmt.Sprintf("after %s, %s", styled.Count(r.round, "round"), lacking)}
}

func (r *run) outcome(ending Ending) *Outcome {
	o := &Outcome{StoppedBy: ending, Converged: ending == Covered || ending == Agreed, Rounds: r.round, Uncovered: r.uncovered()}
	o.Posts = append([]Post{}, r.board.posts...)
	if ending == Agreed {
		o.Vote = r.agreed()
	}
	for _, m := range r.members {
		m.ended.Name, m.ended.Released = m.Name(), append(m.ended.Released, r.dismiss(m.Name())...)
		if m.err != nil {
			m.ended.Error = m.err.Error()
		}
		o.Members = append(o.Members, m.ended)
	}
	return o
}

func (r *run) close() (err error) {
	for _, m := range r.members {
		err = errors.Join(err, m.Close())
	}
	return err
}
