package journal

import (
	"errors"
	"fmt"

	"github.com/combo-flows/combo/runner/agent"
)

// RunEnd closes a life that was not killed. The run ended well, failed or paused.
type RunEnd struct {
	OK     bool `json:"ok"`
	Output any  `json:"output,omitempty"`
	Setback
	// Again are the failed turns of a workflow in code that a resume asks again. The code has gone on from any other.
	Again []string `json:"again,omitempty"`
	// Final is set when such code failed by itself, and would do so again.
	Final bool `json:"final,omitempty"`
	// Absorbed and Unlanded count every life.
	Absorbed []Absorbed `json:"absorbed,omitempty"`
	// Unlanded are the copies whose work is not in the tree.
	Unlanded []Copy `json:"unlanded,omitempty"`
	// Usage is what this life spent.
	Usage agent.Usage `json:"usage"`
}

// Setback is why work did not end well: it failed, or it paused. The zero value is neither.
// Whatever reports an end holds one, so that the journal, the commands, MCP and experiments say it in the same words.
type Setback struct {
	// Error is the failure at its origin, not what the blocks around it made of it.
	Error  *agent.Failure `json:"error,omitempty"`
	Paused agent.Reason   `json:"paused,omitempty"`
	// Path is the visit that failed or paused.
	Path string `json:"path,omitempty"`
	// Why explains a pause, and Question is the one that it waits on, if any.
	Why      string    `json:"why,omitempty"`
	Question *Question `json:"question,omitempty"`
}

// SetbackOf sorts an error, which may be nil. One that is neither a failure nor a pause is [Unavailable].
func SetbackOf(err error) Setback {
	if err == nil {
		return Setback{}
	}
	if pause, ok := errors.AsType[*agent.Pause](err); ok {
		return Setback{Paused: pause.Reason, Why: pause.Message}
	}
	if failure, ok := errors.AsType[*agent.Failure](err); ok {
		return Setback{Error: failure}
	}
	return Setback{Error: &agent.Failure{Kind: Unavailable, Message: err.Error()}}
}

// Absorbed counts, over all its visits, what one node let the run go on from.
// A parallel or a map counts its branches, and any other node its visits.
type Absorbed struct {
	Node      string `json:"node"`
	OK        int    `json:"ok"`
	Failed    int    `json:"failed"`
	NotLanded int    `json:"notLanded,omitempty"`
	// NoItems counts the visits of a map that failed before any item ran. Failed includes them.
	NoItems int `json:"noItems,omitempty"`
	// Why is the node's own failure, at the first visit that had one. A branch's failure is not its block's own.
	Why string `json:"why,omitempty"`
}

// String returns a line such as "each: 291 ok, 9 failed, 4 not landed", or "each: no item ran (too-many: …)".
func (a Absorbed) String() string {
	line := fmt.Sprintf("%s: %d ok, %d failed", a.Node, a.OK, a.Failed-a.NoItems)
	if a.NotLanded > 0 {
		line += fmt.Sprintf(", %d not landed", a.NotLanded)
	}
	switch {
	case a.NoItems > 0 && a.OK+a.Failed == a.NoItems:
		line = a.Node + ": no item ran"
	case a.NoItems > 0:
		line += fmt.Sprintf("; in %d of its visits no item ran", a.NoItems)
	}
	if a.Why != "" {
		line += " (" + a.Why + ")"
	}
	return line
}

// Type implements [Entry].
func (*RunEnd) Type() string { return "run_end" }
