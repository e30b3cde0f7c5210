package main

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/combo-flows/combo/cmd/combo/internal/card"
	"github.com/combo-flows/combo/cmd/combo/internal/live"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/launch"
)

// opener starts or resumes a run.
type opener func(context.Context) (*launch.Run, error)

// life is one that came to an end of its own.
type life struct {
	run *launch.Run
	*launch.Result
	interrupted bool
	// step is its number in the chain, if it has joined that.
	step int
}

// conduct takes one life of a run from its launch to its last lines, and returns the command's error.
func (a *app) conduct(ctx context.Context, format string, person runner.Person, open opener) error {
	lived, err := a.live(ctx, format, person, open)
	if err != nil {
		return err
	}
	return a.ended(lived, format)
}

// live opens a run and walks it, with the view, the cards and Ctrl+C. Its error is the command's.
func (a *app) live(ctx context.Context, format string, person runner.Person, open opener) (*life, error) {
	var current atomic.Pointer[launch.Run]
	ctx, release := interruptible(ctx, func() {
		if run := current.Load(); run != nil {
			run.Kill()
		}
	})
	defer release()
	run, err := open(ctx)
	if err != nil && ctx.Err() != nil {
		return nil, exitInterrupted
	}
	if err != nil {
		return nil, a.notLaunched(err, format)
	}
	current.Store(run)
	a.stderr.Lines(openingLines(run)...)
	result, err := a.watch(ctx, run, person)
	switch {
	case errors.Is(err, context.Canceled) && ctx.Err() != nil:
		// It came before the life had written anything, so the run is as it was.
		return nil, exitInterrupted
	case err != nil && ctx.Err() != nil:
		_ = a.broken(run, err, format) // Its error is only an exit code.
		return nil, exitInterrupted
	case err != nil:
		return nil, a.broken(run, err, format)
	}
	return &life{run: run, Result: result, interrupted: ctx.Err() != nil}, nil
}

// watch walks a run under the live view.
func (a *app) watch(ctx context.Context, run *launch.Run, person runner.Person) (*launch.Result, error) {
	view := live.Start(a.stderr, run.Flow, run.Earlier())
	defer view.Close()
	defer run.Events.Watch(view.See)()
	// The panes close before the view does, so that its last frame has the whole window.
	defer a.openPanes(run, view)()
	if terminal, ok := person.(*card.Terminal); ok {
		terminal.Suspend = view.Suspend
	}
	defer context.AfterFunc(ctx, func() { view.Print(styled.New(styled.Warning, "stopping; Ctrl+C again exits at once")) })()
	return run.Walk(ctx, view.Add)
}

// notLaunched reports why a run did not start, or did not resume.
func (a *app) notLaunched(err error, format string) error {
	if found, ok := errors.AsType[launch.Faults](err); ok {
		return a.refuse(found, format)
	}
	if !errors.As(err, new(*runner.BadValue)) {
		// Whatever the cause, JSON has one object to show for it.
		err = &runner.Refusal{Why: err.Error()}
	}
	return a.notRun(err, format)
}
