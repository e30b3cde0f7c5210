package launch

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
)

// jobBackend is the [agent.Backend] and the [compose.Notebook] of one life of a job.
type jobBackend struct {
	run    *Run
	agents *jobAgents
	past   *pastTurns
	// life ends when the run is stopped.
	life  context.Context
	began time.Time

	// sessions holds the open [*rundir.Session] of each subagent that has one.
	sessions sync.Map
	// ownSessions is set once the sessions are known not to have come with the repository.
	ownSessions atomic.Bool

	mu    sync.Mutex
	usage agent.Usage
	// failures are the failed turns of this life, those handed back included.
	failures []*failedTurn
}

type failedTurn struct {
	visit string
	given agent.Given
	// isLast is set while no turn has begun since, and retried once the same task has had an answer.
	isLast, retried bool
}

// Open implements [agent.Backend].
func (b *jobBackend) Open(ctx context.Context, spec agent.Spec) (agent.Session, error) {
	session, err := b.openSession(ctx, spec)
	if err != nil {
		return nil, err
	}
	if session != nil {
		spec.Checkpoint = agent.LastCheckpoint(session.Earlier)
	}
	return &conversation{jobBackend: b, name: spec.Name, spec: spec, session: session, busy: make(chan struct{}, 1)}, nil
}

// Recall implements [compose.Notebook].
func (b *jobBackend) Recall(name string) []json.RawMessage { return b.past.facts[name] }

// Keep implements [compose.Notebook].
func (b *jobBackend) Keep(name string, fact any) error {
	value, err := b.run.redactJSON(fact)
	if err != nil {
		return err
	}
	return b.run.record(&journal.Fact{Name: name, Value: value})
}

// AsksAgain implements [compose.Notebook].
func (b *jobBackend) AsksAgain(visit string) bool {
	t := b.past.byVisit[visit]
	return t != nil && !t.kept
}

func (b *jobBackend) spend(usage agent.Usage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.usage = b.usage.Add(usage)
}

// spent returns what this life has cost.
func (b *jobBackend) spent() agent.Usage {
	b.mu.Lock()
	defer b.mu.Unlock()
	usage := b.usage
	usage.WallMs = agent.Milliseconds(time.Since(b.began))
	return usage
}

func (b *jobBackend) noteBegun() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, failed := range b.failures {
		failed.isLast = false
	}
}

func (b *jobBackend) noteEnded(visit string, given agent.Given, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if errors.As(err, new(*agent.Failure)) {
		b.failures = append(b.failures, &failedTurn{visit: visit, given: given, isLast: true})
	}
	for _, failed := range b.failures {
		if err == nil && failed.given.Prompt == given.Prompt && failed.given.System == given.System {
			failed.retried = true
		}
	}
}

// unhandled returns the failed turns that a job which has failed did not go on from: the culprits, and any after
// which no turn began. Code may wrap a failure past recognition, or throw it later. So when its error is
// its own and has no culprit, they are all that it did not itself retry with success.
func (b *jobBackend) unhandled(culprits []string, isOwnError bool) (visits []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	untraced := isOwnError && len(culprits) == 0
	for _, turn := range b.failures {
		if turn.isLast || slices.Contains(culprits, turn.visit) || untraced && !turn.retried {
			visits = append(visits, turn.visit)
		}
	}
	slices.Sort(visits)
	return visits
}
