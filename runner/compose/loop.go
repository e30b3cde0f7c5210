package compose

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/combo-flows/combo/runner/journal"
)

// DefaultIterations is the cap of a [Loop] that gives none.
const DefaultIterations = 5

// Loop runs its body until a condition holds. Reaching the cap fails it as
// "unconverged", with the last iteration's answer kept. A failure of the body ends it at once.
type Loop struct {
	Body Workflow
	// Until judges each iteration that ended well.
	Until func(Result) bool
	// Max is the most iterations.
	Max int
	// Next makes a later iteration's input from the loop's own and the last result.
	// By default that is both, so that a fresh subagent still knows the task.
	Next func(input string, last Result) string
}

// Check implements [Workflow].
func (l Loop) Check() error {
	if l.Until == nil {
		return errors.New("a loop has no condition")
	}
	return errors.Join(notNegative("a loop's cap", l.Max), check(l.Body))
}

// Agents implements [Workflow].
func (l Loop) Agents() []Agent { return agentsOf(l.Body) }

// Run implements [Workflow].
func (l Loop) Run(ctx context.Context, scope *Scope, input string) Result {
	began, most := time.Now(), cmp.Or(l.Max, DefaultIterations)
	var parts []Result
	for task := input; ; task = l.next(input, parts[len(parts)-1]) {
		last := start(ctx, scope, l.Body, task)
		parts = append(parts, last)
		if last.Err != nil || l.Until(last) {
			return Sum(began, parts...)
		}
		if len(parts) == most {
			result := Sum(began, parts...)
			result.Err = failure(journal.Unconverged, "the loop reached its cap of %d, and its condition never held", most)
			return result
		}
	}
}

func (l Loop) next(input string, last Result) string {
	if l.Next != nil {
		return l.Next(input, last)
	}
	return paragraphs(input, Section("previous", last.Text))
}
