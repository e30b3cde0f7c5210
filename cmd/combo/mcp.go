package main

import (
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/cmd/combo/internal/mcp"
	"github.com/combo-flows/combo/cmd/combo/internal/term"
	"github.com/combo-flows/combo/cmd/internal/build"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/agent"
)

func (a *app) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Offer agents, flows and scripts to a coding assistant",
		Long: "Offer agents, flows and scripts to a coding assistant, as an MCP server on stdin and stdout.\n" +
			"--concurrency, --max-tokens and --max-cost hold for all of its calls together.",
		Example: "  claude mcp add combo -- combo mcp --model ollama/qwen3\n  codex mcp add combo -- combo mcp --trust-project --max-cost 5",
		Args:    cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
	}
	start := addStartFlags(cmd)
	cmd.Flag("trust-project").Usage = "let calls run the project's own agents, flows and scripts"
	cmd.Flag("run-dir").Hidden, cmd.Flag("from-dir").Hidden = true, true
	var config mcp.Config
	listFlag(cmd, &config.Backends, "backends", "the `backends` that agents may run on (default: all)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if cmd.Flags().Changed("run-dir") || cmd.Flags().Changed("from-dir") {
			return usagef("a server takes neither --run-dir nor --from-dir: it works in the project that it is started in")
		}
		config.Backends, err = allowedBackends(config.Backends)
		if err != nil {
			return err
		}
		if _, err := start.settle(a, cmd); err != nil {
			return err
		}
		config.Program, err = os.Executable()
		if err != nil {
			return err
		}
		config.Version, config.Request = build.Version(), start.request
		return a.serve(cmd.Context(), mcp.New(config))
	}
	return cmd
}

func allowedBackends(named []string) ([]string, error) {
	known := []string{agent.Native, catalog.Claude, catalog.Codex}
	for _, name := range named {
		if !slices.Contains(known, name) {
			return nil, unknown("backend", name, known)
		}
	}
	if named == nil {
		return known, nil
	}
	return named, nil
}

func (a *app) serve(ctx context.Context, server *mcp.Server) error {
	if term.IsTerminal(a.stdin) {
		a.stderr.Lines(styled.New(styled.Faint, "This waits for an MCP client on stdin; `combo mcp --help` shows how an assistant starts it."))
	}
	ctx, release := interruptible(ctx, server.Kill)
	defer release()
	return server.Serve(ctx, a.stdin, os.Stdout) //nolint:forbidigo // The protocol is JSON, which escapes control characters itself.
}
