package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/launch"
)

// A question reaches the client's user in one of three ways. Before retryVersion
// of the protocol, the server asks while the run waits. From then on, the run
// pauses, and the client repeats its call with the answer. Otherwise, and when
// the user gives none, the caller gets the paused run.
const (
	retryVersion = "2026-07-28"
	// mostRounds keeps one call's questions under the 10 repeats at which clients give up.
	mostRounds = 8
	questionID = "question"
)

func showsForms(call *sdk.CallToolRequest) bool {
	can := call.ClientCapabilities()
	return can != nil && can.Elicitation != nil && (can.Elicitation.Form != nil || can.Elicitation.URL == nil)
}

func asksByRetry(call *sdk.CallToolRequest) bool {
	return showsForms(call) && call.ProtocolVersion() >= retryVersion
}

func personOf(call *sdk.CallToolRequest) runner.Person {
	if showsForms(call) && !asksByRetry(call) {
		return user{call.Session}
	}
	return launch.Pausing{}
}

// user is the [runner.Person] at a client that takes requests from its server.
type user struct{ session *sdk.ServerSession }

func (u user) Ask(ctx context.Context, ask runner.Ask) (any, error) {
	waiting := ctx
	if ask.Timeout > 0 {
		var cancel context.CancelFunc
		waiting, cancel = context.WithTimeout(ctx, ask.Timeout)
		defer cancel()
	}
	filled, err := u.session.Elicit(waiting, formOf(ask.Question))
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil && waiting.Err() != nil {
		return nil, &agent.Failure{Kind: agent.Timeout, Message: fmt.Sprintf("no answer within %s", ask.Timeout)}
	}
	if reply, ok := replyIn(filled, ask.Question); ok {
		return ask.Question.Output(reply)
	}
	return launch.Pausing{}.Ask(ctx, ask)
}

// pending is the state of a call that the client is to repeat. It gives no more power than resume_flow does.
type pending struct {
	Run   string `json:"run"`
	Path  string `json:"path"`
	Round int    `json:"round"`
}

func askByRetry(state pending, question *journal.Question) (*sdk.CallToolResult, error) {
	data, err := json.Marshal(state)
	return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{questionID: formOf(question)}, RequestState: string(data)}, err
}

// takeAnswer goes on with the run of a call that the client has repeated.
func (s *Server) takeAnswer(ctx context.Context, call *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	var state pending
	if json.Unmarshal([]byte(call.Params.RequestState), &state) != nil {
		return nil, errors.New("the request's state is not one that this server gave")
	}
	e := &envelope{TaskType: flowTask, Run: state.Run}
	p, dir, err := s.findRun(state.Run)
	if err != nil {
		return e.refuse(err)
	}
	past, err := launch.Read(dir)
	if err != nil {
		return e.refuse(err)
	}
	end := past.Result()
	e.Name = dir.Flow
	if end == nil || end.Question == nil || end.Path != state.Path {
		return e.refuse(fmt.Errorf("the run no longer waits at %s", state.Path))
	}
	filled, _ := call.Params.InputResponses[questionID].(*sdk.ElicitResult)
	if reply, ok := replyIn(filled, end.Question); ok {
		return s.resume(ctx, call, p, dir, &reply, state.Round)
	}
	e.endRun(dir, end)
	return e.answer()
}

// formOf returns the form that asks a question.
func formOf(q *journal.Question) *sdk.ElicitParams {
	var message []string
	for _, read := range q.Reads {
		message = append(message, read.Address+":\n"+read.Text)
	}
	message = append(message, q.Text)
	answer := map[string]any{"type": "string", "title": cmp.Or(q.Header, "Answer")}
	fields, required := map[string]any{"answer": answer}, []string{"answer"}
	switch q.Form {
	case journal.YesOrNo:
		// A box that is left as it was would be an answer that nobody gave.
		answer["enum"] = []string{"yes", "no"}
	case journal.Card:
		answer["enum"] = labelsOf(q)
		for _, option := range q.Options {
			if option.Description != "" {
				message = append(message, "- "+option.Label+": "+option.Description)
			}
		}
		if q.Custom {
			fields["other"], required = map[string]any{"type": "string", "title": "Or your own answer"}, []string{}
		}
	}
	schema := map[string]any{"type": "object", "properties": fields, "required": required}
	return &sdk.ElicitParams{Mode: "form", Message: strings.Join(message, "\n\n"), RequestedSchema: schema}
}

func labelsOf(q *journal.Question) (labels []string) {
	for _, option := range q.Options {
		labels = append(labels, option.Label)
	}
	return withOptional(labels, q.Enough)
}

// replyIn returns the reply in a form, which may be nil, and whether it has one that fits. To decline a card is to say its `enough`.
func replyIn(filled *sdk.ElicitResult, q *journal.Question) (reply string, ok bool) {
	switch {
	case filled == nil:
	case filled.Action == "decline":
		return q.Enough, q.Enough != ""
	case filled.Action == "accept":
		reply, ok = filled.Content["answer"].(string)
		if other, _ := filled.Content["other"].(string); strings.TrimSpace(other) != "" {
			reply, ok = other, true
		}
	}
	_, misfit := q.Output(reply)
	return reply, ok && misfit == nil
}
