package runner

import (
	"errors"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
)

func (v *visit) check(spec *flow.Check) (any, error) {
	checks := v.life.ports.Checks
	if checks == nil {
		return nil, missing("check")
	}
	check, err := v.prepare(spec.Command)
	if err != nil {
		return nil, err
	}
	if err := v.mayAct(); err != nil {
		return nil, err
	}
	passed, report, err := checks.Check(v.ctx, check)
	return map[string]any{"passed": passed, "report": report}, err
}

// actCommand marks a command that has started, so that a resume can name it before it runs it again.
const actCommand = "command"

func (v *visit) runCommand(spec *flow.Run) (any, error) {
	commands := v.life.ports.Commands
	if commands == nil {
		return nil, missing("command")
	}
	check, err := v.prepare(spec.Command)
	if err != nil {
		return nil, err
	}
	v.life.write(&journal.Intent{Path: v.end.Path, Act: actCommand})
	attempt := Attempt{Check: check, Number: 1, Output: v.site.Type, Writes: spec.Writes}
	for {
		if err := v.mayAct(); err != nil {
			return nil, err
		}
		v.end.Attempts = attempt.Number
		output, err := commands.Run(v.ctx, attempt)
		if unasked, ok := errors.AsType[*NeedsYes](err); ok {
			if err := v.confirm(unasked.Question); err != nil {
				return nil, err
			}
			attempt.Confirmed = true
			continue
		}
		attempt.Number++
		failed, _ := errors.AsType[*agent.Failure](err)
		if failed == nil || !retried(failed.Kind) || v.end.Attempts > spec.Retry {
			return output, err
		}
		v.end.Retried = append(v.end.Retried, failed)
	}
}

// prepare gathers all that a command is given.
func (v *visit) prepare(command flow.Command) (Check, error) {
	check := Check{Visit: v.end.Visit, Command: command, Dir: v.tree.dir}
	if command.With != nil {
		variables, err := v.evaluate(command.With, command.Diffs)
		if err != nil {
			return check, err
		}
		check.Variables, _ = variables.(map[string]any)
	}
	if !v.life.options.NoPrompts {
		check.Input = OneLine(v.call.input, v.site.Flow.Input)
		if v.item != nil {
			check.Item = new(OneLine(v.item, v.itemType()))
		}
	}
	return check, nil
}

// itemType returns the type of the nearest map's items, or nil for a literal list.
func (s *scope) itemType() *types.Type {
	for ; s.outer != nil; s = s.outer {
		if spec, ok := s.block.Spec.(*flow.Map); ok && spec.From != nil {
			return spec.From.Type.Elem
		}
	}
	return nil
}

// OneLine returns a string bare, and any other value as JSON.
func OneLine(value any, t *types.Type) string {
	if text, ok := value.(string); ok {
		return text
	}
	return string(types.Marshal(value, t, ""))
}
