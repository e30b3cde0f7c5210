package runner

import (
	"errors"
	"fmt"

	"github.com/combo-flows/combo/check/cond"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// BadValue is an input or a reply that does not fit.
type BadValue struct {
	// What is "input" or "reply".
	What string
	Err  error
}

func (b *BadValue) Error() string { return fmt.Sprintf("the %s does not fit: %v", b.What, b.Err) }

func (b *BadValue) Unwrap() error { return b.Err }

// ParseInput reads what a person gave as a flow's input: as it is for a string or
// an enum, and else as JSON or YAML. Its error is a [*BadValue].
func ParseInput(f *flow.Flow, text string) (any, error) { return ParseValue(f.Name, f.Input, text) }

// ParseValue is [ParseInput] for any part of an input. name says whose type t is.
func ParseValue(name string, t *types.Type, text string) (any, error) {
	if t.Kind == types.KindString {
		return text, nil
	}
	var value any = text
	if !t.IsString() {
		parsed, fault := syntax.ParseYAML(source.NewFile("input", text))
		if fault != nil {
			return nil, &BadValue{"input", errors.New(fault.Message)}
		}
		value = parsed.Data()
	}
	value, err := t.Accept(value)
	if err != nil {
		return nil, &BadValue{"input", fmt.Errorf("%s takes %s: %w", name, t, err)}
	}
	return value, nil
}

// Requirement is a condition on a run's `output`.
type Requirement struct{ condition *cond.Condition }

// Require types a condition against the flow's output.
func Require(f *flow.Flow, condition string) (*Requirement, []faults.Fault) {
	compiled, found := cond.Compile(source.NewFile("--require", condition), types.Required("output", f.Output()))
	if len(found) > 0 {
		return nil, found
	}
	return &Requirement{compiled}, nil
}

// Unmet says why an output does not meet the requirement, and is empty when it
// does. A condition that cannot be evaluated is not met. r may be nil.
func (r *Requirement) Unmet(output any) string {
	if r == nil {
		return ""
	}
	holds, err := r.condition.Eval(func(string) (any, bool) { return output, output != nil })
	switch {
	case err != nil:
		return fmt.Sprintf("`%s` cannot be evaluated: %v", r.condition.Text, err)
	case !holds:
		return fmt.Sprintf("`%s` is false", r.condition.Text)
	}
	return ""
}
