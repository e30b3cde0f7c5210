package main

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/launch"
	"github.com/combo-flows/combo/runner/rundir"
)

func (a *app) chainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "chain [step]",
		Short:             "List the steps taken with combo step, print one's output, or start again",
		Long:              "List the steps of the project's chain, with their total. With a step (a number, a name or last), print its output.",
		Example:           "  combo chain\n  combo chain last > plan.md\n  combo chain --reset",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	reset := cmd.Flags().Bool("reset", false, "empty the chain; the runs of its steps stay")
	format := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *reset && len(args) > 0 {
			return usagef("--reset empties the whole chain, so it takes no step")
		}
		p, err := openProject()
		if err == nil && *reset {
			err = rundir.ResetSteps(p.Root)
		}
		if err != nil {
			return err
		}
		chain, err := launch.ReadChain(cmd.Context(), p)
		if err != nil {
			return a.notLaunched(err, *format)
		}
		if len(args) > 0 {
			return a.printStep(chain, args[0], *format)
		}
		return a.listSteps(chain, *format)
	}
	return cmd
}

func (a *app) printStep(chain *launch.Chain, which, format string) error {
	step := chain.Find(which)
	if step == nil {
		return usagef("the chain has no step %q; it has %s", which, styled.Count(len(chain.Steps), "step"))
	}
	if format == formatJSON {
		return a.stdout.JSON(step)
	}
	a.stdout.Printf("%s\n", strings.TrimSuffix(step.Output, "\n"))
	return nil
}

func (a *app) listSteps(chain *launch.Chain, format string) error {
	if format == formatJSON {
		return a.stdout.JSON(map[string]any{"ok": true, "steps": append([]rundir.Step{}, chain.Steps...), "total": chain.Total()})
	}
	if len(chain.Steps) == 0 {
		a.stderr.Printf("the chain is empty\n")
		return nil
	}
	var rows [][]styled.Line
	row := func(number, name, from string, usage agent.Usage) []styled.Line {
		return []styled.Line{
			styled.New(styled.Strong, number), styled.New(styled.Plain, name), styled.New(styled.Faint, from),
			styled.New(styled.Plain, plan.Duration(usage.WallMs)), styled.New(styled.Plain, plan.Spent(usage)),
		}
	}
	for _, step := range chain.Steps {
		from := ""
		if step.From != "" {
			from = "from " + step.From
		}
		rows = append(
			rows,
			append(row(strconv.Itoa(step.N), step.Name, from, step.Usage), styled.New(styled.Faint, styled.OneLine(step.Instruction)).Cut(60)),
		)
	}
	a.stdout.Lines(styled.Table(append(rows, row("", "in all", "", chain.Total())))...)
	return nil
}
