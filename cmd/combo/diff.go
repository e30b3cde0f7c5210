package main

import (
	"github.com/spf13/cobra"

	"github.com/combo-flows/combo/runner/launch"
	"github.com/combo-flows/combo/runner/rundir"
)

func (a *app) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff [run]",
		Short: "Print what a run changed, without your own edits",
		Long: "Print what a run changed, as a patch for `git apply` at the repository's root. The run may be live.\n" +
			"A run is a name from `combo runs`, or a folder. With none, it is the newest here that could change the tree.",
		Example:           "  combo diff\n  combo diff --stat\n  combo diff --visit 'fix#2/code'",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeRuns,
	}
	var request launch.DiffRequest
	cmd.Flags().BoolVar(&request.Stat, "stat", false, "print a line for each file, in place of the patch")
	cmd.Flags().StringVar(&request.Visit, "visit", "", "print only the changes of the visit at this `path`, and of those under it")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := refuseBlank(cmd, "visit"); err != nil {
			return err
		}
		dir, err := runThatWrote(args)
		if err != nil {
			return err
		}
		return a.notRun(launch.Diff(cmd.Context(), dir, request, a.stdout.Exact()), formatText)
	}
	return cmd
}

// runThatWrote returns the run that args name, or else the newest that could change the tree.
func runThatWrote(args []string) (*rundir.Dir, error) {
	p, err := openProject()
	if err != nil {
		return nil, err
	}
	if len(args) == 0 {
		return launch.NewestWriter(p)
	}
	return launch.Find(p, args[0])
}
