package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults/styled"
)

// Subject says what a node resolved to, without its kind: an agent's name, a
// script, a question, a list. It is empty for a choice and a parallel.
func Subject(node *flow.Node) string {
	switch spec := node.Spec.(type) {
	case *flow.Agent:
		return strings.Join(agentNames(spec), " | ")
	case *flow.Map:
		if spec.From == nil {
			return styled.Count(spec.Max, "item")
		}
		return fmt.Sprintf("up to %d of %s", spec.Max, spec.From.Text)
	case *flow.Loop:
		return fmt.Sprintf("up to %s", styled.Count(spec.Max, "time"))
	case *flow.Check, *flow.Run:
		return node.Command().Name()
	case *flow.Commit:
		return spec.Message.Text
	case *flow.Ask:
		if spec.From != nil {
			return spec.From.Text
		}
		return `"` + styled.OneLine(spec.Question) + `"`
	case *flow.Call:
		return spec.Flow.Name
	case *flow.Require:
		return styled.OneLine(spec.Holds.Text)
	case *flow.Value:
		return syntax.Clip(styled.OneLine(spec.Expression.Text))
	case *flow.Choice, *flow.Parallel:
		// The titles of their arms say what there is to say.
	}
	return ""
}

// UncountedDelegates is the one of [Notes] that is about a node's worst case. A run does count them.
const UncountedDelegates = "its delegates' turns are not counted"

// Notes lists the settings that change how a node runs, in a few words each.
func Notes(node *flow.Node) []string {
	var n notes
	switch spec := node.Spec.(type) {
	case *flow.Agent:
		n.agent(spec)
	case *flow.Parallel:
		n.fork(spec.Fork)
	case *flow.Map:
		n.add(spec.Concurrency > 1, strconv.Itoa(spec.Concurrency)+" at a time")
		n.fork(spec.Fork)
		n.add(spec.Ledger, "ledger")
	case *flow.Loop:
		n.add(true, "until "+styled.OneLine(spec.Until.Text))
		if spec.GiveUp != nil {
			n.add(true, "gives up when "+styled.OneLine(spec.GiveUp.Text))
		}
		n.add(spec.Ledger, "ledger")
	case *flow.Ask:
		n.add(true, string(spec.Form))
		n.add(spec.Default != nil, fmt.Sprint("default ", spec.Default))
	case *flow.Run:
		n.add(!spec.Writes, "only reads")
	case *flow.Choice, *flow.Check, *flow.Commit, *flow.Call, *flow.Require, *flow.Value:
		// Their row shows all their settings.
	}
	n.add(node.Continue, "goes on if it fails")
	return n
}

// notes gathers short phrases, each only if it applies.
type notes []string

func (n *notes) add(when bool, note string) {
	if when {
		*n = append(*n, note)
	}
}

func (n *notes) agent(spec *flow.Agent) {
	n.add(spec.Verdict != "", "verdict on "+spec.Verdict)
	n.add(spec.Memory != "", "memory "+spec.Memory)
	n.add(spec.Thinking != "", "thinking "+spec.Thinking)
	n.add(delegates(spec), UncountedDelegates)
}

func (n *notes) fork(fork flow.Fork) {
	n.add(fork.Copies, "in copies")
	n.add(fork.LandOK && !fork.LandEach, "lands only what is ok")
	n.add(fork.LandEach, "lands each item that is ok before the next")
	n.add(fork.FailFast, "fails fast")
}

func agentNames(spec *flow.Agent) []string {
	names := make([]string, len(spec.Agents))
	for i, agent := range spec.Agents {
		names[i] = agent.Name
	}
	return names
}

func delegates(spec *flow.Agent) bool {
	for _, agent := range spec.Agents {
		if agent.Has("subagent") {
			return true
		}
	}
	return false
}

// Models returns the models that the files give an agent node, each once. The
// empty one stands for an agent that is left to the user's default.
func (r *Row) Models() []string {
	spec, ok := r.Node.Spec.(*flow.Agent)
	if !ok {
		return nil
	}
	var models []string
	for _, agent := range spec.Agents {
		if model := cmp.Or(agent.ModelAmong("", spec.Model, r.FlowModel), agent.Model); !slices.Contains(models, model) {
			models = append(models, model)
		}
	}
	return models
}

// armName returns the name and the condition of a node's i-th sequence.
func armName(node *flow.Node, i int) (name, when string) {
	switch spec := node.Spec.(type) {
	case *flow.Parallel:
		return spec.Branches[i].Name, ""
	case *flow.Choice:
		if i == len(spec.Cases) {
			return "default", ""
		}
		return strconv.Itoa(i + 1), styled.OneLine(spec.Cases[i].When.Text)
	case *flow.Map, *flow.Loop:
		// Their one body needs no name.
	case *flow.Agent, *flow.Check, *flow.Run, *flow.Commit, *flow.Ask, *flow.Call, *flow.Require, *flow.Value:
		// They have no sequences.
	}
	return "", ""
}

// Title returns how an arm is announced: "when …", "default", a branch's name, or nothing.
func (a Arm) Title() string {
	if a.When != "" {
		return "when " + a.When
	}
	return a.Name
}
