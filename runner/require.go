package runner

import (
	"strings"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/runner/journal"
)

// maxReadInError is the most characters of one read that an error holds. Each block around the node repeats the error.
const maxReadInError = 20_000

func (v *visit) require(spec *flow.Require) (any, error) {
	d := decider{scope: v.scope, site: v.site}
	holds, err := d.holds(spec.Holds)
	if err != nil {
		return nil, err
	}
	if holds {
		return true, nil
	}
	reads, err := v.readAll(spec.Reads)
	if err != nil {
		return nil, err
	}
	lines := []string{spec.Message}
	if spec.Message == "" {
		lines[0] = quoteCondition(spec.Holds) + " does not hold"
	}
	for _, read := range reads {
		lines = append(lines, strings.TrimSpace(read.Address+": "+source.Head(read.Text, maxReadInError)))
	}
	return nil, failure(journal.Unmet, "%s", strings.Join(lines, "\n"))
}
