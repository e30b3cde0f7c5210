package script

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/internal/engine"
)

// DefaultProfile is the agent of a call that names none.
const DefaultProfile = "general-purpose"

// Call is one use of `run_agent`.
type Call struct {
	// Number counts a script's calls, from 1.
	Number int
	Prompt string
	// Profile names an agent, and Label the call in displays. Neither is empty.
	Profile, Label string
	// SessionKey names a conversation that lasts as long as the script. Without one, the call has its own.
	SessionKey string
	// Answer is nil for a call that ends in prose.
	Answer *agent.Answer
}

// readCall returns the call that the engine asks for, or what is wrong with it.
func (r *run) readCall(message engine.Message) (Call, error) {
	call := Call{Number: message.Number, Prompt: message.Text}
	var options map[string]json.RawMessage
	if json.Unmarshal(message.Value, &options) != nil {
		return call, errors.New("its options are an object, such as { profile: \"scout\" }")
	}
	var schema json.RawMessage
	fields := map[string]any{"profile": &call.Profile, "label": &call.Label, "session_key": &call.SessionKey, "schema": &schema}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if fields[name] == nil {
			return call, Unknown("option", name, slices.Sorted(maps.Keys(fields)))
		}
		if json.Unmarshal(options[name], fields[name]) != nil {
			return call, fmt.Errorf("its %s is a string", name)
		}
	}
	owner := r.owners[call.SessionKey]
	call.Profile = cmp.Or(call.Profile, owner, DefaultProfile)
	if owner != "" && owner != call.Profile {
		return call, fmt.Errorf("the session %q is a conversation with %s: give %s another key", call.SessionKey, owner, call.Profile)
	}
	if call.SessionKey != "" {
		r.owners[call.SessionKey] = call.Profile
	}
	call.Label = cmp.Or(call.Label, call.Profile)
	if schema == nil || string(schema) == "null" {
		return call, nil
	}
	var err error
	call.Answer = r.answers[string(schema)]
	if call.Answer == nil {
		call.Answer, err = agent.SubmitStrict(schema)
		r.answers[string(schema)] = call.Answer
	}
	return call, err
}

// Unknown returns the error for a name that is none of those known.
func Unknown(what, name string, known []string) error {
	if near, ok := faults.Nearest(name, known); ok {
		return fmt.Errorf("there is no %s %q: did you mean %q?", what, name, near)
	}
	if len(known) == 0 {
		return fmt.Errorf("there is no %s %q, nor any other", what, name)
	}
	return fmt.Errorf("there is no %s %q; there are %q", what, name, known)
}
