package main

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/dryrun"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/plan/html"
	"github.com/combo-flows/combo/runner/launch"
	"github.com/combo-flows/combo/runner/progress"
	"github.com/combo-flows/combo/runner/rundir"
)

func (a *app) showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show [run]",
		Short: "Show a run: its last frame and usage, a page, or a dry-run script",
		Long:  "Show a run, which may be live. A run is a name from `combo runs`, or a folder. With none, it is the newest here.",
		Example: "  combo show\n  combo show --format html > run.html\n" +
			"  combo show --format answers > triage.answers.yaml   # replay it with dry-run --answers",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeRuns,
	}
	every := cmd.Flags().Bool("all", false, "show every visit, in blocks that ended well too")
	format := formatFlag(cmd, "html", "answers")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := openProject()
		if err != nil {
			return err
		}
		past, err := runToShow(p, args)
		if err != nil {
			return err
		}
		if *format == "html" {
			return a.showPage(cmd.Context(), p, past)
		}
		changes, err := past.Changes(cmd.Context())
		if err != nil {
			return err
		}
		switch *format {
		case formatJSON:
			return a.showJSON(past, changes)
		case "answers":
			return a.showAnswers(cmd.Context(), past)
		}
		a.showText(past, changes, *every)
		return nil
	}
	return cmd
}

func runToShow(p *project.Project, args []string) (*launch.Past, error) {
	if len(args) > 0 {
		dir, err := launch.Find(p, args[0])
		if err != nil {
			return nil, err
		}
		return launch.Read(dir)
	}
	dirs, broken := rundir.List(rundir.Home(p.Root))
	if len(dirs) == 0 {
		return nil, cmp.Or(errors.Join(broken...), errors.New("there is no run here"))
	}
	return launch.Read(dirs[0])
}

const takenBack = "its changes were taken back"

func (a *app) showText(past *launch.Past, changes launch.Changes, every bool) {
	columns, _ := a.stdout.Size()
	view := plan.View{Width: columns, Every: every, Now: time.Now()}
	a.stdout.Lines(styled.New(styled.Faint, past.Name()), plan.Heading(past.Progress, view))
	a.stdout.Lines(slices.Concat(plan.RunLines(past.Progress, view), []styled.Line{nil}, plan.UsageLines(past.Progress.Summary()))...)
	if past.Progress.State() == progress.Running {
		return
	}
	last := changeLines(changes)
	if result := past.Result(); result != nil {
		last = append(last, endLines(result)...)
	}
	if past.Undone() {
		last = append(last, styled.New(styled.Warning, "! ").Add(styled.Plain, takenBack))
	}
	last = append(last, nextSteps(past.Dir, past.Progress.End())...)
	if len(last) > 0 {
		a.stdout.Lines(append([]styled.Line{nil}, last...)...)
	}
}

func (a *app) showJSON(past *launch.Past, changes launch.Changes) error {
	return a.stdout.JSON(struct {
		pastJSON
		launch.Changes
		Usage progress.Summary `json:"usage"`
	}{describePast(past), changes, past.Progress.Summary()})
}

func (a *app) showPage(ctx context.Context, p *project.Project, past *launch.Past) error {
	transcripts, err := past.ReadTranscripts()
	if err != nil {
		return err
	}
	run := html.Run{Name: past.Name(), Input: past.Input, Progress: past.Progress, Transcripts: slices.Collect(maps.Values(transcripts))}
	if past.Rerun != nil {
		run.RerunOf = filepath.Base(past.Rerun.Of)
	}
	if result := past.Result(); result != nil {
		run.Shortfall = result.Shortfall()
	}
	// The rest of the page is worth having without the changes.
	if err := addChanges(ctx, p, past, &run); err != nil {
		run.ChangeNotes = append(run.ChangeNotes, "the changes cannot be shown: "+err.Error())
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return html.Write(a.stdout, run)
}

// addChanges gives a page what the run did to its tree.
func addChanges(ctx context.Context, p *project.Project, past *launch.Past, run *html.Run) error {
	changes, err := past.Changes(ctx)
	if err != nil {
		return err
	}
	run.ChangeNotes = changes.Warnings()
	if changes.Branch != "" && len(changes.Changed) > 0 {
		run.ChangeNotes = append(run.ChangeNotes, "its work is on the branch "+changes.Branch)
	}
	if past.Undone() {
		run.ChangeNotes = append(run.ChangeNotes, takenBack)
	}
	diffs, err := launch.FileDiffs(ctx, p, past.Dir)
	for _, diff := range diffs {
		run.Diffs = append(run.Diffs, html.FileDiff(diff))
	}
	return err
}

func (a *app) showAnswers(ctx context.Context, past *launch.Past) error {
	if past.Job {
		return errors.New("the run is of `" + past.Flow + "`, and only a flow has a dry-run script")
	}
	answers, err := dryrun.FromJournal(ctx, past.Progress.Flow, past.Input, past.Journal)
	if err == nil {
		a.stdout.Printf("%s", answers.YAML(""))
	}
	return err
}
