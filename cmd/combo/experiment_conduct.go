package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/experiment"
	"github.com/combo-flows/combo/runner/launch"
)

// conductExperiment is [app.conduct] for an experiment. Cells that run together get no live view.
func (a *app) conductExperiment(ctx context.Context, open experimentOpener, together bool, format string) error {
	var current atomic.Pointer[experiment.Experiment]
	ctx, release := interruptible(ctx, func() {
		if e := current.Load(); e != nil {
			e.Kill()
		}
	})
	defer release()
	e, err := open(ctx)
	if err != nil && ctx.Err() != nil {
		return exitInterrupted
	}
	if err != nil {
		return a.notLaunched(err, format)
	}
	current.Store(e)
	a.stderr.Lines(experimentOpening(e)...)
	table, err := e.Run(ctx, a.cellWatch(together))
	a.stderr.Lines(nil)
	if err := a.printTable(table, format); err != nil {
		return err
	}
	status := a.experimentEnded(e, table, err)
	if status != nil && ctx.Err() != nil {
		return exitInterrupted
	}
	return status
}

func (a *app) cellWatch(together bool) experiment.Watch {
	return experiment.Watch{
		Walk: func(ctx context.Context, cell experiment.Cell, run *launch.Run) (*launch.Result, error) {
			a.stderr.Lines(styled.New(styled.Strong, cell.Name()).Add(styled.Faint, "  "+faults.ShortPath(run.Dir.Path)))
			if together {
				defer a.openPanes(run, plainDisplay{a.stderr})()
				return run.Walk(ctx, nil)
			}
			return a.watch(ctx, run, nil)
		},
		Ended: func(cell experiment.Cell) { a.stderr.Lines(cell.Line()) },
	}
}

// experimentOpening says, before anything is spent, what is left to run.
func experimentOpening(e *experiment.Experiment) []styled.Line {
	table := e.Table()
	design := table.Design
	cells := fmt.Sprintf("%d to run, of %d", len(table.Missing), len(table.Cells))
	if table.Shard.Count > 1 {
		cells += " in shard " + table.Shard.String()
	}
	var cases []string
	success := design.Require
	for _, c := range design.Cases {
		cases = append(cases, c.Name)
		if design.Require != "" && c.Require != design.Require {
			success = design.Require + ", unless a case has its own condition"
		}
	}
	budget, _ := e.Caps()
	var rows [][]styled.Line
	for _, row := range [][2]string{
		{"experiment", strings.Join(design.FlowNames(), ", ") + ", kept in " + faults.ShortPath(table.Dir)},
		{"models", strings.Join(design.Models, ", ") + ", " + styled.Count(design.Repeat, "time") + " each"},
		{"cases", styled.FirstOf(cases, 8)}, {"cells", cells}, {"success", success}, {"budget", capWords(budget)},
	} {
		if row[1] != "" {
			rows = append(rows, []styled.Line{styled.New(styled.Faint, row[0]), styled.New(styled.Plain, row[1])})
		}
	}
	return append(styled.Table(rows), nil)
}

// experimentEnded says why cells are left and how to go on, and returns the command's error.
func (a *app) experimentEnded(e *experiment.Experiment, table *experiment.Table, cause error) error {
	if table.OK {
		return cause
	}
	status := exitFailed
	command := styled.New(styled.Plain, "To go on: ").Add(styled.Accent, "combo experiment --resume "+shellWord(faults.ShortPath(table.Dir)))
	switch _, spent := e.Caps(); {
	case cause != nil:
		a.stderr.Lines(styled.Lines(styled.Bad, "", "✗ the experiment cannot go on: "+cause.Error())...)
	case spent != nil:
		a.stderr.Lines(styled.New(styled.Warning, "‖ "+spent.Error()))
		status, command = exitPaused, command.Add(styled.Plain, higherCaps)
	case slices.ContainsFunc(table.Cells, func(cell experiment.Cell) bool { return cell.State == experiment.Paused }):
		status = exitPaused
	}
	a.stderr.Lines(command)
	return status
}
