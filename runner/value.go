package runner

import (
	"github.com/combo-flows/combo/check/cond"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/journal"
)

// evaluate computes one of the node's expressions, which reads those diffs.
func (v *visit) evaluate(expression *cond.Expression, diffs []*flow.Address) (any, error) {
	changes := map[string]string{}
	for _, address := range diffs {
		if _, fetched := changes[address.Text]; fetched {
			continue
		}
		diff, err := v.diff(address)
		if err != nil {
			return nil, err
		}
		changes[address.Text] = diff
	}
	value, err := expression.Eval(func(name string) (any, bool) {
		if diff, isDiff := changes[name]; isDiff {
			return diff, true
		}
		return v.lookup(v.site, name)
	})
	if err != nil {
		return nil, failure(journal.Condition, "in `%s`, %v", syntax.Clip(styled.OneLine(expression.Text)), err)
	}
	return value, nil
}
