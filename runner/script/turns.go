package script

import (
	"context"
	"strings"
	"unicode"

	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/compose"
)

// turn returns what runs a call to its end. The calls of one session run in the order in which this is called.
func (r *run) turn(ctx context.Context, a asked) func() compose.Result {
	if a.SessionKey == "" {
		return func() compose.Result {
			var own *compose.Subagent
			result := r.ask(ctx, &own, a)
			if err := closeSubagent(&own); err != nil {
				result.Err = err
			}
			return result
		}
	}
	place := r.sessions.Join(a.SessionKey)
	return func() compose.Result {
		// A stop ends the calls ahead soon enough, and this one then reads as stopped.
		shared, _ := place.Wait(context.WithoutCancel(ctx))
		defer place.Leave()
		return r.ask(ctx, shared, a)
	}
}

func (r *run) profile(ctx context.Context, name string) (a compose.Agent, err error) {
	a, known := r.profiles[name]
	if !known {
		// Finding its key may take a person's time, which is not the script's.
		defer r.child.hold()()
		a, err = r.Profile(ctx, name)
		r.profiles[name] = a
	}
	return a, err
}

// ask runs a call in a conversation, which it opens if it is the first.
func (r *run) ask(ctx context.Context, subagent **compose.Subagent, a asked) compose.Result {
	if *subagent == nil {
		opened, err := r.Scope.SpawnAs(ctx, a.agent, agent.NumberedName(Slug(a.Label), a.Number))
		if err != nil {
			return compose.Result{Err: err}
		}
		*subagent = opened
	}
	return (*subagent).AskFor(ctx, a.Prompt, a.Answer)
}

func closeSubagent(subagent **compose.Subagent) error {
	if *subagent == nil {
		return nil
	}
	return (*subagent).Close()
}

// Slug returns a label as a short word that can be part of a subagent's name.
func Slug(label string) string {
	const longest = 40
	words := strings.FieldsFunc(label, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	slug := strings.Join(words, "-")
	if slug == "" {
		return "agent"
	}
	return strings.ToValidUTF8(slug[:min(len(slug), longest)], "")
}
