package runner

import (
	"cmp"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/types"
)

func (v *visit) callFlow(spec *flow.Call) outcome {
	input, err := v.need(v.scope, "input", spec.Input)
	if err != nil {
		return v.fail(err)
	}
	if whole := v.life.ports.Call; whole != nil {
		output, answered, err := whole(v.end.Visit)
		if answered {
			return v.result(output, err)
		}
	}
	if spec.Flow.Input.Kind == types.KindString {
		input = types.Show(input, spec.Input.Type)
	}
	root := v.inner(v.end.Path, &memory{path: v.end.Path})
	defer root.memory.close(v.life)
	// A callee sees nothing of its caller but the input.
	root.outer, root.item = nil, nil
	root.call = &call{root: root, input: input, model: cmp.Or(spec.Flow.Model, v.call.model), limits: v.call.limits.In(spec.Flow)}

	last := root.sequence(v.site.Under[0])
	if last.goesOn() {
		last.err = nil // If the callee's last node failed, that was absorbed.
	}
	return last.around()
}
