package model_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/internal/provider"
	mt "github.com/combo-flows/combo/runner/model/modeltest"
)

func TestASteerIsReadBeforeTheTurnEnds(t *testing.T) {
	typed := &agent.Answer{Tool: "submit", Schema: []byte(`{"type":"object"}`), Accept: func(raw json.RawMessage) (any, error) {
		return string(raw), nil
	}}
	for name, test := range map[string]struct {
		answer *agent.Answer
		// The steer comes during the last of these replies.
		replies []mt.Reply
		roles   string
	}{
		"prose":    {nil, []mt.Reply{mt.Text("early")}, "user assistant user"},
		"a call":   {nil, []mt.Reply{mt.Call("read", `{}`)}, "user assistant tool user"},
		"a value":  {typed, []mt.Reply{mt.Call("submit", `{}`)}, "user assistant tool user"},
		"reminded": {typed, []mt.Reply{mt.Text("hm"), mt.Text("hm")}, "user assistant user assistant user"},
	} {
		for _, api := range []provider.API{provider.Completions, provider.Responses, provider.Messages} {
			t.Run(name+"/"+string(api), func(t *testing.T) {
				result, roles := steered(t, api, test.answer, test.replies)
				if got := fmt.Sprint(result.Text, result.Value); !strings.Contains(got, "turn left") || strings.Contains(got, "false") {
					t.Errorf("the answer is %q (%v)", got, result.Err)
				}
				if diff := cmp.Diff(test.roles, strings.Join(roles, " ")); diff != "" {
					t.Errorf("the transcript up to the steer:\n%s", diff)
				}
			})
		}
	}
}

// steered returns the result of a turn that is steered, and the roles of its messages up to the steer.
func steered(t *testing.T, api provider.API, answer *agent.Answer, replies []mt.Reply) (agent.Result, []string) {
	var pool *agent.Pool
	r := newRig(t, setup{api: api, model: `"maxTokens": 1000`}, func(request mt.Request) mt.Reply {
		if request.N == len(replies) {
			if err := pool.Steer("a#1", "turn left"); err != nil {
				t.Error(err)
			}
		}
		if request.N <= len(replies) {
			return replies[request.N-1]
		}
		if answer != nil {
			return mt.Call("submit", map[string]any{"heard": request.Prompt(), "tools": request.Offers("read")})
		}
		return mt.Text(request.Prompt())
	})
	pool = agent.NewPool(r.config)
	session, _ := pool.Open(t.Context(), agent.Spec{Name: "a#1", Agent: r.agent})
	defer session.Close()
	result := session.Ask(t.Context(), agent.Turn{Prompt: "Go.", Model: r.model, Answer: answer})

	var roles []string
	for _, entry := range r.transcripts.Entries("a#1") {
		if m := entry.Message; m != nil {
			roles = append(roles, string(m.Role))
			if m.Steer {
				break
			}
		}
	}
	return result, roles
}
