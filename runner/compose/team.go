package compose

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/combo-flows/combo/runner/agent"
)

// Options hold for every turn of a [Team].
type Options struct {
	// Dir is the tree that the agents work in, unless an [Agent] has its own.
	Dir string
	// Model, as "provider/id[:thinking]", beats every agent's.
	Model string
	// Timeout bounds each turn, not counting queues. Zero is no bound.
	Timeout time.Duration
	// Concurrency is that of a [FanOut] that gives none. It is [agent.DefaultConcurrency] when zero.
	Concurrency int
	// ReadOnlyDelegates says that the `subagent` tool reaches no agent that writes, so holding it makes no writer.
	ReadOnlyDelegates bool
	// SharedTree lets writers work in one tree at once. Whoever asks them must then keep them to different files.
	SharedTree bool
}

// Team opens subagents and names them. It is safe for concurrent use.
//
// An agent that can change a tree has it to itself for the length of a turn, so
// writers run at once only in different trees: see [Agent.Dir].
type Team struct {
	backend agent.Backend
	options Options
	// session holds the subagents whose lifetime is [PerSession].
	session holder
	trees   agent.Trees

	places places
}

// NewTeam returns a team with no subagent open. Whoever makes one closes it.
func NewTeam(backend agent.Backend, options Options) *Team {
	options.Concurrency = cmp.Or(max(options.Concurrency, 0), agent.DefaultConcurrency)
	return &Team{backend: backend, options: options}
}

// Run runs a workflow, or one agent on one task. All of it is checked before
// anything is spawned, and all that it opened is closed when it returns.
func (t *Team) Run(ctx context.Context, workflow Workflow, input string) Result {
	if err := check(workflow); err != nil {
		return Result{Err: err}
	}
	return within(ctx, &Scope{Team: t, places: &t.places, session: &t.session}, workflow, input)
}

// Spawn opens a conversation, and spends nothing. The caller closes it, whatever the agent's lifetime.
func (t *Team) Spawn(ctx context.Context, a Agent) (*Subagent, error) {
	return t.spawn(ctx, a, &t.places)
}

func (t *Team) spawn(ctx context.Context, a Agent, among *places) (*Subagent, error) {
	if err := a.Check(); err != nil {
		return nil, err
	}
	return t.SpawnAs(ctx, a, agent.Name(a.Definition.Name, among.next(a.Definition.Name)))
}

// SpawnAs is [Team.Spawn] under a name that the caller keeps unique.
func (t *Team) SpawnAs(ctx context.Context, a Agent, name string) (*Subagent, error) {
	if err := a.Check(); err != nil {
		return nil, err
	}
	if ctx.Err() != nil {
		return nil, notStarted()
	}
	session, err := t.backend.Open(ctx, agent.Spec{Name: name, Agent: a.Definition})
	if err != nil {
		return nil, err
	}
	s := &Subagent{team: t, agent: a, name: name, session: session, opened: time.Now()}
	s.alive, s.stop = context.WithCancel(context.Background())
	return s, nil
}

// Backend returns what the team opens its subagents on.
func (t *Team) Backend() agent.Backend { return t.backend }

// Close closes the subagents whose lifetime is [PerSession].
func (t *Team) Close() error { return closeAll(&t.session) }

func check(workflows ...Workflow) error {
	for _, workflow := range workflows {
		if workflow == nil {
			return errors.New("a workflow is missing a part")
		}
		if err := workflow.Check(); err != nil {
			return err
		}
	}
	return nil
}

func agentsOf(workflows ...Workflow) (agents []Agent) {
	for _, workflow := range workflows {
		if workflow != nil {
			agents = append(agents, workflow.Agents()...)
		}
	}
	return agents
}
