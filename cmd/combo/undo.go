package main

import (
	"github.com/spf13/cobra"

	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/launch"
	"github.com/combo-flows/combo/runner/rundir"
)

// undoJSON is what `undo` prints.
type undoJSON struct {
	OK     bool     `json:"ok"`
	RunDir string   `json:"runDir"`
	Undone []string `json:"undone"`
	// Patch puts the run's changes back.
	Patch string `json:"patch,omitempty"`
}

func (a *app) undoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "undo [run]",
		Short: "Take a run's changes out of your tree, and keep your own",
		Long: "Take a run's changes out of your tree by a three-way merge, so that your own edits stay. It changes every file or none,\n" +
			"and saves what it takes back. With no run, it is the newest here that could change the tree.",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeRuns,
	}
	format := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dir, err := runThatWrote(args)
		if err != nil {
			return a.notLaunched(err, *format)
		}
		undone, err := launch.Undo(cmd.Context(), dir)
		if err != nil {
			return a.notLaunched(err, *format)
		}
		if *format != formatJSON {
			a.stdout.Lines(undoneLines(dir, undone)...)
			return nil
		}
		result := undoJSON{OK: true, RunDir: dir.Path, Undone: append([]string{}, undone.Paths...)}
		if dir.Undone() {
			result.Patch = undone.Patch
		}
		return a.stdout.JSON(result)
	}
	return cmd
}

func undoneLines(dir *rundir.Dir, undone launch.Undone) []styled.Line {
	if !dir.Undone() {
		return []styled.Line{styled.New(styled.Plain, "the run "+dir.Name()+" has no change in the tree to take back")}
	}
	what := "the run " + dir.Name() + " has already been taken back"
	if len(undone.Paths) > 0 {
		what = "took back the run " + dir.Name() + ": " + styled.FirstOf(undone.Paths, launch.MostPaths)
	}
	// In a folder of the repository, `git apply` would pass over the files outside it.
	command := "git -C " + shellWord(undone.Top) + " apply " + shellWord(undone.Patch)
	return []styled.Line{styled.New(styled.Plain, what), styled.New(styled.Plain, "To get its changes back: ").Add(styled.Accent, command)}
}
