package wire

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/internal/provider"
)

// canned answers every request with one body, and opens no socket.
type canned string

func (c canned) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(string(c)))}, nil
}

// events writes a stream. Each event is named for its type, as Messages wants.
func events(data ...string) string {
	var body strings.Builder
	for _, d := range data {
		var event struct{ Type string }
		_ = json.Unmarshal([]byte(d), &event)
		if event.Type != "" {
			body.WriteString("event: " + event.Type + "\n")
		}
		body.WriteString("data: " + d + "\n\n")
	}
	return body.String()
}

// Any body gives an error of ours, or a reply that can be stored and sent back.
func FuzzReply(f *testing.F) {
	f.Add(uint8(0), events(
		`{"choices":[{"delta":{"content":"a","reasoning_content":"b","reasoning_details":[{"type":"t","index":0,"text":"c"}]}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"x","function":{"name":"ls","arguments":"{"},"extra_content":{}}]}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"function":{"arguments":"}"}}]},"finish_reason":"stop"}]}`,
		`{"usage":{"prompt_tokens":3,"completion_tokens":1,"cost":0.5}}`, "[DONE]"))
	f.Add(uint8(0), `{"choices":[{"message":{"content":[{"text":"a"}]}}],"usage":{"prompt_tokens":1e308,"completion_tokens":1e308}}`)
	f.Add(uint8(0), ": hi\r\n\r\ndata: {\r\ndata: \"error\":{\"code\":429,\"message\":\"try again in 2s\"}}\r\n\r\n")
	f.Add(uint8(1), events(
		`{"type":"response.output_text.delta","delta":"a"}`,
		`{"type":"response.output_item.done","item":{"type":"message","content":[{"text":"a"}]}}`,
		`{"type":"response.output_item.done","item":{"type":"function_call","call_id":"x","name":"ls","arguments":"{}"}}`,
		`{"type":"response.completed","response":{"usage":{"input_tokens":3,"output_tokens":1}}}`))
	f.Add(uint8(2), events(
		`{"type":"message_start","message":{"usage":{"input_tokens":3}}}`,
		`{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":"a","signature":"s"}}`,
		`{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"x","name":"ls","input":{}}}`,
		`{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{}"}}`,
		`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":2}}`, `{"type":"message_stop"}`))

	network := httpClient().Transport
	f.Cleanup(func() { httpClient().Transport = network })
	f.Fuzz(func(t *testing.T, format uint8, body string) {
		httpClient().Transport = canned(body)
		api := []provider.API{provider.Completions, provider.Responses, provider.Messages}[format%3]
		client := NewClient(&provider.Model{
			Name: "lab/m", API: api, BaseURL: "http://127.0.0.1", Price: &provider.Price{Input: 9, Output: 9},
		}, time.Minute)
		request := Request{Messages: []agent.Message{{Role: agent.UserRole, Text: "Go."}}}
		reply, err := client.Send(t.Context(), request)
		if _, err := json.Marshal(reply.Message); err != nil {
			t.Fatalf("the reply cannot be stored: %v", err)
		}
		if err != nil {
			if !errors.As(err, new(*Error)) || len(reply.Calls) > 0 {
				t.Fatalf("%#v, with the calls %v", err, reply.Calls)
			}
			return
		}
		request.Messages = append(request.Messages, reply.Message)
		for _, call := range reply.Calls {
			request.Messages = append(request.Messages, call.Return("done", nil))
		}
		if _, err := client.Send(t.Context(), request); err != nil {
			t.Fatalf("the reply cannot be sent back: %v", err)
		}
	})
}
