package external

import (
	"cmp"

	"github.com/combo-flows/combo/runner/agent"
)

// tokens are a CLI's counts. Input is as in [agent.Usage].
type tokens struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheRead  int64 `json:"cacheRead"`
	CacheWrite int64 `json:"cacheWrite"`
}

func (a tokens) plus(b tokens) tokens {
	return tokens{a.Input + b.Input, a.Output + b.Output, a.CacheRead + b.CacheRead, a.CacheWrite + b.CacheWrite}
}

// beyond returns what a has more than b.
func (a tokens) beyond(b tokens) tokens {
	return tokens{max(a.Input-b.Input, 0), max(a.Output-b.Output, 0), max(a.CacheRead-b.CacheRead, 0), max(a.CacheWrite-b.CacheWrite, 0)}
}

// meter spends what an invocation uses a request at a time, so that a budget
// can stop it, and then whatever more the CLI's own totals hold.
type meter struct {
	turn    *turn
	counted tokens
	cost    agent.Figure
	// unpriced is set while some counted tokens have no cost yet.
	unpriced bool
}

// request spends one request's tokens, at the price of the model that answered it.
func (m *meter) request(model string, used tokens) error {
	if used == (tokens{}) {
		return nil
	}
	usage := m.price(model, used)
	if !usage.Cost.Known() {
		usage.Cost, m.unpriced = 0, true
	}
	return m.spend(used, usage)
}

// settle takes the totals of the whole invocation. Their cost may be unknown.
func (m *meter) settle(total tokens, cost agent.Figure) error {
	rest := total.beyond(m.counted)
	if !cost.Known() {
		return m.request("", rest)
	}
	const roundingError = 1e-9
	usage := m.price("", rest)
	usage.Cost = max(cost-m.cost, 0)
	m.unpriced = false
	if rest == (tokens{}) && usage.Cost < roundingError {
		return nil
	}
	return m.spend(rest, usage)
}

// close makes unknown what was used and never reported.
func (m *meter) close(replied bool) error {
	switch {
	case replied && m.counted == (tokens{}):
		return m.turn.Spend(agent.Unreported())
	case m.unpriced:
		return m.turn.Spend(agent.Usage{Cost: agent.Unknown()})
	}
	return nil
}

func (m *meter) price(model string, used tokens) agent.Usage {
	usage := agent.Usage{
		Input: agent.Figure(used.Input), Output: agent.Figure(used.Output),
		CacheRead: agent.Figure(used.CacheRead), CacheWrite: agent.Figure(used.CacheWrite),
	}
	price := m.turn.model.Price
	if model != "" && model != m.turn.model.ID {
		price = cmp.Or(m.turn.driver.describe(m.turn.Agent, model).Price, price)
	}
	usage.Cost = price.Cost(usage)
	return usage
}

func (m *meter) spend(used tokens, usage agent.Usage) error {
	m.counted = m.counted.plus(used)
	m.cost += usage.Cost
	return m.turn.Spend(usage)
}
