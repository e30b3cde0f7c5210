package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/combo-flows/combo/faults/render"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/launch"
)

// The ways in which a task ends.
const (
	completed = "completed"
	failed    = "failed"
	paused    = "paused"
)

// refused is the kind of a task that never started.
const refused agent.Kind = "refused"

// envelope is the one answer of each tool that runs something.
type envelope struct {
	// TaskType is "agent", "flow" or "workflow".
	TaskType string `json:"task_type"`
	Status   string `json:"status"`
	// Label is an agent's, and Name a flow's or a script's.
	Label string `json:"label,omitempty"`
	Name  string `json:"name,omitempty"`
	// Content is an agent's answer, and Result the output of a flow or a script.
	Content *string         `json:"content,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *agent.Failure  `json:"error,omitempty"`
	Paused  agent.Reason    `json:"paused,omitempty"`
	Why     string          `json:"why,omitempty"`
	// Path is the visit at which a flow failed or paused.
	Path     string            `json:"path,omitempty"`
	Question *journal.Question `json:"question,omitempty"`
	// Changed are the paths that the run has changed, from the repository's root.
	Changed []string `json:"changed,omitempty"`
	// Warnings are what even a task that completed did not do.
	Warnings   []string `json:"warnings,omitempty"`
	Logs       []string `json:"logs,omitempty"`
	Finished   []answer `json:"finished,omitempty"`
	SessionKey string   `json:"session_key,omitempty"`
	// Next tells the model how to go on.
	Next  string       `json:"next,omitempty"`
	Run   string       `json:"run,omitempty"`
	Usage *agent.Usage `json:"usage,omitempty"`
}

// end sets how the task ended from its error, which may be nil.
func (e *envelope) end(err error) {
	e.Status = failed
	if pause, ok := errors.AsType[*agent.Pause](err); ok {
		e.Status, e.Paused, e.Why = paused, pause.Reason, pause.Message
	} else if failure, ok := errors.AsType[*agent.Failure](err); ok {
		e.Error = failure
	} else if err != nil {
		e.Error = &agent.Failure{Kind: journal.Unavailable, Message: err.Error()}
	} else {
		e.Status = completed
	}
	if e.Paused == agent.Budget && !agent.OutOfRequests(e.Why) {
		e.Next = "Do not retry: only the user can raise a budget, with --max-tokens or --max-cost."
	}
}

// refuse answers for a task that did not start, and so cost nothing.
func (e *envelope) refuse(err error) (*sdk.CallToolResult, error) {
	message := err.Error()
	if found, ok := errors.AsType[launch.Faults](err); ok {
		message = strings.TrimSpace(styled.Join(render.Text(found)))
	} else if failure, ok := errors.AsType[*agent.Failure](err); ok {
		message = failure.Message
	}
	e.end(&agent.Failure{Kind: refused, Message: message})
	return e.answer()
}

// answer returns the envelope both as data and as text, since clients read one or the other.
func (e *envelope) answer() (*sdk.CallToolResult, error) {
	var text bytes.Buffer
	encoder := source.JSONEncoder(&text, "")
	if err := encoder.Encode(e); err != nil {
		return nil, err
	}
	data := bytes.TrimSpace(text.Bytes())
	return &sdk.CallToolResult{
		Content: []sdk.Content{&sdk.TextContent{Text: string(data)}}, StructuredContent: json.RawMessage(data),
		IsError: e.Status != completed && e.Question == nil,
	}, nil
}
