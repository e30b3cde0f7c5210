package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/attach"
	"github.com/combo-flows/combo/runner/launch"
	"github.com/combo-flows/combo/runner/rundir"
)

// attachFlags each do one thing and exit, in place of following.
type attachFlags struct {
	list, stop bool
	steer      string
	format     *string
}

func (a *app) attachCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "attach [run] [subagent]",
		Short: "Follow a live run from another terminal; steer or stop one subagent",
		Long: "Follow a live run, or one subagent's conversation as it streams. With one run live here, it need not be named.\n" +
			"A subagent goes by its name, its visit or its agent. While you follow one, a line that you type steers it,\n" +
			"and " + stopWord + " stops its turn. Ctrl+C leaves the run as it is.",
		Example: "  combo attach\n  combo attach coder\n" +
			"  combo attach 'coder#1' --steer \"leave the tests alone\"\n  combo attach 'scouts[2]/find' --stop",
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: completeRuns,
	}
	f := &attachFlags{format: formatFlag(cmd)}
	flags := cmd.Flags()
	flags.BoolVar(&f.list, "list", false, "list the run's open subagents")
	flags.StringVar(&f.steer, "steer", "", "send this `text` to the subagent's turn; - reads stdin")
	flags.BoolVar(&f.stop, "stop", false, "stop the subagent's turn, and let the run go on")
	isPane := flags.Bool(paneFlag, false, "")
	cmd.Flag(paneFlag).Hidden = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.settle(a, cmd); err != nil {
			return err
		}
		ctx, release := interruptible(cmd.Context(), func() {})
		defer release()
		if *isPane && len(args) == 2 {
			a.bePane(ctx, args[0], args[1])
			return nil
		}
		err := a.attach(ctx, f, args)
		if ctx.Err() != nil {
			return exitInterrupted
		}
		if err == nil || errors.As(err, new(usageError)) {
			return err
		}
		return a.notLaunched(err, *f.format)
	}
	return cmd
}

// settle refuses flags that do not go together, and reads the text of --steer.
func (f *attachFlags) settle(a *app, cmd *cobra.Command) (err error) {
	acts := 0
	for _, given := range []bool{f.list, f.stop, cmd.Flag("steer").Changed} {
		if given {
			acts++
		}
	}
	switch {
	case acts > 1:
		return usagef("give only one of --list, --steer and --stop")
	case acts == 0 && *f.format == formatJSON:
		return usagef("--format json goes with --list, --steer or --stop")
	case cmd.Flag("steer").Changed:
		f.steer, err = a.readTask("steer", f.steer)
	}
	return err
}

func (a *app) attach(ctx context.Context, f *attachFlags, args []string) error {
	p, err := openProject()
	if err != nil {
		return err
	}
	dir, named, err := runToAttach(p, args)
	if err != nil {
		return err
	}
	client := attach.Client{Dir: dir}
	acts := f.stop || f.steer != ""
	switch {
	case acts && len(named) == 0:
		return usagef("name the subagent; `combo attach --list` lists them")
	case f.list && len(named) > 0:
		return usagef("--list takes a run and no subagent, and there is no run %q here", named[0])
	case f.list:
		return a.listSubagents(ctx, client, *f.format)
	case len(named) == 0:
		return a.watchRun(ctx, client)
	}
	subagent, err := client.Find(ctx, named[0])
	if err != nil {
		return err
	}
	if acts {
		return a.actOn(ctx, client, subagent, f)
	}
	err = a.follow(ctx, client, subagent)
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// runToAttach returns the run that args name, or else the only live one, and the arguments after it.
func runToAttach(p *project.Project, args []string) (*rundir.Dir, []string, error) {
	var unfound error
	if len(args) > 0 {
		dir, err := launch.Find(p, args[0])
		if err == nil || len(args) == 2 {
			return dir, args[1:], err
		}
		// A lone argument that names no run may name a subagent.
		unfound = err
	}
	live := rundir.LiveRuns(p.Root)
	switch {
	case len(live) == 1:
		return live[0], args, nil
	case len(live) == 0 && unfound != nil:
		return nil, nil, fmt.Errorf("no run is live here, and %w", unfound)
	case len(live) == 0:
		return nil, nil, errors.New("no run is live here")
	}
	var names []string
	for _, dir := range live {
		names = append(names, faults.ShortPath(dir.Path)+" ("+dir.Flow+")")
	}
	return nil, nil, usagef("%d runs are live here, so name one: %s", len(live), strings.Join(names, ", "))
}

func (a *app) listSubagents(ctx context.Context, client attach.Client, format string) error {
	open, err := client.Subagents(ctx)
	if err != nil {
		return err
	}
	if format == formatJSON {
		return a.stdout.JSON(map[string]any{"ok": true, "runDir": client.Dir.Path, "subagents": append([]agent.Status{}, open...)})
	}
	var rows [][]styled.Line
	for _, s := range open {
		doing := styled.New(styled.Faint, "between turns")
		if s.InTurn {
			doing = styled.New(styled.Plain, s.Visit)
		}
		rows = append(rows, []styled.Line{styled.New(styled.Strong, s.Name), doing})
	}
	a.stdout.Lines(styled.Table(rows)...)
	if len(rows) == 0 {
		a.stderr.Printf("no subagent is open now\n")
	}
	return nil
}

func (a *app) actOn(ctx context.Context, client attach.Client, subagent string, f *attachFlags) error {
	said, err := instruct(ctx, client, subagent, f.stop, f.steer)
	if err != nil {
		return err
	}
	if *f.format == formatJSON {
		return a.stdout.JSON(map[string]any{"ok": true, "runDir": client.Dir.Path, "subagent": subagent})
	}
	a.stderr.Printf("%s\n", said)
	return nil
}

// instruct stops a subagent's turn, or else steers it, and says what comes of that.
func instruct(ctx context.Context, client attach.Client, subagent string, stop bool, text string) (string, error) {
	if stop {
		return "the turn of " + subagent + " is stopped", client.Stop(ctx, subagent)
	}
	return subagent + " reads this after its reply or its tool calls in flight", client.Steer(ctx, subagent, text)
}
