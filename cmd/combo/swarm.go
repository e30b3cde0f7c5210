package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/launch"
	"github.com/combo-flows/combo/runner/rundir"
	"github.com/combo-flows/combo/runner/swarm"
)

const defaultMembers = 3

type swarmFlags struct {
	*jobFlags
	swarm   launch.SwarmRecipe
	agents  []string
	members int
	until   *string
}

func (a *app) swarmCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "swarm <goal>",
		Short: "Give one goal to several agents, who share a board",
		Long: "Give one goal to several agents, who share out the work over a board, in rounds. A goal of - is read from stdin.\n" +
			"With --claim it ends once each key has a result, and with --until agree once all vote the same.",
		Example: "  combo swarm \"describe each package\" --claim check,plan,runner --hold 1\n" +
			"  combo swarm \"which store should we use?\" --until agree --claim sqlite,postgres --members 2",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	f := &swarmFlags{}
	agentsFlag(cmd, &f.agents, "agent", "the `agents` that the members are, in turn (default: member, or debater for a vote)")
	countFlag(cmd, &f.members, "members", "the `number` of members (default: 3, or one of each agent)")
	countFlag(cmd, &f.swarm.Rounds, "rounds", "the most rounds, a `number` (default 3)")
	listFlag(cmd, &f.swarm.Claims, "claim", "the `keys` that members take, one holder each: pieces of the work, or sides in a vote")
	countFlag(cmd, &f.swarm.Hold, "hold", "the most keys that a member holds at once, a `number`")
	f.until = choiceFlag(cmd, "until", "end when all the members vote the same", "", "agree")
	asStep := cmd.Flags().Bool("step", false, "run as the next step of the chain: see combo step")
	from := fromFlag(cmd, "run as a step, on ")
	f.jobFlags = addJobFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := f.settle(a, cmd)
		if err = cmp.Or(refuseBlank(cmd, "from"), err); err != nil {
			return err
		}
		if err := f.seat(); err != nil {
			return err
		}
		goal, err := a.readTask("goal", args[0])
		if err != nil {
			return err
		}
		if !*asStep && *from == "" {
			return a.conduct(cmd.Context(), *f.format, nil, a.swarmOpener(p, f, goal))
		}
		step, err := a.nextStep(cmd.Context(), p, f.jobFlags, *from, goal)
		if err != nil {
			return err
		}
		return step.take(cmd.Context(), rundir.Step{Kind: "swarm", Name: "swarm"}, a.swarmOpener(p, f, step.input()))
	}
	return cmd
}

// seat fills in the swarm's members.
func (f *swarmFlags) seat() error {
	f.swarm.Agree = *f.until != ""
	switch {
	case len(f.agents) > 0:
	case f.swarm.Agree:
		f.agents = []string{"debater"}
	default:
		f.agents = []string{"member"}
	}
	if len(f.agents) == 1 {
		f.members = cmp.Or(f.members, defaultMembers)
	}
	members := cmp.Or(f.members, len(f.agents))
	if members < len(f.agents) || members > swarm.MaxMembers {
		return usagef("--members is from %d, the number of agents, to %d", len(f.agents), swarm.MaxMembers)
	}
	for i := range members {
		f.swarm.Members = append(f.swarm.Members, f.agents[i%len(f.agents)])
	}
	return nil
}

// swarmOpener starts the swarm, and warns of the members that will not work as one might think.
func (a *app) swarmOpener(p *project.Project, f *swarmFlags, goal string) opener {
	open := f.opener(p, launch.Recipe{Swarm: &f.swarm}, goal)
	return func(ctx context.Context) (*launch.Run, error) {
		run, err := open(ctx)
		if err == nil {
			a.stderr.Lines(swarmWarnings(p, f.swarm.Members)...)
		}
		return run, err
	}
}

func swarmWarnings(p *project.Project, members []string) (lines []styled.Line) {
	warn := func(text string) { lines = append(lines, styled.New(styled.Warning, "! "+text)) }
	for i, name := range members {
		if slices.Contains(members[:i], name) {
			continue
		}
		member := p.Checker.Catalog.Agent(name)
		if !swarm.CanPost(member) {
			warn(name + " has no `board` tool, so it takes one turn and reaches no other member")
		}
		if member.WritesItself() && len(members) > 1 {
			warn(name + " can change the tree, so no other member's turn runs during its own")
		}
	}
	return lines
}
