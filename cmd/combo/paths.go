package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/dryrun"
	"github.com/combo-flows/combo/dryrun/flowtest"
	"github.com/combo-flows/combo/dryrun/show"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/sites"
)

func (a *app) pathsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "paths <flow>",
		Short: "Find every way in which a flow can end",
		Long: "Find every way in which a flow can end, each with answers that show it, and what no run can reach.\n" +
			"No model is called.",
		Example:           "  combo paths build\n  combo paths triage --save .pi/flows/triage.test.yaml",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFlows,
	}
	save := cmd.Flags().String("save", "", "write a starting test file to this new `file`")
	format := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if _, err := os.Lstat(*save); err == nil {
			return usagef("--save: %s is already there, and is not overwritten", *save)
		}
		f, err := a.checkedFlow(args[0], *format)
		if err != nil {
			return err
		}
		report, err := dryrun.Paths(cmd.Context(), sites.Of(f))
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("save") {
			if err := a.saveTests(cmd.Context(), *save, f, report); err != nil {
				return err
			}
		}
		if *format == formatJSON {
			if err := report.ShowAll(cmd.Context()); err != nil {
				return err
			}
			return a.stdout.JSON(report.Document())
		}
		a.stdout.Lines(show.Paths(f, report)...)
		return nil
	}
	return cmd
}

func (a *app) saveTests(ctx context.Context, path string, f *flow.Flow, report *dryrun.Report) error {
	tour, err := report.Tour(ctx)
	if err != nil {
		return err
	}
	if err := faults.CreateFile(faults.NewFile{Path: path, Text: flowtest.Write(f, tour)}); err != nil {
		return err
	}
	a.stderr.Printf("wrote %s to %s\n", styled.Count(len(tour), "test"), path)
	return nil
}
