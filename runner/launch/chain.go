package launch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/compose"
	"github.com/combo-flows/combo/runner/rundir"
)

// FromNone is the source of a step that is handed nothing.
const FromNone = "none"

// Chain is the steps that were run by hand in a project, each on the output of an earlier one.
type Chain struct {
	Steps []rundir.Step

	project *project.Project
}

// ReadChain returns the project's chain, which may be empty.
func ReadChain(ctx context.Context, p *project.Project) (*Chain, error) {
	steps, err := rundir.ReadSteps(p.Root)
	if err == nil && len(steps) > 0 {
		err = Untracked(ctx, rundir.ChainDir(p.Root), "such a chain is never carried on")
	}
	return &Chain{Steps: steps, project: p}, err
}

// Total returns what the steps cost. Its time is theirs, without the waits between them.
func (c *Chain) Total() (total agent.Usage) {
	for _, step := range c.Steps {
		total = total.Add(step.Usage)
	}
	return total
}

// Find returns the step with a number, or the last with a name, or nil. "last" is the last of all.
func (c *Chain) Find(numberOrName string) *rundir.Step {
	for i, step := range slices.Backward(c.Steps) {
		if numberOrName == "last" || numberOrName == step.Name || numberOrName == strconv.Itoa(step.N) {
			return &c.Steps[i]
		}
	}
	return nil
}

// Handover is what a step gets from an earlier one. Its zero value is nothing.
type Handover struct {
	// From is as [rundir.Step.From], and Name that of what wrote Output.
	From, Name, Output string
}

// Handover returns the output of a step, as [Chain.Find] names it, or of a run
// that ended well. An empty name is the last step, if any. See also [FromNone].
func (c *Chain) Handover(ctx context.Context, from string) (Handover, error) {
	if from == FromNone || from == "" && len(c.Steps) == 0 {
		return Handover{}, nil
	}
	if from == "" {
		from = "last"
	}
	if step := c.Find(from); step != nil {
		return Handover{From: strconv.Itoa(step.N), Name: step.Name, Output: step.Output}, nil
	}
	dir, err := Find(c.project, from)
	if err != nil {
		return Handover{}, &runner.BadValue{What: "source", Err: fmt.Errorf("%q is no step and no run here; see `combo chain`", from)}
	}
	entries, err := dir.Entries()
	if err = errors.Join(err, untracked(ctx, dir)); err != nil {
		return Handover{}, err
	}
	end := lastEnd(entries)
	if end == nil || end.Output == nil || !end.OK {
		return Handover{}, &runner.BadValue{What: "source", Err: fmt.Errorf("the run %s has not ended well with an output", dir.Name())}
	}
	return Handover{From: dir.Name(), Name: dir.Flow, Output: types.Show(end.Output, nil)}, nil
}

// Input returns a step's input. With only an instruction, or only an output, it is that as it stands.
func (h Handover) Input(instruction string) string {
	if h.From == "" {
		return instruction
	}
	if strings.TrimSpace(instruction) == "" {
		return h.Output
	}
	return strings.TrimRight(instruction, "\n") + "\n\n" + compose.Section("output of "+h.Name, h.Output)
}

// Add completes a step from its run, and appends it. A run that did not end well leaves the chain as it was.
func (c *Chain) Add(step rundir.Step, run *Run, result *Result) (err error) {
	if !result.OK {
		return nil
	}
	step.Instruction, step.Output = run.redact(step.Instruction), run.redact(result.Work.Text)
	step.Usage, step.RunDir = result.Total, run.Dir.Path
	if !run.Dir.Job && result.Output != nil {
		step.Output = types.Show(result.Output, run.Flow.Output())
	}
	if step, err = rundir.AppendStep(c.project.Root, step); err != nil {
		return fmt.Errorf("the step ended well, but cannot join the chain; `--from %s` still hands it on: %w", run.Dir.Name(), err)
	}
	c.Steps = append(c.Steps, step)
	return nil
}
