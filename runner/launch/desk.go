package launch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/compose"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/rundir"
)

// Desk is a job that stays open for turns of sessions, so that each call of a server need not make a run directory.
// A resume finishes the calls that were left unfinished. It is safe for concurrent use.
type Desk struct {
	Run *Run

	agents *jobAgents
	scope  *compose.Scope
	notes  compose.Notebook
	// closing is closed once the desk takes no more calls, and walked gets the life's end.
	closing chan struct{}
	walked  chan error

	mu sync.Mutex
	// unfinished holds the result of each session's last call, unless that ended well.
	unfinished map[string]compose.Result
}

const deskFact = "desk"

// deskCall notes a call, or that nothing is left to do for the last one with its key.
type deskCall struct {
	Key    string `json:"key"`
	Agent  string `json:"agent,omitempty"`
	Prompt string `json:"prompt,omitempty"`
	Done   bool   `json:"done,omitempty"`
}

// deskWorkflow names the first call's agent, so that a call that cannot run makes no run directory.
type deskWorkflow struct {
	compose.Func
	first compose.Agent
}

func (w deskWorkflow) Agents() []compose.Agent { return []compose.Agent{w.first} }

// OpenDesk starts a desk, whose first call will be to that agent. Whoever opens one closes it.
func OpenDesk(ctx context.Context, p *project.Project, first compose.Agent, request Request) (*Desk, error) {
	d := &Desk{closing: make(chan struct{}), walked: make(chan error, 1), unfinished: map[string]compose.Result{}}
	ready := make(chan struct{})
	stayOpen := func(_ context.Context, scope *compose.Scope, _ string) compose.Result {
		d.scope = scope
		close(ready)
		<-d.closing
		return gather(d.unfinished)
	}
	w := newJobWork(Job{Recipe: &Recipe{Desk: true, desk: deskWorkflow{stayOpen, first}}})
	var err error
	if d.Run, err = start(ctx, p, w, request); err != nil {
		return nil, err
	}
	d.agents, d.notes = w.agents, w.turns
	go func() {
		result, err := d.Run.Walk(context.WithoutCancel(ctx), nil)
		if err == nil {
			err = result.Unsaved
		}
		d.walked <- err
	}()
	select {
	case <-ready:
		return d, nil
	case err := <-d.walked:
		return nil, cmp.Or(err, errors.New("the run ended before its first call"))
	}
}

// Admit returns why an agent may not take a turn here, if anything. It spends nothing.
func (d *Desk) Admit(ctx context.Context, a compose.Agent) error {
	_, err := d.agents.admit(ctx, a.Definition, a.Model)
	return err
}

// Ask runs one turn of a session. No other call may have the same key at the time.
func (d *Desk) Ask(ctx context.Context, session Session, prompt string) compose.Result {
	d.moveOn()
	if err := d.notes.Keep(deskFact, deskCall{Key: session.Key, Agent: session.Agent.Definition.Name, Prompt: prompt}); err != nil {
		return compose.Result{Err: err}
	}
	result := session.Run(ctx, d.scope, prompt)
	d.mu.Lock()
	defer d.mu.Unlock()
	// A call that was refused before its turn has nothing to finish.
	if result.Err != nil && result.Model != "" {
		d.unfinished[session.Key] = result
		return result
	}
	delete(d.unfinished, session.Key)
	_ = d.notes.Keep(deskFact, deskCall{Key: session.Key, Done: true}) // Without it, a resume gives this answer again, at no cost.
	return result
}

// moveOn gives up the calls that failed or were cancelled. Their caller knows, and has gone on to another.
func (d *Desk) moveOn() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for key, result := range d.unfinished {
		if !result.Halted() {
			delete(d.unfinished, key)
			_ = d.notes.Keep(deskFact, deskCall{Key: key, Done: true}) // A journal that has failed fails the call's own note.
		}
	}
}

// Close ends the run, once no call is in flight. Its error says why the run's records are not whole.
func (d *Desk) Close() error {
	close(d.closing)
	return <-d.walked
}

// finishCalls is a desk's later life. It gives the answer of each session whose last call had none.
func (w *jobWork) finishCalls(ctx context.Context, scope *compose.Scope, _ string) compose.Result {
	var mu sync.Mutex
	var running sync.WaitGroup
	results := map[string]compose.Result{}
	for key, call := range unfinishedCalls(w.turns.run.Earlier()) {
		running.Go(func() {
			result := w.finishCall(ctx, scope, call)
			mu.Lock()
			defer mu.Unlock()
			results[key] = result
		})
	}
	running.Wait()
	return gather(results)
}

// unfinishedCalls returns, by its key, each last call of a desk's journal that is not done.
func unfinishedCalls(entries []journal.Entry) map[string]deskCall {
	calls := map[string]deskCall{}
	for _, entry := range entries {
		var call deskCall
		fact, ok := entry.(*journal.Fact)
		if !ok || fact.Name != deskFact || json.Unmarshal(fact.Value, &call) != nil {
			continue
		}
		calls[call.Key] = call
		if call.Done {
			delete(calls, call.Key)
		}
	}
	return calls
}

// isIdleDesk reports whether a run is a desk's with no call left to finish, as when its server was killed between calls.
func isIdleDesk(dir *rundir.Dir, entries []journal.Entry) bool {
	return recipeIn(dir).Desk && len(unfinishedCalls(entries)) == 0
}

func (w *jobWork) finishCall(ctx context.Context, scope *compose.Scope, call deskCall) compose.Result {
	a, err := w.agents.get(call.Agent)
	if err != nil {
		return compose.Result{Err: err}
	}
	// The session's earlier calls are not made again, and one of them may have had the same prompt.
	w.turns.past.takeAllButLast(agent.SessionName(call.Agent, call.Key))
	return Session{Key: call.Key, Agent: a}.Run(ctx, scope, call.Prompt)
}

// gather returns the result of some sessions' calls together.
func gather(byKey map[string]compose.Result) compose.Result {
	var parts []compose.Result
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		parts = append(parts, byKey[key])
	}
	whole := compose.Sum(time.Now(), parts...)
	if len(parts) > 1 {
		whole.Text = compose.Join(parts)
	}
	if i := slices.IndexFunc(parts, func(part compose.Result) bool { return part.Err != nil }); i >= 0 {
		whole.Name, whole.Err = parts[i].Name, parts[i].Err
	}
	return whole
}
