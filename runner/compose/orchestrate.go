package compose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/combo-flows/combo/check/types"
)

// DefaultTasks is the cap on the plan of an [Orchestrate] that gives none.
const DefaultTasks = 8

// Orchestrate has an agent cut the input into tasks, and runs them as a
// [FanOut]. A plan that is empty, past the cap or names an unknown worker is
// refused to the planner, and nothing of it runs. Parts are the plan, each task,
// and the synthesis if there is one.
type Orchestrate struct {
	Planner Agent
	Workers []Option
	// MaxTasks caps the plan, and Concurrency is as in a [FanOut].
	MaxTasks, Concurrency int
	// Synthesiser, unless nil, reduces the tasks' results as [Reduce.By] does.
	Synthesiser Workflow
}

// Plan is a planner's answer, which [Result.Decode] gives from the first part of an [Orchestrate].
type Plan struct {
	Tasks []PlannedTask `json:"tasks"`
}

// PlannedTask is the work of one branch. The worker gets Task, and nothing else.
type PlannedTask struct {
	Worker string `json:"worker"`
	Task   string `json:"task"`
}

// Check implements [Workflow].
func (o Orchestrate) Check() error {
	err := errors.Join(o.Planner.Check(), menu(o.Workers).check("an orchestration"),
		notNegative("the cap on a plan", o.MaxTasks), notNegative("an orchestration's concurrency", o.Concurrency))
	if err == nil && o.Synthesiser != nil {
		return o.Synthesiser.Check()
	}
	return err
}

// Agents implements [Workflow].
func (o Orchestrate) Agents() []Agent {
	return append(menu(o.Workers).agents(), agentsOf(o.Planner, o.Synthesiser)...)
}

// Run implements [Workflow].
func (o Orchestrate) Run(ctx context.Context, scope *Scope, input string) Result {
	began := time.Now()
	planning := o.planner().Run(ctx, scope, input)
	var plan Plan
	if planning.Err = planning.Decode(&plan); planning.Err != nil {
		return Sum(began, planning)
	}
	work := o.fanOut(plan).Run(ctx, scope, "")
	if o.Synthesiser != nil {
		work = reduce(ctx, scope, began, work, o.Synthesiser, input)
	}
	result := Sum(began, planning, work)
	result.Parts = append([]Result{planning}, work.Parts...)
	return result
}

func (o Orchestrate) planner() Agent {
	most, workers := cmp.Or(o.MaxTasks, DefaultTasks), menu(o.Workers)
	planner := o.Planner.With(paragraphs(o.Planner.Instruction, fmt.Sprintf(
		"Cut the input into tasks, %d at most, and give each to one of the options as its worker. "+
			"The tasks run at the same time, and a worker sees only the text of its own.", most), workers.String()))
	task := types.Object(types.Required("worker", workers.names()), types.Required("task", types.String))
	planner.Answer = judged(types.Object(types.Required("tasks", types.List(task))), map[string]int{"tasks": most}, func(plan Plan) error {
		if len(plan.Tasks) == 0 || len(plan.Tasks) > most {
			return fmt.Errorf("a plan has from 1 to %d tasks, and this one has %d", most, len(plan.Tasks))
		}
		if slices.ContainsFunc(plan.Tasks, func(t PlannedTask) bool { return strings.TrimSpace(t.Task) == "" }) {
			return errors.New("a task has no text")
		}
		return nil
	})
	return planner
}

func (o Orchestrate) fanOut(plan Plan) FanOut {
	branches := make([]Workflow, len(plan.Tasks))
	for i, planned := range plan.Tasks {
		branches[i] = assigned{menu(o.Workers).named(planned.Worker), planned.Task}
	}
	return FanOut{Branches: branches, Concurrency: o.Concurrency}
}

// assigned is a worker with its task, which takes the place of any input.
type assigned struct {
	Workflow
	task string
}

func (a assigned) Run(ctx context.Context, scope *Scope, _ string) Result {
	return a.Workflow.Run(ctx, scope, a.task)
}
