package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/experiment"
)

// experimentFlags are those of `run`, with many models, flows and inputs.
type experimentFlags struct {
	*startFlags
	matrix        experiment.Request
	resume, merge bool
	casesFile     string
	input         *inputFlags
	format        *string
}

// experimentOpener starts or resumes an experiment.
type experimentOpener func(context.Context) (*experiment.Experiment, error)

func (a *app) experimentCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "experiment <flow> [input]",
		Short: "Compare models and prompts: success rate, time, tokens and cost",
		Long: "Run each flow with each model on each case, several times, and print one table.\n" +
			"Each cell works in its own copy of the repository.\n" +
			"The exit code is 0 once every cell has finished, however many of them failed.",
		Example: "  combo experiment build \"add a cache\" --model ollama/qwen3 --model ollama/gemma3 --repeat 5\n" +
			"  combo experiment --flow review --flow terse/review.md --cases cases.yaml --model ollama/qwen3\n" +
			"  combo experiment --resume --max-cost 20\n  combo experiment --merge shard-*.json",
		ValidArgsFunction: completeFlows,
	}
	f := addExperimentFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if f.merge {
			return a.mergeTables(cmd, args, *f.format)
		}
		settle := f.starter
		if f.resume {
			settle = f.resumer
		}
		open, err := settle(a, cmd, args)
		if err != nil {
			return err
		}
		return a.conductExperiment(cmd.Context(), open, f.matrix.Parallel > 1, *f.format)
	}
	return cmd
}

func addExperimentFlags(cmd *cobra.Command) *experimentFlags {
	f, flags := &experimentFlags{startFlags: addStartFlags(cmd), matrix: experiment.Request{Repeat: 1}, format: formatFlag(cmd)}, cmd.Flags()
	f.input = addInputFlags(cmd)
	flags.StringArrayVar(&f.matrix.Flows, "flow", nil, "a `flow` to compare, by its name or path; give it once for each")
	flags.StringVar(&f.casesFile, "cases", "", "try each input that this YAML `file` lists, with its own ref and require")
	countFlag(cmd, &f.matrix.Repeat, "repeat", "the `number` of cells for each flow, model and case (default 1)")
	countFlag(cmd, &f.matrix.Parallel, "parallel", "the most cells at once, a `number` (default 1)")
	flags.Func("shard", "run only part `i/n` of the cells, where i counts from 1", func(text string) (err error) {
		f.matrix.Shard, err = experiment.ParseShard(text)
		return err
	})
	flags.StringVar(&f.request.Base, "base", "", "take diff against the merge base with this `ref`")
	flags.StringVar(&f.request.Require, "require", "", "count a cell as passed only if this `condition` on its output holds")
	flags.BoolVar(&f.resume, "resume", false, "go on with the experiment that is named, or the newest here that has cells left")
	flags.BoolVar(&f.merge, "merge", false, "join the tables that are named, each a shard's JSON or its folder")
	flags.Lookup("model").Value = (*modelList)(&f.matrix.Models)
	flags.Lookup("fallback").Hidden = true
	for name, usage := range map[string]string{
		"model":      "a `provider/id[:thinking]` to compare; give it once for each",
		"run-dir":    "keep the experiment in this `folder`; the same command goes on from what is there",
		"max-tokens": "pause once all cells together have spent this `number` of tokens, or none",
		"max-cost":   "pause once all cells together have spent this many `dollars`, or none",
	} {
		flags.Lookup(name).Usage = usage
	}
	return f
}

// modelList is the value of a --model that may be repeated.
type modelList []string

func (l *modelList) String() string { return strings.Join(*l, ", ") }
func (l *modelList) Type() string   { return "model" }

func (l *modelList) Set(model string) error {
	*l = append(*l, model)
	return nil
}

func (f *experimentFlags) starter(a *app, cmd *cobra.Command, args []string) (experimentOpener, error) {
	if len(args)+len(f.matrix.Flows) == 0 || len(args) > 2 {
		return nil, usagef("an experiment takes a flow and its input (see `%s --help`)", cmd.CommandPath())
	}
	if len(f.matrix.Models) == 0 {
		return nil, usagef("give --model once for each model to compare")
	}
	if cmd.Flags().Changed("fallback") {
		return nil, usagef("an experiment measures each model, so it takes no --fallback")
	}
	if err := refuseBlank(cmd, "base", "require", "cases"); err != nil {
		return nil, err
	}
	p, err := f.settle(a, cmd)
	if err != nil {
		return nil, err
	}
	if args, err = f.takeFlow(p, args); err != nil {
		return nil, err
	}
	if err := f.readCases(a); err != nil {
		return nil, err
	}
	if f.request.Input, err = f.sharedInput(a, p, args); err != nil {
		return nil, err
	}
	f.matrix.Request = f.request
	return func(ctx context.Context) (*experiment.Experiment, error) { return experiment.Start(ctx, p, f.matrix) }, nil
}

func (f *experimentFlags) resumer(_ *app, cmd *cobra.Command, args []string) (experimentOpener, error) {
	if len(args) > 1 || slices.Contains(args, "") {
		return nil, usagef("--resume takes one experiment's name or folder, or nothing")
	}
	if err := refuseOthers(cmd, "resume", "format", "panes", "parallel", "concurrency", "max-tokens", "max-cost"); err != nil {
		return nil, err
	}
	p, err := openProject()
	return func(ctx context.Context) (*experiment.Experiment, error) {
		return experiment.Resume(ctx, p, strings.Join(args, ""), f.life.chosen, f.matrix.Parallel)
	}, err
}

// refuseOthers refuses any flag that does not go with mode.
func refuseOthers(cmd *cobra.Command, mode string, allowed ...string) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name != mode && !slices.Contains(allowed, flag.Name) {
			err = usagef("--%s does not go with --%s", flag.Name, mode)
		}
	})
	return err
}

func (a *app) mergeTables(cmd *cobra.Command, paths []string, format string) error {
	if len(paths) == 0 {
		return usagef("--merge takes the tables to join")
	}
	if err := refuseOthers(cmd, "merge", "format"); err != nil {
		return err
	}
	table, err := experiment.Merge(paths...)
	if err != nil {
		return a.notLaunched(err, format)
	}
	if err := a.printTable(table, format); err != nil {
		return err
	}
	if !table.OK && format == formatJSON {
		a.stderr.Printf("missing: %s\n", styled.FirstOf(table.Missing, 30))
	}
	return failedUnless(table.OK)
}

func (a *app) printTable(table *experiment.Table, format string) error {
	if format == formatJSON {
		return a.stdout.JSON(table)
	}
	a.stdout.Lines(table.Lines()...)
	return nil
}
