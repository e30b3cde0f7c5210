// Package review is the ledger of what reviewers asked for, and the verdict tool that writes it.
//
// Work is approved when its reviewer says yes and nothing is open, so a
// reviewer that forgets its own request has not approved.
package review

import (
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
)

// Verdict is an accepted call of the tool. Its texts are trimmed, and blank ones are gone.
type Verdict struct {
	Approved bool         `json:"approved"`
	Remarks  string       `json:"remarks"`
	Raised   []string     `json:"raised"`
	Resolved []Resolution `json:"resolved"`
}

// Resolution asks to close one obligation.
type Resolution struct {
	ID string `json:"id"`
	journal.Closure
}

var parameters = sync.OnceValue(func() *types.Type {
	how := types.Enum(source.Location{}, "addressed", "withdrawn")
	resolution := types.Object(
		types.Required("id", types.String.Described("The id of an open obligation that you raised, such as o1.")),
		types.Required("how", how.Described("addressed if the work now meets it, withdrawn if you no longer ask for it.")),
		types.Optional("reason", types.String))
	return types.Object(
		types.Required("approved", types.Boolean.Described("True if you have nothing more to ask for.")),
		types.Optional("remarks", types.String.Described("Your reasons, in brief.")),
		types.Optional("raised",
			types.List(types.String).Described("New obligations, each one thing that must be done. Do not repeat an open one.")),
		types.Optional("resolved", types.List(resolution).Described("The open obligations that you close. The others stay open.")))
})

// Parameters returns the type of the tool's arguments.
func Parameters() *types.Type { return parameters() }

var tool = sync.OnceValue(func() *agent.Answer {
	return &agent.Answer{
		Tool:        "verdict",
		Description: "Record your decision on the work. An accepted call ends your turn.",
		Schema:      Parameters().JSONSchema(nil),
		Accept:      accept,
	}
})

// Tool returns the verdict tool. The value of a turn that it ends is a [Verdict].
func Tool() *agent.Answer { return tool() }

func accept(arguments json.RawMessage) (any, error) {
	value, err := agent.Arguments(arguments, Parameters())
	if err != nil {
		return nil, err
	}
	var v Verdict
	if err := json.Unmarshal(types.Marshal(value, nil, ""), &v); err != nil {
		return nil, err
	}
	v.trim()
	if !v.Approved && v.Remarks == "" && len(v.Raised) == 0 {
		return nil, errors.New("a no needs a reason: give remarks, or raise what must be done")
	}
	return v, nil
}

func (v *Verdict) trim() {
	v.Remarks = strings.TrimSpace(v.Remarks)
	raised := v.Raised[:0]
	for _, text := range v.Raised {
		text = strings.TrimSpace(text)
		if text != "" {
			raised = append(raised, text)
		}
	}
	v.Raised = raised
	for i := range v.Resolved {
		r := &v.Resolved[i]
		r.ID, r.Reason = strings.TrimSpace(r.ID), strings.TrimSpace(r.Reason)
	}
}
