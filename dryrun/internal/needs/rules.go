package needs

import (
	"github.com/combo-flows/combo/check/cond"
	"github.com/combo-flows/combo/runner/sites"
)

// AddRule makes a condition count as a decision that a node takes as it starts, so that the search tells
// apart all that the condition can, whether the flow reads it or not. It must come before any value is made.
func (a *Analysis) AddRule(at *sites.Site, holds *cond.Condition) {
	a.traceCondition(startOf(at), holds)
}
