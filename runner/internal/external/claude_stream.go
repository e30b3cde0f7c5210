package external

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/internal/wire"
)

// claudeEvent is a line of `--output-format stream-json`.
type claudeEvent struct {
	Type, Subtype string
	SessionID     string `json:"session_id"`
	// Error is the kind of trouble that an assistant's message, or a retry, stands for.
	Error   string
	Message claudeMessage
	// Event is one of the Messages API's own stream.
	Event struct {
		Type    string
		Message claudeMessage
		Usage   json.RawMessage
		Delta   struct {
			Text, Thinking string
			StopReason     string `json:"stop_reason"`
		}
	}

	Status  string
	Attempt int
	WaitMs  float64 `json:"retry_delay_ms"`

	Result     string
	StopReason string `json:"stop_reason"`
	Errors     []string
	IsError    bool            `json:"is_error"`
	HTTPStatus int             `json:"api_error_status"`
	Structured json.RawMessage `json:"structured_output"`
	// Usage leaves out the requests that Claude Code makes for itself, and Cost holds the forked session's too.
	Usage claudeUsage
	Cost  *agent.Figure `json:"total_cost_usd"`
	// Totals are all of this invocation's, by model. They are not documented, so a version may lack them.
	Totals map[string]struct {
		InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens int64
		CostUSD                                                                   agent.Figure
	} `json:"model_usage_since_last_result"`
}

type claudeMessage struct {
	Model   string
	Usage   claudeUsage
	Content []struct {
		Type, ID, Name, Text, Thinking string
		Input, Content                 json.RawMessage
		CallID                         string `json:"tool_use_id"`
		IsError                        bool   `json:"is_error"`
	}
}

type claudeUsage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
}

// claudeStream is the [reader] of Claude Code.
type claudeStream struct {
	*invocation
	// tools names the tool of each call that has not returned.
	tools map[string]string
	// reply is the one that is arriving, and text its prose so far.
	reply claudeMessage
	text  strings.Builder
	// cutText is the prose of the replies just before it, which the output limit cut and it continues.
	cutText string
	// trouble is the Error of the last assistant's message.
	trouble string
	// requests counts those that Claude Code has begun.
	requests int
}

func (s *claudeStream) poll() error { return nil }

func (s *claudeStream) close() error { return s.flush() }

func (s *claudeStream) line(text []byte) error {
	var e claudeEvent
	_ = json.Unmarshal(text, &e) // A field of another shape is left out, and a line that is no event has no type.
	switch e.Type {
	case "system":
		return s.notice(&e)
	case "stream_event":
		return s.streamed(&e)
	case "assistant":
		s.trouble = e.Error
		if e.Error == "" {
			s.assistant(e.Message)
		}
	case "user":
		s.results(e.Message)
	case "result":
		s.end = s.ending(&e)
		s.replied = s.replied || !e.IsError // A blank reply comes with no assistant's message.
		return s.settle(&e)
	}
	return nil
}

func (s *claudeStream) notice(e *claudeEvent) error {
	switch {
	case e.Subtype == "init":
		s.sessionID = e.SessionID
	case e.Subtype == "api_retry":
		s.Emit(agent.Event{Type: agent.RequestRetried, Attempt: e.Attempt, WaitMs: e.WaitMs, Text: s.cli.title + ": " + e.Error})
	case e.Subtype == "compact_boundary":
		s.Emit(agent.Event{Type: agent.Compacted, Text: s.cli.title + " replaced its conversation by a summary"})
	case e.Status == "requesting":
		s.requests++
		// The first was admitted before Claude Code started.
		if s.requests > 1 {
			return s.Admit()
		}
	}
	return nil
}

func (s *claudeStream) streamed(e *claudeEvent) error {
	event, delta := &e.Event, &e.Event.Delta
	switch {
	case event.Type == "message_start":
		err := s.flush()
		s.reply = event.Message
		s.text.Reset()
		return err
	case event.Type == "message_delta":
		_ = json.Unmarshal(event.Usage, &s.reply.Usage) // It repeats only the counts that have changed.
		switch delta.StopReason {
		case "tool_use":
			s.cutText = ""
		case "max_tokens":
			s.cutText += s.text.String()
		}
	case event.Type == "message_stop":
		return s.flush()
	case delta.Text != "":
		s.text.WriteString(delta.Text)
		s.Emit(agent.Event{Type: agent.TextDelta, Text: delta.Text})
	case delta.Thinking != "":
		s.Emit(agent.Event{Type: agent.ThinkingDelta, Text: delta.Thinking})
	}
	return nil
}

// flush spends what the last reply has reported, whether or not it was whole.
func (s *claudeStream) flush() error {
	reply := s.reply
	s.reply = claudeMessage{}
	return s.meter.request(reply.Model, tokens(reply.Usage))
}

func (s *claudeStream) assistant(message claudeMessage) {
	said := agent.Message{Model: s.Agent.Backend + "/" + message.Model}
	for _, block := range message.Content {
		said.Text += block.Text
		said.Thinking += block.Thinking
		if block.Type == "tool_use" {
			s.tools[block.ID] = block.Name
			said.Calls = append(said.Calls, agent.Call{ID: block.ID, Tool: block.Name, Arguments: string(block.Input)})
		}
	}
	s.say(said)
}

func (s *claudeStream) results(message claudeMessage) {
	for _, block := range message.Content {
		if block.Type != "tool_result" {
			continue
		}
		var output string
		var parts []struct{ Text string }
		if json.Unmarshal(block.Content, &output) != nil && json.Unmarshal(block.Content, &parts) == nil {
			for _, part := range parts {
				output += part.Text
			}
		}
		s.returned(agent.Call{ID: block.CallID, Tool: s.tools[block.CallID]}, output, block.IsError)
		delete(s.tools, block.CallID)
	}
}

func (s *claudeStream) ending(e *claudeEvent) *ending {
	message := cmp.Or(strings.Join(e.Errors, "; "), e.Result, e.Subtype)
	switch {
	case e.Subtype == "error_max_turns":
		return &ending{err: s.RequestsSpent()}
	case !e.IsError:
		return s.answer(e)
	case e.Subtype == "error_max_structured_output_retries" && s.Answer != nil:
		return &ending{err: s.noAnswer(message)}
	case s.trouble == "billing_error" || s.trouble == "rate_limit":
		return &ending{err: s.pause(agent.Quota, message)}
	case s.trouble == "server_error" && e.HTTPStatus != http.StatusInternalServerError:
		return &ending{err: s.pause(agent.Unreachable, message)}
	case s.trouble == "authentication_failed":
		return &ending{err: s.failure("%s. Run `claude auth login`, or set ANTHROPIC_API_KEY", message)}
	}
	return &ending{err: s.failure("%s", message)}
}

// answer judges a result that Claude Code calls a success. Older versions give it no stop reason.
func (s *claudeStream) answer(e *claudeEvent) *ending {
	stop := wire.StopOf(cmp.Or(e.StopReason, "end_turn"))
	structured := s.Answer != nil && e.Structured != nil
	switch {
	case structured && (stop == wire.StopFinished || stop == wire.StopCalls):
		return &ending{answer: string(e.Structured)}
	case stop == wire.StopCalls && !s.askedAgain:
		return &ending{} // The call was lost, so the prose before it is no answer.
	case stop != wire.StopFinished:
		return &ending{err: s.failure("the reply is not known to have finished (stop reason %.100q)", e.StopReason)}
	case s.Answer != nil && agent.Prose(e.Result) != "":
		return &ending{err: s.noAnswer("it was asked again, and gave none")}
	case s.Answer != nil:
		return &ending{}
	}
	return &ending{answer: s.cutText + e.Result}
}

func (s *claudeStream) settle(e *claudeEvent) error {
	err := s.flush()
	switch {
	case err != nil:
		return err
	case e.Totals == nil && e.Cost != nil && s.from.ID == "":
		return s.meter.settle(tokens(e.Usage), *e.Cost)
	case e.Totals == nil:
		return s.meter.settle(tokens(e.Usage), agent.Unknown())
	}
	var total tokens
	var cost agent.Figure
	for _, used := range e.Totals {
		total = total.plus(tokens{used.InputTokens, used.OutputTokens, used.CacheReadInputTokens, used.CacheCreationInputTokens})
		cost += used.CostUSD
	}
	return s.meter.settle(total, cost)
}
