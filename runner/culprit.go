package runner

import (
	"strings"

	"github.com/combo-flows/combo/check/cond"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
)

// Culprit returns the condition or the address of a node that decided its failure, else the node's id.
// Where a node has several, the failure quotes its culprit, which is how it is found again from a journal.
func Culprit(node *flow.Node, failed *agent.Failure) source.Location {
	if spec, ok := node.Spec.(*flow.Require); ok {
		return spec.Holds.Written
	}
	if expressions := node.Expressions(); len(expressions) > 0 && failed.Kind == journal.Condition {
		return expressions[0].Written
	}
	for _, c := range node.Conditions() {
		if strings.Contains(failed.Message, quoteCondition(c)) {
			return c.Written
		}
	}
	for _, a := range node.Addresses() {
		if strings.Contains(failed.Message, quoteAddress(a.Key, a.Address)) {
			return a.Written
		}
	}
	return node.Decl
}

func quoteCondition(c *cond.Condition) string {
	return "`" + styled.OneLine(c.Text) + "`"
}

func quoteAddress(key string, a *flow.Address) string { return "`" + key + ": " + a.Text + "`" }
