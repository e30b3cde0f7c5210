package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/runner/launch"
)

// jobFlags are those of every command that runs agents outside a flow.
type jobFlags struct {
	*startFlags
	delegates []string
	format    *string
}

func addJobFlags(cmd *cobra.Command) *jobFlags {
	f := &jobFlags{startFlags: addStartFlags(cmd), format: formatFlag(cmd)}
	agentsFlag(cmd, &f.delegates, "delegates", "the `agents` that the subagent tool may start (default: those that only read)")
	return f
}

// agentsFlag adds a flag that takes, and completes to, a list of agents.
func agentsFlag(cmd *cobra.Command, into *[]string, name, usage string) {
	listFlag(cmd, into, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, completeAgents) // This fails only for a flag that does not exist.
}

// listFlag adds a flag that takes names with commas between them, and may be repeated.
func listFlag(cmd *cobra.Command, into *[]string, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) error {
		for item := range strings.SplitSeq(text, ",") {
			*into = append(*into, strings.TrimSpace(item))
		}
		if slices.Contains(*into, "") {
			return usagef("one of its names is empty")
		}
		return nil
	})
}

// opener returns what starts a job as the flags say.
func (f *jobFlags) opener(p *project.Project, recipe launch.Recipe, input string) opener {
	recipe.Delegates = f.delegates
	return func(ctx context.Context) (*launch.Run, error) {
		return launch.StartJob(ctx, p, launch.Job{Recipe: &recipe, Input: input}, f.request)
	}
}

// readTask is [app.readText] for a text that must say something.
func (a *app) readTask(what, argument string) (string, error) {
	text, err := a.readText(argument)
	if err == nil && strings.TrimSpace(text) == "" {
		err = usagef("the %s is empty", what)
	}
	return text, err
}
