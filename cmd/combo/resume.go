package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/runner/launch"
	"github.com/combo-flows/combo/runner/rundir"
)

func (a *app) resumeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume [run]",
		Short: "Go on with a run that paused, failed, stopped or was killed",
		Long: "Go on with the run of a flow, an agent, a swarm or a script, from the files and the input that it started with.\n" +
			"What it finished is kept.\n" +
			"A run is a name from `combo runs`, or a folder. With none, it is the newest here that has work left.",
		Example:           "  combo resume\n  combo resume --reply yes\n  combo resume --max-cost 5",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeRuns,
	}
	life := addLifeFlags(cmd)
	life.addAsk(cmd)
	cmd.Flags().BoolVar(&life.chosen.TakeChanges, "include-changes", false, "let the next commit take your uncommitted work too")
	var reply *string
	cmd.Flags().Func("reply", "the `answer` to the question that the run paused at", func(text string) error {
		reply = &text
		return nil
	})
	format := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := openProject()
		if err != nil {
			return err
		}
		dir, err := runToResume(cmd.Context(), p, args)
		if err != nil {
			return a.notLaunched(err, *format)
		}
		if err := a.refuseUnknownPanes(p, dir); err != nil {
			return err
		}
		options, err := life.options(a, dir.Settings.Attended)
		if err != nil {
			return err
		}
		return a.conduct(cmd.Context(), *format, options.Person, func(ctx context.Context) (*launch.Run, error) {
			return launch.Resume(ctx, p, dir, reply, options)
		})
	}
	return cmd
}

func runToResume(ctx context.Context, p *project.Project, args []string) (*rundir.Dir, error) {
	if len(args) == 0 {
		return launch.Newest(ctx, p)
	}
	return launch.Find(p, args[0])
}

// completeRuns completes a first argument that names a run. When no name fits, the shell offers files.
func completeRuns(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	p, err := openProject()
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	var names []cobra.Completion
	dirs, _ := rundir.List(rundir.Home(p.Root))
	for _, dir := range dirs {
		if strings.HasPrefix(dir.Name(), typed) {
			names = append(names, completion(dir.Name(), dir.Flow))
		}
	}
	return names, cobra.ShellCompDirectiveKeepOrder
}
