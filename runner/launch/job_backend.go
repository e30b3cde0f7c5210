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
	// begun counts the turns of this life, those handed back included.
	begun int
	// failed holds each subagent whose last turn failed.
	failed map[string]failedTurn
}

type failedTurn struct {
	visit string
	// begun is [jobBackend.begun] at its end.
	begun int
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
func (b *jobBackend) AsksAgain(subagent string) bool {
	last := b.past.last[subagent]
	return last != nil && !last.kept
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
	b.begun++
}

func (b *jobBackend) noteEnded(subagent, visit string, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.failed == nil {
		b.failed = map[string]failedTurn{}
	}
	delete(b.failed, subagent)
	if errors.As(err, new(*agent.Failure)) {
		b.failed[subagent] = failedTurn{visit, b.begun}
	}
}

// unhandled returns the failed turns that a job which has failed did not go on from: those of the
// culprits, and any after which no turn began, since code may wrap a failure past recognition.
func (b *jobBackend) unhandled(culprits []string) (visits []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for subagent, turn := range b.failed {
		if turn.begun == b.begun || slices.Contains(culprits, subagent) {
			visits = append(visits, turn.visit)
		}
	}
	slices.Sort(visits)
	return visits
}
