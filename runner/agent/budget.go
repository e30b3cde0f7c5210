package agent

import (
	"fmt"
	"sync"
)

// Cap limits what requests may spend. It is tested before each request, so those
// in flight can pass it. A nil one allows everything.
type Cap struct {
	maxTokens, maxCost Figure

	mu           sync.Mutex
	tokens, cost Figure
	// blind is why the spending can no longer be counted.
	blind string
}

// NewCap returns a budget of tokens and of US dollars, where 0 is no limit.
// Earlier is what the run's earlier lives spent, a request at a time; its unknown figures count as nothing.
func NewCap(maxTokens int64, maxCost float64, earlier ...Usage) *Cap {
	c := &Cap{maxTokens: Figure(maxTokens), maxCost: Figure(maxCost)}
	for _, usage := range earlier {
		c.count(usage)
	}
	return c
}

func (c *Cap) count(usage Usage) {
	known := usage.Known()
	c.tokens += known.Tokens()
	c.cost += known.Cost
}

func (c *Cap) spend(model string, usage Usage, guess *Usage) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.count(usage)
	if guess != nil {
		c.count(*guess)
	}
	if c.maxTokens > 0 && !usage.Tokens().Known() || c.maxCost > 0 && !usage.Cost.Known() {
		c.blind = model + " did not report what a request used, so the budget cannot be kept"
	}
}

// Spent returns the pause that is due, if any.
func (c *Cap) Spent() *Pause {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.maxTokens > 0 && c.tokens >= c.maxTokens:
		return &Pause{Budget, fmt.Sprintf("%.0f tokens are spent, of a budget of %.0f", c.tokens, c.maxTokens)}
	case c.maxCost > 0 && c.cost >= c.maxCost:
		return &Pause{Budget, fmt.Sprintf("$%.4f is spent, of a budget of $%g", c.cost, c.maxCost)}
	case c.blind != "":
		return &Pause{Budget, c.blind}
	}
	return nil
}
