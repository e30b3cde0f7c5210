package script

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/compose"
	"github.com/combo-flows/combo/runner/internal/engine"
)

// Options are what a script runs with. Engine, Scope and Profile are required.
type Options struct {
	// Engine is a command that calls [ServeEngine] on its stdin and stdout.
	Engine []string
	Scope  *compose.Scope
	// Profile returns the agent with a name, or why it may not run. It is asked once for each name.
	Profile func(ctx context.Context, name string) (compose.Agent, error)
	// Args is JSON. Without it, the script's `args` is undefined.
	Args json.RawMessage
	Cwd  string
	// Note is told each use of `phase` and of `log`, by that name. It may be nil.
	Note   func(kind, text string)
	Limits Limits
}

// Limits end a script that has gone wrong. One that is zero has its default.
type Limits struct {
	// Calls bounds its calls of `run_agent`: 1,000.
	Calls int
	// Busy bounds the time that it computes without waiting for an agent: 5 seconds.
	Busy time.Duration
	// Memory bounds its engine, in bytes: 512 MiB.
	Memory int64
}

// Result is how a script ended.
type Result struct {
	// Result has what it returned as Text, a string bare, and as Value. Its Parts are
	// the failed calls that the script did not go on from, if that is why it failed.
	compose.Result
	// Output is the JSON of what it returned. It is nil when that was nothing, and when it failed.
	Output json.RawMessage
	// Calls are those that started, in order, however the script ended.
	Calls []Ended
	// Logs are its lines of `log`.
	Logs []string
	// Final is set when it failed by a fault of its own, and would do so again on the same answers.
	Final bool
}

// Ended is a call with its result.
type Ended struct {
	Call
	compose.Result
}

// run is one run of a script.
type run struct {
	Options
	Result
	path     string
	child    *child
	answers  map[string]*agent.Answer
	profiles map[string]compose.Agent
	// sessions holds the conversation of each key, and owners the agent whose it is.
	sessions agent.Kept[string, *compose.Subagent]
	owners   map[string]string
	// asked are the calls of the engine's turn so far. None starts unless that turn ends well.
	asked []asked
	calls *calls
}

type asked struct {
	Call
	agent compose.Agent
}

// Run runs the script to its end. When it returns, no agent of the script is
// running: a failure and a cancelled ctx stop them, and a pause lets them finish.
func (s *Script) Run(ctx context.Context, options Options) Result {
	began, limits := time.Now(), options.Limits
	options.Limits = Limits{cmp.Or(limits.Calls, 1000), cmp.Or(limits.Busy, 5*time.Second), cmp.Or(limits.Memory, 512<<20)}
	if options.Note == nil {
		options.Note = func(_, _ string) {}
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	inFlight, err := newCalls(options.Scope)
	if err != nil {
		return Result{Result: compose.Result{Err: err}}
	}
	r := &run{
		Options: options, path: faults.ShortPath(s.File.Path), calls: inFlight,
		answers: map[string]*agent.Answer{}, profiles: map[string]compose.Agent{}, owners: map[string]string{},
	}
	r.child = startChild(ctx, r.Engine, r.Limits)
	r.Err = r.drive(ctx, &engine.Start{Path: r.path, Body: s.body(), Args: r.Args, Cwd: r.Cwd, Memory: r.Limits.Memory})
	r.child.stop()
	if !errors.As(r.Err, new(*agent.Pause)) {
		stop()
	}
	for r.calls.unsettled() > 0 {
		r.take(r.calls.any())
	}
	if err := r.sessions.Close(closeSubagent); r.Err == nil {
		r.Err = err
	}
	r.Usage.WallMs = agent.Milliseconds(time.Since(began))
	return r.Result
}

// drive takes turns with the engine until the script ends.
func (r *run) drive(ctx context.Context, start *engine.Start) error {
	order := engine.Order{Start: start}
	for {
		last, err := r.child.turn(order, func(message engine.Message) error { return r.see(ctx, message) })
		switch {
		case ctx.Err() != nil:
			return fail(agent.Stopped, r.path, "the script was stopped")
		case err != nil:
			return r.explain(err)
		case last.Type == engine.Failed:
			return r.failed(last)
		case last.Type == engine.Returned:
			r.returned(last.Value)
			return nil
		}
		r.startAsked(ctx)
		ended := r.calls.next()
		r.take(ended)
		if ended.Halted() {
			return ended.Err
		}
		// A call that the stop has cut is asked again, and so has no place in the order.
		if ctx.Err() == nil {
			if err := r.calls.settle(ended); err != nil {
				return err
			}
		}
		order = settlement(ended)
	}
}

// failed returns the failure of a script that threw, and notes the calls that it comes from.
func (r *run) failed(last engine.Message) error {
	for _, number := range last.Calls {
		if 1 <= number && number <= len(r.Calls) {
			r.Parts = append(r.Parts, r.Calls[number-1].Result)
		}
	}
	r.Final = last.Kind == ""
	return fail(cmp.Or(agent.Kind(last.Kind), Mistake), last.At, "%s", last.Text)
}

func (r *run) returned(output json.RawMessage) {
	r.Output = output
	if bytes.HasPrefix(output, []byte(`"`)) {
		_ = json.Unmarshal(output, &r.Text) // It is a string.
		return
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, output, "", "  "); err == nil {
		r.Text, r.Value = indented.String(), output
	}
}

func (r *run) explain(err error) error {
	switch {
	case errors.As(err, new(*agent.Failure)):
		return err
	case errors.As(err, new(limitError)):
		r.Final = true
		return fail(Limit, r.path, "the script was ended: %v", err)
	}
	return fail(Mistake, r.path, "the script could not run: %v", err)
}

func (r *run) see(ctx context.Context, message engine.Message) error {
	if message.Type == engine.Call {
		return r.admit(ctx, message)
	}
	if message.Type == engine.Log {
		r.Logs = append(r.Logs, message.Text)
	}
	r.Note(string(message.Type), message.Text)
	return nil
}

// admit takes in a call. One that may not run is a mistake in the script, which the script cannot catch.
func (r *run) admit(ctx context.Context, message engine.Message) error {
	if message.Number > r.Limits.Calls {
		r.Final = true
		return fail(Limit, message.At, "the script was ended: it may call run_agent at most %d times", r.Limits.Calls)
	}
	call, err := r.readCall(message)
	if err != nil {
		r.Final = true
		return fail(Mistake, message.At, "run_agent was refused: %v", err)
	}
	// This may be mended outside the script, with a key or with the agent's file.
	a, err := r.profile(ctx, call.Profile)
	if err != nil {
		return fail(Mistake, message.At, "run_agent was refused: %v", err)
	}
	r.asked = append(r.asked, asked{call, a})
	return nil
}

func (r *run) startAsked(ctx context.Context) {
	for _, a := range r.asked {
		r.Calls = append(r.Calls, Ended{Call: a.Call})
		r.calls.start(a.Call, r.turn(ctx, a))
	}
	r.asked = nil
}

func (r *run) take(ended Ended) {
	r.Calls[ended.Number-1] = ended
	r.Usage = r.Usage.Add(ended.Usage)
}

func settlement(ended Ended) engine.Order {
	order := engine.Order{Call: ended.Number, Value: ended.Text}
	if failure, ok := errors.AsType[*agent.Failure](ended.Err); ok {
		order.Failure = &engine.Failure{Kind: string(failure.Kind), Message: fmt.Sprintf("%s: %s", ended.Label, failure.Message)}
	} else if ended.Answer != nil {
		order.Value = ended.Value
	}
	return order
}

// Absorbed describes the calls that failed, which a script that ends well has gone on without.
func (r Result) Absorbed() (lines []string) {
	const most = 10
	failed := slices.DeleteFunc(slices.Clone(r.Calls), func(call Ended) bool { return call.Err == nil })
	for _, call := range failed[:min(len(failed), most)] {
		lines = append(lines, call.Label+" failed: "+call.Err.Error())
	}
	if len(failed) > most {
		lines = append(lines, fmt.Sprintf("and %d more calls failed", len(failed)-most))
	}
	return lines
}
