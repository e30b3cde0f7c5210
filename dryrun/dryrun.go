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

// Used returns the answers that the run took, given or made up.
func (r *Result) Used() *answers.Set { return answers.Of(r.used) }

// Run walks a flow once. Made-up answers take it to success, if any can, through as many nodes as
// they can. The error is a [*runner.Refusal], ctx's, or says that the run passed [MostSteps] or [PrintLimit].
func Run(ctx context.Context, tree *sites.Tree, options Options) (*Result, error) {
	if options.Answers == nil {
		options.Answers = &answers.Set{}
		options.Fill = true
	}
	walker := runner.New(tree)
	result := &Result{Input: options.Input}
	p := &player{tree: tree, given: options.Answers, diff: options.Diff, mostSteps: MostSteps}
	p.watch = func(entry journal.Entry) {
		// The start of a visit is for displays, and no journal holds it.
		if _, isStart := entry.(*journal.VisitStart); !isStart {
			result.Journal = append(result.Journal, entry)
		}
	}
	if options.Prompts {
		p.turns = &result.Turns
	}

	var err error
	if options.Fill {
		result.Input, err = makeUpAnswers(ctx, walker, p, options)
	} else if options.Input == nil {
		result.Input, err = makeUpInput(ctx, walker, tree, options)
	}
	if err != nil {
		return nil, err
	}

	result.End, err = p.run(ctx, walker, result.Input, options.From)
	if err != nil {
		return nil, err
	}
	if p.ranOut() {
		return nil, tooLong()
	}
	result.Unscripted = p.unanswered
	result.MadeUp = p.madeUp
	result.used = p.used
	return result, nil
}

func tooLong() error {
	return fmt.Errorf("the dry run takes more than %d visits and retries, which is its limit", MostSteps)
}
