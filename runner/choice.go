package runner

import (
	"strconv"

	"github.com/combo-flows/combo/check/flow"
)

const defaultCase = "default"

func (v *visit) choice(spec *flow.Choice) outcome {
	took, err := v.decide(v.site, v.end.Path, func(d *decider) (string, error) { return firstCase(d, spec) })
	if err != nil {
		return v.fail(err)
	}
	sequence := len(spec.Cases)
	if n, err := strconv.Atoi(took); err == nil && 1 <= n && n <= len(spec.Cases) {
		sequence = n - 1
	}
	inner := v.inner(v.end.Path, &memory{path: v.end.Path})
	last := inner.sequence(v.site.Under[sequence])
	inner.memory.close(v.life)
	if !last.goesOn() {
		return last.around()
	}
	output := map[string]any{"case": took}
	if last.output != nil {
		output["output"] = last.output
	}
	v.end.Case = took
	last.ended = ended{output: output}
	return last
}

func firstCase(d *decider, spec *flow.Choice) (string, error) {
	for i, c := range spec.Cases {
		if holds, err := d.holds(c.When); holds || err != nil {
			return strconv.Itoa(i + 1), err
		}
	}
	return defaultCase, nil
}
