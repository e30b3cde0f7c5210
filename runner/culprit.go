package runner

import (
	"strings"

	"github.com/combo-flows/combo/check/cond"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/agent"
)

// Culprit returns the condition or the address of a node that decided its failure, else the node's id.
// Every such failure quotes its culprit, which is how it is found again from a journal.
func Culprit(node *flow.Node, failed *agent.Failure) source.Location {
	addresses := map[string]*flow.Address{}
	switch spec := node.Spec.(type) {
	case *flow.Agent:
		addresses["agent-from"] = spec.From
	case *flow.Map:
		addresses["map-from"] = spec.From
	case *flow.Loop:
		if spec.Carry != nil {
			addresses["carry.first"], addresses["carry.next"] = spec.Carry.First, spec.Carry.Next
		}
	case *flow.Commit:
		addresses["commit"] = spec.Message
	case *flow.Ask:
		addresses["ask-from"] = spec.From
	case *flow.Call:
		addresses["input"] = spec.Input
	}
	for _, c := range conditionsOf(node) {
		if strings.Contains(failed.Message, quoteCondition(c)) {
			return c.Written
		}
	}
	for key, a := range addresses {
		if a != nil && strings.Contains(failed.Message, quoteAddress(key, a)) {
			return a.Written
		}
	}
	return node.Decl
}

func conditionsOf(node *flow.Node) (conditions []*cond.Condition) {
	switch spec := node.Spec.(type) {
	case *flow.Choice:
		for _, c := range spec.Cases {
			conditions = append(conditions, c.When)
		}
	case *flow.Loop:
		conditions = append(conditions, spec.Until)
		if spec.GiveUp != nil {
			conditions = append(conditions, spec.GiveUp)
		}
	}
	return conditions
}

func quoteCondition(c *cond.Condition) string {
	return "`" + styled.OneLine(c.Text) + "`"
}

func quoteAddress(key string, a *flow.Address) string { return "`" + key + ": " + a.Text + "`" }
