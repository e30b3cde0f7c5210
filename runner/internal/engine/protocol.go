// Package engine is the child process in which a script's JavaScript runs. It
// has no way out but its messages, which are lines of JSON.
//
// The two sides take turns. The parent sends one [Order]; the engine runs the
// script as far as it goes, sending what it asks for, and ends its turn with
// [Idle], [Returned] or [Failed]. So the parent can time each turn, and judge
// all the calls of one before it pays for any.
package engine

import "encoding/json"

// Order starts the script, or settles one of its calls.
type Order struct {
	Start *Start `json:"start,omitempty"`
	// Call is the number of the call that ended, with Value or else with Failure.
	Call    int      `json:"call,omitempty"`
	Value   any      `json:"value"`
	Failure *Failure `json:"failure,omitempty"`
}

// Start is a script and what it is given.
type Start struct {
	// Path names the script in errors.
	Path string `json:"path"`
	// Body is the script without its `export`, with every position kept.
	Body string          `json:"body"`
	Args json.RawMessage `json:"args,omitempty"`
	Cwd  string          `json:"cwd"`
	// Memory is the most bytes that the process may hold.
	Memory int64 `json:"memory"`
}

// Failure is why a call gave no answer.
type Failure struct {
	Kind    string `json:"kind"`
	Message string `json:"message"`
}

// Type says what a [Message] is.
type Type string

// The messages, each with the fields that it sets.
const (
	// Call sets Number (from 1), Text (the prompt), Value (the options) and At.
	Call Type = "call"
	// Phase and Log set Text.
	Phase Type = "phase"
	Log   Type = "log"
	// Idle says that the script waits for its calls.
	Idle Type = "idle"
	// Returned sets Value, unless the script returned nothing.
	Returned Type = "returned"
	// Failed sets Text, Calls, and At when that is known. Kind is that of a call's failure, which the script let through.
	Failed Type = "failed"
)

// Message is what the engine tells its parent.
type Message struct {
	Type   Type            `json:"type"`
	Number int             `json:"number,omitempty"`
	Text   string          `json:"text,omitempty"`
	Value  json.RawMessage `json:"value,omitempty"`
	Kind   string          `json:"kind,omitempty"`
	// Calls are the failed calls that a failure comes from.
	Calls []int `json:"calls,omitempty"`
	// At is a place in the script, as "path:line:column".
	At string `json:"at,omitempty"`
}

// ExitMemory is the exit code of an engine that has passed [Start.Memory].
const ExitMemory = 9
