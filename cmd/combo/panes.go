package main

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/cmd/combo/internal/panes"
	"github.com/combo-flows/combo/cmd/combo/internal/term"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/attach"
	"github.com/combo-flows/combo/runner/launch"
	"github.com/combo-flows/combo/runner/rundir"
)

const (
	// everyAgent is the value of a bare --panes.
	everyAgent = "*"
	// paneFlag makes `combo attach` the program in a pane.
	paneFlag = "be-pane"
)

// withPanes adds --panes to a command that runs agents at a terminal.
func (a *app) withPanes(cmd *cobra.Command) *cobra.Command {
	var agents []string
	agentsFlag(cmd, &agents, "panes", "follow each subagent in a split of tmux or herdr; --panes=a,b does so only for those `agents`")
	cmd.Flag("panes").NoOptDefVal = everyAgent
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if len(agents) == 0 {
			return nil
		}
		if slices.Contains(agents, everyAgent) {
			agents = nil
		}
		self, err := os.Executable()
		a.panes = &panes.Set{Agents: agents, Command: func(run, subagent string) []string {
			return []string{self, "attach", "--" + paneFlag, "--", run, subagent}
		}}
		return err
	}
	return cmd
}

// refuseUnknownPanes refuses a name in --panes that is not one of the project's agents, nor of those that an old run has kept.
func (a *app) refuseUnknownPanes(p *project.Project, old *rundir.Dir) error {
	if a.panes == nil {
		return nil
	}
	var known []string
	for _, agent := range p.Checker.Catalog.Agents() {
		known = append(known, agent.Name)
	}
	for _, name := range a.panes.Agents {
		if !slices.Contains(known, name) && !mayKeepAgent(old, name) {
			return usagef("--panes: %w", unknown("agent", name, known))
		}
	}
	return nil
}

// mayKeepAgent leaves a snapshot that cannot be read for the launch to report. old may be nil.
func mayKeepAgent(old *rundir.Dir, name string) bool {
	if old == nil {
		return false
	}
	kept, err := old.KeptAgent(name)
	return kept != nil || err != nil
}

// openPanes shows a run's subagents in panes, if --panes asks for that, until closeAll is called.
func (a *app) openPanes(run *launch.Run, display panes.Display) (closeAll func()) {
	if a.panes == nil {
		return func() {}
	}
	return a.panes.Watch(run, display)
}

// plainDisplay is that of runs with no live view.
type plainDisplay struct{ out *term.Writer }

func (d plainDisplay) Print(lines ...styled.Line) { d.out.Lines(lines...) }
func (plainDisplay) Suspend() (resume func())     { return func() {} }

// bePane follows a subagent in a pane. It reports no error: the pane goes with this process, and its run says so if that is news.
func (a *app) bePane(ctx context.Context, run, subagent string) {
	panes.CloseOnExit(ctx)
	dir, err := rundir.Open(run)
	if err != nil {
		return
	}
	if err := a.follow(ctx, attach.Client{Dir: dir}, subagent); err != nil {
		return
	}
	// The run closes the pane, or gives its place to another subagent.
	before(time.After(panes.Abandoned), ctx.Done())
}
