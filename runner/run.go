package runner

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/sites"
)

// Options say how to run a flow once.
type Options struct {
	// Input is a value of the flow's input type: see [ParseInput].
	Input any
	// Dir is the run's own tree.
	Dir string
	// Model and Timeout, when set, hold for every turn.
	Model   string
	Timeout time.Duration
	Ports   Ports
	// From is the journal of the earlier lives, which the run resumes.
	From []journal.Entry
	// Reply answers the question at which the last life paused.
	Reply *string
	// NoPrompts leaves out what turns and cards would show, for ports that do not look.
	NoPrompts bool
}

// Walker runs one flow, any number of times. It is safe for concurrent use.
type Walker struct {
	tree *sites.Tree
	// submits holds the submit tool of each typed [flow.Agent] that has run.
	submits sync.Map
}

// New returns the walker of a flow.
func New(tree *sites.Tree) *Walker { return &Walker{tree: tree} }

// Run runs a flow once: see [Walker.Run].
func Run(ctx context.Context, f *flow.Flow, options Options) (*journal.RunEnd, error) {
	return New(sites.Of(f)).Run(ctx, options)
}

// Run runs one life and returns its last entry. Cancelling ctx stops the run.
//
// A failed or paused run is not an error. A [*Refusal] and a [*BadValue] come
// before anything is written. After any other error, the run can be resumed.
func (w *Walker) Run(ctx context.Context, options Options) (*journal.RunEnd, error) {
	past, err := recall(ctx, w.tree, options.From, options.Ports.Copies)
	if err != nil {
		return nil, err
	}
	opening, err := past.opening(options.Reply)
	if err != nil {
		return nil, err
	}
	l := newLife(ctx, w, options, past)
	defer l.stop()
	start := &journal.LifeStart{StartedAt: l.started.UTC().Truncate(time.Millisecond), Format: journal.Format}
	l.write(append([]journal.Entry{start}, opening...)...)

	root := l.rootScope()
	last := root.sequence(w.tree.Roots)
	root.memory.close(l)

	end := l.ending(last)
	l.write(end)
	if err := l.sync(); err != nil {
		return nil, err
	}
	return end, nil
}

func (l *life) rootScope() *scope {
	own := l.tree.Flow
	root := &scope{life: l, ctx: l.ctx, tree: &tree{dir: l.options.Dir}, memory: &memory{}}
	root.call = &call{root: root, input: l.options.Input, model: own.Model, limits: flow.DefaultLimits().In(own)}
	return root
}

// ending returns the last entry of a life whose root sequence ended so.
func (l *life) ending(last outcome) *journal.RunEnd {
	end := &journal.RunEnd{Usage: last.usage, Absorbed: l.tally.lines()}
	end.Usage.WallMs = l.elapsedMs()
	switch {
	case last.halted && l.stopped():
		end.Error = stoppedRun()
		end.Path = l.pause.path
	case last.halted:
		end.Paused = l.pause.Reason
		end.Path = l.pause.path
		end.Why = l.pause.Message
		end.Question = l.pause.question
	case last.travels() && l.declined != nil:
		end.Error, end.Path = l.declined.Failure, l.declined.path
	case last.travels():
		end.Error, end.Path = last.origin.Failure, last.origin.path
	default:
		end.OK, end.Output = true, last.output
	}
	end.Unlanded = l.unlanded(Resumable(end) == nil)
	return end
}

// Refusal is why a journal cannot be resumed.
type Refusal struct{ Why string }

func (r *Refusal) Error() string { return r.Why }

// Refusef returns a [*Refusal] that gives a reason.
func Refusef(format string, args ...any) error { return &Refusal{fmt.Sprintf(format, args...)} }

// missing is the error for a port that the flow needs and was not given.
func missing(port string) error { return errors.New("the run was given no " + port + " port") }

func failure(kind agent.Kind, format string, args ...any) *agent.Failure {
	return &agent.Failure{Kind: kind, Message: fmt.Sprintf(format, args...)}
}
