// Combo checks, draws, dry-runs and runs flows: multi-agent coding workflows
// written as Markdown files. Run "combo help" for its commands.
//
// Each command is one file, which reads flags, calls a library and prints.
package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/combo-flows/combo/cmd/combo/internal/panes"
	"github.com/combo-flows/combo/cmd/combo/internal/term"
)

// app is what every command shares. Commands print only through stdout and
// stderr, which escape control characters.
type app struct {
	stdin          *os.File
	stdout, stderr *term.Writer
	// panes is nil without --panes.
	panes *panes.Set
}

func main() {
	a := &app{stdin: os.Stdin, stdout: term.New(os.Stdout), stderr: term.New(os.Stderr)}
	os.Exit(a.execute(context.Background(), os.Args[1:]))
}

// authoringCommands need no model and no key.
func (a *app) authoringCommands() []*cobra.Command {
	return []*cobra.Command{
		a.initCommand(),
		a.newCommand(),
		a.checkCommand(),
		a.explainCommand(),
		a.flowsCommand(),
		a.agentsCommand(),
		a.planCommand(),
		a.dryRunCommand(),
		a.pathsCommand(),
		a.testCommand(),
	}
}

// runningCommands start runs, or read what runs have left.
func (a *app) runningCommands() []*cobra.Command {
	return []*cobra.Command{
		a.withPanes(a.runCommand()),
		a.withPanes(a.resumeCommand()),
		a.withPanes(a.rerunCommand()),
		a.runsCommand(),
		a.showCommand(),
		a.diffCommand(),
		a.undoCommand(),
		a.attachCommand(),
		a.withPanes(a.agentCommand()),
		a.withPanes(a.swarmCommand()),
		a.withPanes(a.stepCommand()),
		a.chainCommand(),
		a.withPanes(a.experimentCommand()),
		a.withPanes(a.scriptCommand()),
		a.mcpCommand(),
		a.modelsCommand(),
		a.doctorCommand(),
	}
}
