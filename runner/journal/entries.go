// Package journal is the record of a run: its entries, and their form as lines of JSON.
//
// The format only grows. A field or a type is never renamed and never changes
// its meaning, and a reader skips those that it does not know. Entries are
// immutable once written, and so are the values that they hold.
//
// A life is one process's share of a run, from a [LifeStart] to the next.
package journal

import (
	"encoding/json"
	"time"

	"github.com/combo-flows/combo/runner/agent"
)

// Format is the version that this package writes, and the newest that it reads.
const Format = 1

// Entry is one fact. It is a pointer to one of this package's structs.
type Entry interface {
	// Type is the entry's name in JSON.
	Type() string
}

// The ways in which a visit fails, beyond those of a turn.
const (
	Cancelled    agent.Kind = "cancelled"
	Condition    agent.Kind = "condition"
	Child        agent.Kind = "child"
	Nobody       agent.Kind = "nobody"
	Unavailable  agent.Kind = "unavailable"
	EmptyMessage agent.Kind = "empty-message"
	Unconverged  agent.Kind = "unconverged"
	TooMany      agent.Kind = "too-many"
	Unmet        agent.Kind = "unmet"
	Exit         agent.Kind = "exit"
)

// Decided reports whether the flow itself decides a failure of this kind, so
// that the same values would give it again.
func Decided(kind agent.Kind) bool {
	return kind == Condition || kind == Unconverged || kind == TooMany || kind == EmptyMessage || kind == Unmet
}

// LifeStart opens a life.
type LifeStart struct {
	StartedAt time.Time `json:"startedAt"`
	// Format is 0 in the oldest journals, which means 1.
	Format int `json:"format,omitempty"`
}

// Visit names one execution of a node.
type Visit struct {
	// Path is the visit path, such as "fix#1/review".
	Path string `json:"path"`
	// Node is the node path, which runs on through calls.
	Node string `json:"node"`
	// Kind is the node's kind, spelt as its key.
	Kind string `json:"kind"`
}

// VisitStart says that a visit has begun. Displays get it; a journal never holds it.
type VisitStart struct {
	Visit
	// StartMs is the time since the life's start.
	StartMs float64 `json:"startMs"`
}

// VisitEnd is how a visit ended, however many attempts it took.
type VisitEnd struct {
	Visit
	OK     bool           `json:"ok"`
	Output any            `json:"output,omitempty"`
	Error  *agent.Failure `json:"error,omitempty"`
	// Absorbed is set when `on-fail: continue` stopped the failure here.
	Absorbed bool `json:"absorbed,omitempty"`
	// Agent, Subagent, Model, Attempts and Checkpoint are those of an agent node's last turn.
	Agent      string           `json:"agent,omitempty"`
	Subagent   string           `json:"subagent,omitempty"`
	Model      string           `json:"model,omitempty"`
	Attempts   int              `json:"attempts,omitempty"`
	Checkpoint agent.Checkpoint `json:"checkpoint,omitempty"`
	// Retried are the failures of a `run` before its last attempt. An agent's are in its transcript.
	Retried []*agent.Failure `json:"retried,omitempty"`
	// Arguments are those of a typed answer whose value in Go is not what Output reads back as.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Case is set by a good choice, and Converged by a good loop.
	Case      string `json:"case,omitempty"`
	Converged *bool  `json:"converged,omitempty"`
	// Stop is "until", "give-up" or "cap" for a loop that reached one of those, good or not.
	Stop string `json:"stop,omitempty"`
	// StartMs is the time from the life's start to the visit's.
	StartMs float64 `json:"startMs,omitempty"`
	WallMs  float64 `json:"wallMs"`
	// Usage is what the visit, and all under it, spent in this life.
	Usage agent.Usage `json:"usage"`
}

// Carry is the value that the iteration at Path reads.
type Carry struct {
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// MapItems is the list that the map at Path read.
type MapItems struct {
	Path  string `json:"path"`
	Items []any  `json:"items"`
}

// Decision is what conditions that read a ledger decided, at a choice or at the
// end of an iteration. Another branch may have changed the ledger since.
type Decision struct {
	Path string `json:"path"`
	// Took is a choice's case, or one of "until", "give-up", "cap" and "next".
	Took string `json:"took"`
}

// Obligation is something that a reviewer asked for.
type Obligation struct {
	ID string `json:"id"`
	// OpenedBy is the name of the agent, which alone can close it.
	OpenedBy string `json:"openedBy"`
	Text     string `json:"text"`
}

// ObligationRaised adds to the ledger of the loop or item at Ledger. Like
// [ObligationClosed], it counts only if Visit ended in the same life and is kept.
type ObligationRaised struct {
	Ledger     string     `json:"ledger"`
	Visit      string     `json:"visit"`
	Obligation Obligation `json:"obligation"`
}

// Closure says how an obligation was closed.
type Closure struct {
	// How is "addressed" or "withdrawn".
	How    string `json:"how"`
	Reason string `json:"reason,omitempty"`
}

// ObligationClosed closes an obligation.
type ObligationClosed struct {
	Ledger  string  `json:"ledger"`
	Visit   string  `json:"visit"`
	ID      string  `json:"id"`
	Closure Closure `json:"closure"`
}

// Other is an entry of a type that this version does not know.
type Other struct {
	Name string
	// JSON is its whole line.
	JSON json.RawMessage
}

// Type implements [Entry].
func (*LifeStart) Type() string { return "life_start" }

// Type implements [Entry].
func (*VisitStart) Type() string { return "visit_start" }

// Type implements [Entry].
func (*VisitEnd) Type() string { return "visit_end" }

// Type implements [Entry].
func (*Carry) Type() string { return "carry" }

// Type implements [Entry].
func (*MapItems) Type() string { return "map_items" }

// Type implements [Entry].
func (*Decision) Type() string { return "decision" }

// Type implements [Entry].
func (*ObligationRaised) Type() string { return "obligation_raised" }

// Type implements [Entry].
func (*ObligationClosed) Type() string { return "obligation_closed" }

// Type implements [Entry].
func (o *Other) Type() string { return o.Name }
