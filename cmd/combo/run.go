package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/combo-flows/combo/check/cond"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/runner/launch"
)

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run <flow> [input]",
		Short: "Check a flow, then run it on a model",
		Long: "Check a flow, then run it on a model. Progress goes to stderr, and the flow's output to stdout.\n" +
			"An input of - is read from stdin. A run that stops, fails or is killed goes on with `combo resume`.",
		Example: "  combo run explore \"how is the cache filled?\" --model ollama/qwen3\n" +
			"  combo run build \"add a cache\" --max-cost 2\n" +
			"  combo run review --base origin/main --require output.approved",
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: completeFlows,
	}
	start := addFlowFlags(cmd)
	request := &start.request
	input := addInputFlags(cmd)
	format := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := refuseBlank(cmd, "base", "require"); err != nil {
			return err
		}
		p, err := start.settle(a, cmd)
		if err != nil {
			return err
		}
		request.Flow = args[0]
		if request.Input, err = a.runInput(p, input, args, *format); err != nil {
			return err
		}
		return a.conduct(cmd.Context(), *format, request.Person, func(ctx context.Context) (*launch.Run, error) {
			return launch.Start(ctx, p, *request)
		})
	}
	return cmd
}

// addFlowFlags adds the flags of a command that starts a flow.
func addFlowFlags(cmd *cobra.Command) *startFlags {
	start, flags := addStartFlags(cmd), cmd.Flags()
	request := &start.request
	start.life.addAsk(cmd)
	flags.StringVar(&request.Base, "base", "", "take diff against the merge base with this `ref`")
	requireFlag(cmd, &request.Require)
	flags.BoolVar(&request.IncludeChanges, "include-changes", false, "let a commit take work that was uncommitted before the run")
	flags.BoolVar(&request.Copy, "copy", false, "work in a copy of the tree, and leave the work on a branch")
	return start
}

// runInput checks the flow that args name, and reads its input from them.
func (a *app) runInput(p *project.Project, input *inputFlags, args []string, format string) (any, error) {
	switch checked, err := p.Flow(args[0]); {
	case err != nil:
		return nil, err
	case checked.Flow == nil:
		return nil, a.refuse(checked.Faults, format)
	case len(args) > 1 || input.given():
		return a.readInput(checked.Flow, input, args[1:])
	case checked.Flow.Input.Kind == types.KindString && !handsOnInput(checked.Flow):
		return "", nil
	case checked.Flow.Input.Kind == types.KindObject:
		return nil, usagef("%s takes an input of type %s: give it after the flow, or with --set field=value", checked.Name, checked.Flow.Input)
	default:
		return nil, usagef("%s takes an input of type %s: give it after the flow, or - to read stdin", checked.Name, checked.Flow.Input)
	}
}

// handsOnInput reports whether an agent, a callee, a command or a value is given the input, and so would work on nothing without one.
func handsOnInput(f *flow.Flow) bool {
	isInput := func(read flow.KeyedAddress) bool { return read.Root == flow.RootInput }
	for node := range f.All() {
		paysForIt := len(node.Agents()) > 0 || node.Callee() != nil
		if paysForIt && slices.ContainsFunc(node.Addresses(), isInput) {
			return true
		}
		if slices.ContainsFunc(node.Expressions(), func(x *cond.Expression) bool { return namesInput(x.Tree) }) {
			return true
		}
	}
	return false
}

func namesInput(e *cond.Expr) bool {
	return e.Op == cond.Name && e.Name == "input" || slices.ContainsFunc(e.Args, namesInput)
}
