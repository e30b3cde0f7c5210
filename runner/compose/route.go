package compose

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/runner/agent"
)

// Option is a workflow that a model may choose, by its name and its description.
type Option struct {
	Name, Description string
	Do                Workflow
}

// Among returns each agent as an option, under the name and the description in its file.
func Among(agents ...Agent) []Option {
	options := make([]Option, len(agents))
	for i, a := range agents {
		options[i].Do = a
		if a.Definition != nil {
			options[i].Name, options[i].Description = a.Definition.Name, a.Definition.Description
		}
	}
	return options
}

// Route has an agent pick the one option that gets the input. Parts are the choice and the option's result.
type Route struct {
	Router Agent
	To     []Option
}

// Check implements [Workflow].
func (r Route) Check() error { return errors.Join(r.Router.Check(), menu(r.To).check("a route")) }

// Agents implements [Workflow].
func (r Route) Agents() []Agent { return append(menu(r.To).agents(), r.Router) }

// Run implements [Workflow].
func (r Route) Run(ctx context.Context, scope *Scope, input string) Result {
	began, options := time.Now(), menu(r.To)
	router := r.Router.With(paragraphs(r.Router.Instruction, "Choose the one option that should handle the input.", options.String()))
	router.Answer = agent.Submit(types.Object(types.Required("option", options.names())), nil)
	choice := router.Run(ctx, scope, input)
	var chosen struct{ Option string }
	if choice.Err = choice.Decode(&chosen); choice.Err != nil {
		return Sum(began, choice)
	}
	return Sum(began, choice, start(ctx, scope, options.named(chosen.Option), input))
}

// menu is the options that a model is shown.
type menu []Option

func (m menu) check(owner string) error {
	if len(m) == 0 {
		return fmt.Errorf("%s has no option", owner)
	}
	for i, option := range m {
		if err := check(option.Do); err != nil {
			return err
		}
		if option.Name == "" || m[:i].named(option.Name) != nil {
			return fmt.Errorf("each option of %s needs a name of its own, which %q is not", owner, option.Name)
		}
	}
	return nil
}

func (m menu) agents() (agents []Agent) {
	for _, option := range m {
		agents = append(agents, agentsOf(option.Do)...)
	}
	return agents
}

func (m menu) named(name string) Workflow {
	if i := slices.IndexFunc(m, func(option Option) bool { return option.Name == name }); i >= 0 {
		return m[i].Do
	}
	return nil
}

func (m menu) names() *types.Type {
	names := make([]string, len(m))
	for i, option := range m {
		names[i] = option.Name
	}
	return types.Enum(source.Location{}, names...)
}

func (m menu) String() string {
	lines := make([]string, len(m))
	for i, option := range m {
		lines[i] = "- " + option.Name + ": " + option.Description
	}
	return Section("options", strings.Join(lines, "\n"))
}
