package main

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/launch"
	"github.com/combo-flows/combo/runner/rundir"
)

// rerun is one use of `combo rerun`.
type rerun struct {
	*app
	start      *startFlags
	input      *inputFlags
	format     *string
	from, only string
	plan       bool
	models     []string
	repeat     int
}

func (a *app) rerunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rerun [run]",
		Short: "Run a flow or a script again, and pay only for what has changed",
		Long: "Start a new run with an old one's input and settings, and the files as they are now. A visit that is given what it was\n" +
			"then is reused. The old run's changes are taken back first, as by `combo undo`, unless the rerun works in a copy.\n" +
			"With no run, it is the newest here.",
		Example: "  combo rerun --plan\n  combo rerun\n  combo rerun --from deliver/audit\n" +
			"  combo rerun --only report --model ollama/qwen3 --repeat 3",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeRuns,
	}
	r := &rerun{app: a, start: addFlowFlags(cmd), input: addInputFlags(cmd), format: formatFlag(cmd)}
	flags := cmd.Flags()
	flags.BoolVar(&r.plan, "plan", false, "only say what would be reused, and what would run first")
	flags.StringVar(&r.from, "from", "", "reuse all before this `node` or visit, whatever has changed, and run the rest")
	flags.StringVar(&r.only, "only", "", "try this agent's `visit` again in a copy, beside its old answer, and change nothing")
	countFlag(cmd, &r.repeat, "repeat", "with --only, the `number` of tries on each model")
	model := cmd.Flag("model")
	model.Value, model.Usage = repeated{model.Value, &r.models}, model.Usage+"; with --only it may be repeated"
	for _, other := range []string{"plan", "from", "copy", "run-dir", "require", "set", "fallback"} {
		cmd.MarkFlagsMutuallyExclusive("only", other)
	}
	cmd.RunE = r.run
	return cmd
}

// repeated is a flag's value that also keeps each that it is given.
type repeated struct {
	pflag.Value
	all *[]string
}

func (r repeated) Set(text string) error {
	*r.all = append(*r.all, text)
	return r.Value.Set(text)
}

func (r *rerun) run(cmd *cobra.Command, args []string) error {
	if err := refuseBlank(cmd, "base", "require", "from", "only"); err != nil {
		return err
	}
	if r.only == "" && (r.repeat > 0 || len(r.models) > 1) {
		return usagef("--repeat, and a second --model, need --only")
	}
	if r.only != "" && r.panes != nil {
		return usagef("--panes does not go with --only, whose tries leave no run to attach to")
	}
	p, err := r.start.settleRequest(r.app, cmd)
	if err != nil {
		return err
	}
	old, err := runToRerun(p, args)
	if err != nil {
		return r.notLaunched(err, *r.format)
	}
	if err := r.refuseUnknownPanes(p, old); err != nil {
		return err
	}
	request := launch.RerunRequest{Request: r.start.request, From: r.from}
	if request.Input, err = r.changedInput(old); err != nil {
		return err
	}
	switch {
	case r.only != "":
		return r.try(cmd.Context(), p, old, request.Request)
	case r.plan:
		return r.printPlan(cmd.Context(), p, old, request)
	}
	return r.conduct(cmd.Context(), *r.format, request.Person, func(ctx context.Context) (*launch.Run, error) {
		return launch.Rerun(ctx, p, old, request)
	})
}

func runToRerun(p *project.Project, args []string) (*rundir.Dir, error) {
	if len(args) == 0 {
		return launch.NewestRerunnable(p)
	}
	return launch.Find(p, args[0])
}

// changedInput returns the old input with the fields of --set in it, or nil without that flag.
func (r *rerun) changedInput(old *rundir.Dir) (any, error) {
	if !r.input.given() {
		return nil, nil
	}
	if old.Job {
		return nil, usagef("--set gives the fields of a flow's input, and %s is a script", old.Flow)
	}
	f, err := old.CheckedFlow()
	if err != nil {
		return nil, err
	}
	fields, _ := old.Input.(map[string]any)
	return r.assembleInput(f, fields, r.input.fields)
}

func (r *rerun) printPlan(ctx context.Context, p *project.Project, old *rundir.Dir, request launch.RerunRequest) error {
	planned, err := launch.PlanRerun(ctx, p, old, request)
	if err != nil {
		return r.notLaunched(err, *r.format)
	}
	if *r.format != formatJSON {
		var rows labelledRows
		describeRerun(planned, rows.add)
		r.stdout.Lines(styled.Table(rows)...)
		return nil
	}
	return r.stdout.JSON(planned)
}

// describeRerun says what a rerun reuses, and what it runs first.
func describeRerun(plan *launch.RerunPlan, add func(style styled.Style, label, text string)) {
	where := ""
	switch {
	case plan.InCopy:
		where = ", in a copy of the tree that it started from"
	case plan.TakesBack:
		where = ", whose changes are taken back first"
	}
	add(styled.Plain, "rerun of", plan.Of.Name()+where)
	if len(plan.Changed) > 0 {
		add(styled.Warning, "changed", styled.FirstOf(plan.Changed, 8))
	}
	add(styled.Plain, "reused", cmp.Or(styled.FirstOf(plan.Paths(), 30), "nothing"))
	var commands []string
	for _, visit := range plan.Reused {
		if visit.Kind == flow.KindRun {
			commands = append(commands, visit.Path+" ("+age(visit.At)+" old)")
		}
	}
	if paths := plan.ByFallback(); len(paths) > 0 {
		add(styled.Warning, "by a fallback", styled.FirstOf(paths, 30))
	}
	if len(commands) > 0 {
		add(styled.Warning, "old output", styled.FirstOf(commands, 30))
	}
	const mostSteps = 8
	for _, step := range plan.Runs[:min(len(plan.Runs), mostSteps)] {
		text := step.Path + ": " + step.Why
		if step.NeedsYes {
			text += "; it has secrets or no sandbox, so it takes a yes, or --from"
		}
		add(styled.Accent, "runs", text)
	}
	switch more := len(plan.Runs) - mostSteps; {
	case more > 0:
		add(styled.Accent, "runs", styled.Count(more, "more visit"))
	case len(plan.Runs) == 0:
		add(styled.Plain, "runs", "nothing")
	}
}

func age(at time.Time) string {
	elapsed := time.Since(at)
	if days := int(elapsed.Hours() / 24); days >= 2 {
		return styled.Count(days, "day")
	}
	return plan.Duration(agent.Milliseconds(max(elapsed.Round(time.Second), time.Second)))
}

func reusedLines(reused []string) []styled.Line {
	if len(reused) == 0 {
		return nil
	}
	return []styled.Line{styled.New(styled.Plain, "reused "+styled.Count(len(reused), "visit")+": "+styled.FirstOf(reused, 8))}
}
