package wire

import (
	"fmt"
	"strings"

	"github.com/combo-flows/combo/runner/agent"
)

// Stop is what a provider's reason for ending a reply means.
type Stop int

// The meanings.
const (
	// StopUnknown is any reason that is not known to mean one of the others.
	StopUnknown Stop = iota
	// StopFinished is a model that has said all that it meant to.
	StopFinished
	// StopCalls is a model that waits for the results of its calls, or tried to make one.
	StopCalls
	stopLength
	stopWithheld
	stopBroken
)

// StopOf reads a stop reason of any wire format. Gateways pass on those of the
// servers behind them, in either case, and Google adds a detail after a colon.
func StopOf(reason string) Stop {
	word, _, _ := strings.Cut(strings.ToLower(reason), ":")
	switch word {
	// "eos" is Together's, "eos_token" is Text Generation Inference's, and "complete" is Cohere's.
	case "stop", "end_turn", "stop_sequence", "completed", "eos", "eos_token", "complete", "end":
		return StopFinished
	case "tool_calls", "tool_call", "tool_use", "function_call", "function_call_filter", "malformed_function_call":
		return StopCalls
	case "length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded":
		return stopLength
	case "content_filter", "content_filtered", "refusal", "guardrail_intervened", "safety", "recitation", "prohibited_content":
		return stopWithheld
	case "error", "failed", "incomplete", "abort", "cancelled", "network_error", "insufficient_system_resource", "pause_turn":
		return stopBroken
	}
	return StopUnknown
}

// noteStop keeps the first reason of a stream, unless a later one is worse news.
func (r *reply) noteStop(reason string) {
	// Some servers write JSON's null as a string.
	if reason == "" || reason == "null" {
		return
	}
	if r.stop == "" || StopOf(r.stop) == StopFinished {
		r.stop = reason
	}
}

// ending judges why the stream ended. The reply's calls must be complete by then.
func (x *exchange) ending() error {
	r := &x.reply
	if r.stop == "" {
		return &Error{Kind: Broken, Message: "the reply was cut off before its end"}
	}
	trouble := func(kind Kind, what string) error {
		return &Error{Kind: kind, Message: fmt.Sprintf("%s (stop reason %.100q)", what, r.stop)}
	}
	stop := StopOf(r.stop)
	switch {
	case stop == StopFinished, stop == StopCalls && len(r.calls) > 0:
		return nil
	case stop == StopCalls:
		return trouble(Void, "the reply ended for a tool call, and held none")
	case stop == stopLength:
		return trouble(Cut, "the reply was cut off by the limit on its length")
	case stop == stopWithheld:
		return trouble(Cut, "the reply was withheld")
	case stop == stopBroken:
		return trouble(Broken, "the reply ended early")
	case x.onlyGoesOn():
		return nil
	case agent.Prose(r.text.String()) == "":
		return trouble(Void, "the reply held no answer, and is not known to have finished")
	}
	return trouble(Cut, "the reply is not known to have finished")
}

// onlyGoesOn reports whether the reply has calls, each of which is whole and leads to another request.
// Whatever its stop reason, such a reply cannot pass a cut answer for a good one.
func (x *exchange) onlyGoesOn() bool {
	for _, c := range x.reply.calls {
		if c.tool == x.AnswerTool || !isWhole(c.arguments.String()) {
			return false
		}
	}
	return len(x.reply.calls) > 0
}
