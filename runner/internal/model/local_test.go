package model_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/internal/provider"
	mt "github.com/combo-flows/combo/runner/model/modeltest"
)

// The model's answers are poor. What counts is that real servers take our requests, and that we read their replies.
func TestRealServers(t *testing.T) {
	for name, start := range map[string]func(testing.TB) string{
		provider.LlamaCPP: func(t testing.TB) string { return mt.Local(t, "--ctx-size", "2048") },
		provider.Ollama:   mt.LocalOllama,
	} {
		t.Run(name, func(t *testing.T) {
			url := start(t)
			for _, api := range []provider.API{provider.Completions, provider.Responses, provider.Messages} {
				t.Run(string(api), func(t *testing.T) {
					tryRealServer(t, func() *rig {
						r := rigAt(t, setup{api: api, provider: name, id: mt.LocalModel, model: `"maxTokens": 60`}, url)
						r.agent.Prompt = "You are brief."
						r.agent.Tools = nil
						r.driver.Backoff = time.Millisecond
						return r
					})
				})
			}
		})
	}
}

func tryRealServer(t *testing.T, fresh func() *rig) {
	t.Run("text", func(t *testing.T) {
		r := fresh()
		r.TB = t
		result := r.want(agent.Turn{Prompt: "What is the capital of France?"}, "Paris", -1)
		if u := result.Usage; !(u.Input+u.CacheRead > 20 && u.Output > 0 && u.Cost == 0) || r.count(agent.TextDelta) < 2 {
			t.Errorf("got %+v", result)
		}
		r.want(agent.Turn{Prompt: "What is the capital of Italy?", Thinking: "off"}, "Rome", -1)
	})
	t.Run("tool", func(t *testing.T) {
		r := fresh()
		r.TB = t
		r.agent.Tools = []string{"ls"}
		r.tool = func(context.Context, string, string) (string, error) { return "hello.txt", nil }
		// This ends the turn after the request that carries the result, whatever the model goes on to do.
		r.config.Record = func(agent.Request) error {
			if len(r.ran) > 0 {
				return &agent.Pause{Reason: agent.Budget, Message: "the result was taken"}
			}
			return nil
		}
		r.want(agent.Turn{Prompt: "Call ls."}, "the result was taken", -1)
	})
	t.Run("typed", func(t *testing.T) {
		r := fresh()
		r.TB = t
		turn := typed()
		turn.Prompt = "Call submit."
		if strings.HasPrefix(r.model, provider.Ollama) { // It holds no call to its schema, and this model can't.
			turn.Answer.Accept = func(json.RawMessage) (any, error) { return 1, nil }
		}
		if result := r.ask(turn); result.Value == nil {
			t.Errorf("got %+v", result)
		}
	})
	t.Run("cut", func(t *testing.T) {
		r := fresh()
		r.TB = t
		r.want(agent.Turn{Prompt: "Write a long story about a fox."}, "cut off by the limit on its length", -1)
	})
	t.Run("too long", func(t *testing.T) {
		for _, text := range []string{"word ", "7 "} { // The second has far more tokens than its length suggests.
			r := fresh()
			r.TB = t
			r.want(agent.Turn{Prompt: strings.Repeat(text, 2200)}, "provider: the prompt is too long", -1)
		}
	})
}
