package launch

import (
	"cmp"
	"slices"
	"time"

	"github.com/combo-flows/combo/runner/journal"
)

// NoCap is the cap, of tokens or of cost, that allows everything.
const NoCap = -1

// WithCaps returns a budget with each cap that is given in place of its own.
func WithCaps(budget, given journal.Budget) journal.Budget {
	if given.MaxTokens != 0 {
		budget.MaxTokens = max(given.MaxTokens, 0)
	}
	if given.MaxCost != 0 {
		budget.MaxCost = max(given.MaxCost, 0)
	}
	return budget
}

// Budget returns the caps in force.
func (r *Run) Budget() journal.Budget { return r.budget }

func lastBudget(first journal.Budget, entries []journal.Entry) journal.Budget {
	for _, entry := range slices.Backward(entries) {
		if budget, ok := entry.(*journal.Budget); ok {
			return *budget
		}
	}
	return first
}

// maxRequests returns the bound on a turn's requests that this life or the run was given, or 0.
func (r *Run) maxRequests() int { return cmp.Or(r.options.MaxRequests, r.settings.MaxRequests) }

// timeout is as [Run.maxRequests], for a turn's time.
func (r *Run) timeout() time.Duration {
	return cmp.Or(r.options.Timeout, time.Duration(r.settings.TimeoutMs)*time.Millisecond)
}
