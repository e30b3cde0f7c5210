package compose

import (
	"context"
	"errors"
	"time"
)

// Chain runs its steps in order, and gives each the text of the one before. It ends at the first that fails.
type Chain []Workflow

// Check implements [Workflow].
func (c Chain) Check() error {
	if len(c) == 0 {
		return errors.New("a chain has no step")
	}
	return check(c...)
}

// Agents implements [Workflow].
func (c Chain) Agents() []Agent { return agentsOf(c...) }

// Run implements [Workflow].
func (c Chain) Run(ctx context.Context, scope *Scope, input string) Result {
	began := time.Now()
	var parts []Result
	for _, step := range c {
		result := start(ctx, scope, step, input)
		parts, input = append(parts, result), result.Text
		if result.Err != nil {
			break
		}
	}
	return Sum(began, parts...)
}

// start runs a workflow, unless the run has been called off.
func start(ctx context.Context, scope *Scope, workflow Workflow, input string) Result {
	if ctx.Err() != nil {
		return Result{Err: notStarted()}
	}
	return workflow.Run(ctx, scope, input)
}
