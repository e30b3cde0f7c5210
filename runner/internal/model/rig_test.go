package model_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/internal/model"
	"github.com/combo-flows/combo/runner/internal/provider"
	mt "github.com/combo-flows/combo/runner/model/modeltest"
)

const key = "sk-made-up-0123456789"

// rig is a pool over a server, with an agent that holds `read`, `write` and `ls`.
type rig struct {
	testing.TB
	*mt.Server
	driver      *model.Driver
	config      agent.Config
	agent       *catalog.Agent
	model       string
	transcripts agent.Memory
	checkpoint  agent.Checkpoint
	events      []agent.Event

	mu  sync.Mutex
	ran []string
	// tool is what a tool does. By default it prints its name and arguments.
	tool func(ctx context.Context, name, arguments string) (string, error)
}

// setup says what models.json holds. The provider is "lab", and the id "m", when they are empty.
type setup struct {
	api                 provider.API
	provider, id, model string
}

func newRig(t testing.TB, s setup, script mt.Script) *rig {
	server := mt.Serve(t, script)
	r := rigAt(t, s, server.URL)
	r.Server = server
	return r
}

func rigAt(t testing.TB, s setup, url string) *rig {
	if s.provider == "" {
		s.provider = "lab"
	}
	if s.id == "" {
		s.id = "m"
	}
	dir := t.TempDir()
	file := fmt.Sprintf(`{"providers": {%q: {"baseUrl": %q, "api": %q, "apiKey": "$LAB_KEY", "models": [{"id": %q, %s}]}}}`,
		s.provider, url, s.api, s.id, s.model)
	if err := os.WriteFile(filepath.Join(dir, "models.json"), []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	models, err := provider.Load(provider.Config{Dir: dir, Getenv: func(name string) string {
		return map[string]string{"LAB_KEY": key}[name]
	}})
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{
		TB: t, model: s.provider + "/" + s.id,
		agent: &catalog.Agent{Name: "a", Prompt: "You test.", Tools: []string{"read", "write", "ls"}},
	}
	r.tool = func(_ context.Context, name, arguments string) (string, error) { return name + " " + arguments, nil }
	r.driver = &model.Driver{Models: models, Tools: r.tools, Backoff: 50 * time.Microsecond}
	r.config = agent.Config{Drivers: map[string]agent.Driver{agent.Native: r.driver}, Transcripts: &r.transcripts, Secrets: models.Secrets()}
	return r
}

func (r *rig) tools(*agent.Work) (tools []agent.Tool) {
	for _, name := range []string{"read", "write", "ls", "bash"} {
		tools = append(tools, agent.Tool{
			Name: name, Description: "It does " + name, ReadOnly: name == "read" || name == "ls",
			Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}},"additionalProperties":false}`),
			Run: func(ctx context.Context, arguments json.RawMessage) (string, error) {
				r.mu.Lock()
				r.ran = append(r.ran, name+" "+string(arguments))
				r.mu.Unlock()
				return r.tool(ctx, name, string(arguments))
			},
		})
	}
	return tools
}

// ask runs the next turn of the conversation, in a new pool, as a new life would.
func (r *rig) ask(turn agent.Turn) agent.Result {
	r.config.Events = &agent.Events{}
	defer r.config.Events.Watch(func(e agent.Event) { r.events = append(r.events, e) })()
	session, err := agent.NewPool(r.config).Open(r.Context(), agent.Spec{Name: "a#1", Agent: r.agent, Checkpoint: r.checkpoint})
	if err != nil {
		r.Fatal(err)
	}
	defer session.Close()
	if turn.Model == "" {
		turn.Model = r.model
	}
	if turn.Prompt == "" {
		turn.Prompt = "Go."
	}
	result := session.Ask(r.Context(), turn)
	r.checkpoint = result.Checkpoint
	return result
}

// want runs a turn, whose text, value or error must hold want, after so many requests in all.
func (r *rig) want(turn agent.Turn, want string, requests int) agent.Result {
	r.Helper()
	result := r.ask(turn)
	got := fmt.Sprintf("text=%s value=%v", result.Text, result.Value)
	if result.Err != nil {
		got = result.Err.Error()
	}
	if !strings.Contains(got, want) {
		r.Fatalf("got %.500q, want %q", got, want)
	}
	if r.Server != nil && requests >= 0 && len(r.Requests()) != requests {
		r.Fatalf("%d requests, want %d", len(r.Requests()), requests)
	}
	return result
}

func (r *rig) last() mt.Request { return r.Requests()[len(r.Requests())-1] }

func (r *rig) count(kind agent.EventType) (n int) {
	for _, event := range r.events {
		if event.Type == kind {
			n++
		}
	}
	return n
}

// holds checks that text has each part, or lacks it when it starts with "!".
func (r *rig) holds(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if part, lacks := strings.CutPrefix(part, "!"); strings.Contains(text, part) == lacks {
			r.Errorf("present is %v for %s in %.1500s", lacks, part, text)
		}
	}
}

// typed is a turn whose answer is {n: a positive number}.
func typed() agent.Turn {
	return agent.Turn{Answer: &agent.Answer{
		Tool: "submit", Description: "Give the answer.",
		Schema: json.RawMessage(`{"type":"object","properties":{"n":{"type":"integer","enum":[1,2,3,4,5,6,7]}},` +
			`"required":["n"],"additionalProperties":false}`),
		Accept: func(arguments json.RawMessage) (any, error) {
			var answer struct{ N int }
			if json.Unmarshal(arguments, &answer) != nil || answer.N <= 0 {
				return nil, errors.New("n must be positive")
			}
			return answer.N, nil
		},
	}}
}

func inEachFormat(t *testing.T, test func(t *testing.T, s setup)) {
	for _, api := range []provider.API{provider.Completions, provider.Responses, provider.Messages} {
		t.Run(string(api), func(t *testing.T) {
			t.Parallel()
			test(t, setup{api: api})
		})
	}
}

// sse returns a raw Chat Completions reply. A line that starts with a quote is the inside of a delta.
func sse(lines ...string) mt.Reply {
	var body strings.Builder
	for _, line := range lines {
		if strings.HasPrefix(line, `"`) {
			line = `{"choices":[{"delta":{` + line + `}}]}`
		}
		body.WriteString("data: " + line + "\n\n")
	}
	return mt.Reply{Body: body.String()}
}

const stop = `{"choices":[{"delta":{},"finish_reason":"stop"}]}`
