package main

import (
	"github.com/spf13/cobra"

	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/runner/compose"
	"github.com/combo-flows/combo/runner/launch"
)

func (a *app) agentCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "agent <name> <task>",
		Short: "Run one agent on one task",
		Long:  "Run one agent on one task. Progress goes to stderr, and its answer to stdout. A task of - is read from stdin.",
		Example: "  combo agent scout \"where is the cache filled?\" --model ollama/qwen3\n" +
			"  combo agent coder \"now add a test\" --session cache\n" +
			"  git diff | combo agent reviewer - --schema review.json",
		Args: cobra.ExactArgs(2),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return completeAgents(cmd, args, typed)
		},
	}
	key := cmd.Flags().String("session", "", "keep the conversation under this `key`, and go on from what is kept there")
	schema := cmd.Flags().String("schema", "", "have the answer fit the JSON Schema in this `file`")
	flags := addJobFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := refuseBlank(cmd, "session", "schema"); err != nil {
			return err
		}
		p, err := flags.settle(a, cmd)
		if err != nil {
			return err
		}
		recipe := &launch.AgentRecipe{Name: args[0], Session: *key}
		recipe.Schema, err = readSchema(*schema)
		if err != nil {
			return usagef("--schema %s: %w", *schema, err)
		}
		task, err := a.readTask("task", args[1])
		if err != nil {
			return err
		}
		return a.conduct(cmd.Context(), *flags.format, nil, flags.opener(p, launch.Recipe{Agent: recipe}, task))
	}
	return cmd
}

// readSchema returns the text of a file that holds a usable schema. It is empty for no path.
func readSchema(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	file, err := readFile(path, syntax.MaxDocumentBytes)
	if err != nil {
		return "", err
	}
	_, err = compose.Schema([]byte(file.Text))
	return file.Text, err
}
