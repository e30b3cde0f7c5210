// Package dryrun runs a flow with no model, no process and no write.
//
// It is the real walker with ports that take their answers from a script, or
// make them up. [Run] walks a flow once, and [Paths] finds every way in which it can end.
package dryrun

import (
	"context"
	"fmt"

	"github.com/combo-flows/combo/dryrun/answers"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/sites"
)

// MostSteps bounds the visits and retries of one dry run.
const MostSteps = 1_000_000

// Options say how to answer a dry run.
type Options struct {
	// Input is a value of the flow's input type. It is made up when it is nil.
	Input any
	// Answers must have been read for this tree. When it is nil, every answer is made up.
	Answers *answers.Set
	// Fill makes up the answers that Answers leaves out.
	Fill bool
	// Diff is what `diff` reads.
	Diff string
	// From is a journal to resume.
	From []journal.Entry
	// Prompts keeps each turn.
	Prompts bool
}

// Result is how a dry run went.
type Result struct {
	// End is the last entry of Journal, which holds this life's entries alone.
	End     *journal.RunEnd
	Journal []journal.Entry
	// Unscripted is the visit at which the run stopped for want of an answer, if any.
	Unscripted string
	Input      any
	// MadeUp counts the answers that were made up.
	MadeUp int
	Turns  []Turn

	used []answers.Use
}

// Turn is one attempt of an agent node, as a model would get it.
type Turn struct {
	Path     string `json:"path"`
	Node     string `json:"node"`
	Subagent string `json:"subagent"`
	Prompt   string `json:"prompt"`
}

// Used returns a script of the answers that the run took, given or made up.
func (r *Result) Used() *answers.Set { return answers.Of(r.used) }

// Run walks a flow once. Made-up answers take it to success, if any can, through as many nodes as
// they can. The error is a [*runner.Refusal], ctx's, or says that the run passed [MostSteps] or [PrintLimit].
func Run(ctx context.Context, tree *sites.Tree, options Options) (*Result, error) {
	walker := runner.New(tree)
	result := &Result{Input: options.Input}
	p := &player{tree: tree, answers: options.Answers, diff: options.Diff, mostSteps: MostSteps}
	if p.answers == nil {
		p.answers, options.Fill = &answers.Set{}, true
	}
	p.watch = func(entry journal.Entry) {
		if _, live := entry.(*journal.VisitStart); !live {
			result.Journal = append(result.Journal, entry)
		}
	}
	if options.Prompts {
		p.turns = &result.Turns
	}
	if options.Fill || options.Input == nil {
		var err error
		if result.Input, err = makeUp(ctx, walker, p, options); err != nil {
			return nil, err
		}
	}
	end, err := p.run(ctx, walker, result.Input, options.From)
	if err == nil && p.steps > MostSteps {
		err = tooLong()
	} else if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	result.End, result.Unscripted, result.MadeUp, result.used = end, p.hole, p.filled, p.used
	return result, nil
}

func tooLong() error {
	return fmt.Errorf("the dry run takes more than %d visits and retries, which is its limit", MostSteps)
}
