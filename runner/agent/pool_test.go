package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/runner/agent"
)

// driver runs a turn with a function. Time in these tests is synctest's, so nothing really waits.
type driver func(context.Context, *agent.Work) (string, error)

func (driver) Model(*catalog.Agent, agent.Turn) string { return "p/m" }

func (d driver) Run(ctx context.Context, w *agent.Work) (agent.Reply, error) {
	text, err := d(ctx, w)
	return agent.Reply{Text: text}, err
}

func pool(config agent.Config, run driver) *agent.Pool {
	config.Drivers = map[string]agent.Driver{agent.Native: run}
	return agent.NewPool(config)
}

// ask runs one turn of a subagent of the agent "a".
func ask(t testing.TB, p *agent.Pool, name string, from agent.Checkpoint, turn agent.Turn) agent.Result {
	session, err := p.Open(t.Context(), agent.Spec{Name: name, Agent: &catalog.Agent{Name: "a"}, Checkpoint: from})
	if err != nil {
		return agent.Result{Err: err}
	}
	defer session.Close()
	return session.Ask(t.Context(), turn)
}

// request stands for one request that takes a minute and 100 tokens.
func request(ctx context.Context, w *agent.Work) (string, error) {
	if err := w.Admit(); err != nil {
		return "", err
	}
	select {
	case <-time.After(time.Minute):
		return "did " + strings.Fields(w.Prompt + " it")[0], w.Spend(agent.Usage{Input: 90, Output: 10, Cost: 0.25})
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func history(_ context.Context, w *agent.Work) (string, error) {
	var texts []string
	for _, m := range w.Messages() {
		texts = append(texts, m.Text)
	}
	return strings.Join(texts, ","), nil
}

func wantErr(t *testing.T, result agent.Result, text string) {
	t.Helper()
	if result.Err == nil || !strings.Contains(result.Err.Error(), text) {
		t.Fatalf("got %q and the error %v, want one with %q", result.Text, result.Err, text)
	}
}

func TestQueueingCountsAgainstNoTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, start := pool(agent.Config{}, request), time.Now()
		var turns sync.WaitGroup
		for i := range 3 * agent.DefaultConcurrency {
			turns.Go(func() {
				result := ask(t, p, fmt.Sprint(i), "", agent.Turn{Timeout: 61 * time.Second})
				want := (agent.Usage{WallMs: 60000, BusyMs: 60000, Turns: 1, Input: 90, Output: 10, Cost: 0.25})
				if result.Err != nil || result.Usage != want {
					t.Errorf("got %+v", result)
				}
			})
		}
		turns.Wait()
		if time.Since(start) != 3*time.Minute {
			t.Errorf("three waves took %s", time.Since(start))
		}
		wantErr(t, ask(t, p, "late", "", agent.Turn{Timeout: 59 * time.Second}), "timeout: no answer within 59s")
	})
}

func TestStopEndsOneSubagent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := pool(agent.Config{Limit: agent.NewLimit(1)}, request)
		results := make([]agent.Result, 3)
		var turns sync.WaitGroup
		for i, name := range []string{"running", "queued", "spared"} {
			turns.Go(func() { results[i] = ask(t, p, name, "", agent.Turn{}) })
			synctest.Wait()
		}
		if len(p.Live()) != 3 || !p.Stop("queued") || !p.Stop("running") || p.Stop("nobody") {
			t.Fatalf("live: %v", p.Live())
		}
		turns.Wait()
		wantErr(t, results[0], "stopped")
		wantErr(t, results[1], "stopped")
		if results[2].Err != nil || len(p.Live()) != 0 {
			t.Errorf("the third gave %v, and %v are open", results[2].Err, p.Live())
		}
	})
}

func TestBudgets(t *testing.T) {
	spent := agent.Usage{Input: 90, Output: 10, Cost: 0.25}
	unpriced := agent.Usage{Input: 1, Cost: agent.Unknown()}
	for _, c := range []struct {
		cap      *agent.Cap
		each     agent.Usage
		requests int
		why      string
	}{
		{agent.NewCap(250, 0), spent, 3, "300 tokens are spent, of a budget of 250"},
		{agent.NewCap(300, 0, spent, agent.Unreported()), spent, 2, "300 tokens"},
		{agent.NewCap(100, 0, spent), spent, 0, "100 tokens"},
		{agent.NewCap(0, 0.5), spent, 2, "$0.5000 is spent"},
		{agent.NewCap(1000, 0), agent.Unreported(), 1, "p/m did not report"},
		{agent.NewCap(0, 1), unpriced, 1, "p/m did not report"},
		{agent.NewCap(5, 0), unpriced, 5, "5 tokens"},
	} {
		recorded := 0
		p := pool(agent.Config{Cap: c.cap, Record: func(agent.Request) error { recorded++; return nil }},
			func(_ context.Context, w *agent.Work) (string, error) {
				for {
					if err := w.Admit(); err != nil {
						return "", err
					}
					_ = w.Spend(c.each)
				}
			})
		wantErr(t, ask(t, p, "a", "", agent.Turn{}), "paused (budget): "+c.why)
		if recorded != c.requests {
			t.Errorf("%s: %d requests, want %d", c.why, recorded, c.requests)
		}
	}
}

type fullDisk struct {
	agent.Memory
	agent.Transcript
}

func (d *fullDisk) Open(name string) (_ agent.Transcript, entries []agent.Entry, err error) {
	d.Transcript, entries, err = d.Memory.Open(name)
	return d, entries, err
}
func (*fullDisk) Sync() error { return errors.New("no space") }

func TestAFailedWriteStopsTheRun(t *testing.T) {
	for _, config := range []agent.Config{{Record: func(agent.Request) error { return errors.New("no space") }}, {Transcripts: &fullDisk{}}} {
		synctest.Test(t, func(t *testing.T) {
			p := pool(config, request)
			first, second := ask(t, p, "a", "", agent.Turn{}), ask(t, p, "b", "", agent.Turn{})
			wantErr(t, first, "no space")
			wantErr(t, second, "no space")
			if _, failure := errors.AsType[*agent.Failure](first.Err); failure || second.Usage.Turns != 0 {
				t.Errorf("got %+v, then %+v", first, second)
			}
		})
	}
}

func TestReopeningForgetsWhatCameAfterACheckpoint(t *testing.T) {
	transcripts := &agent.Memory{}
	p := pool(agent.Config{Transcripts: transcripts}, history)
	say := func(from agent.Checkpoint, prompt, want string) agent.Checkpoint {
		t.Helper()
		result := ask(t, p, "a#1", from, agent.Turn{Prompt: prompt})
		if result.Text != want {
			t.Fatalf("got %q, %v; want %q", result.Text, result.Err, want)
		}
		return result.Checkpoint
	}
	one := say("", "1", "1")
	two := say(one, "2", "1,2")
	three := say(one, "3", "1,3")
	say("", "4", "4")
	say(three, "5", "1,3,5")
	say(two, "6", "1,2,6")
	if n := len(transcripts.Entries("a#1")); n != 6*4 {
		t.Errorf("the transcript has %d entries", n)
	}
	wantErr(t, ask(t, p, "a#1", "999", agent.Turn{}), "lacks entry 999")
}

// A transcript of format 1 must open for ever, with what later writers add to it.
func TestTranscriptFormat(t *testing.T) {
	transcripts := &agent.Memory{}
	transcript, _, _ := transcripts.Open("a#1")
	for line := range strings.Lines(`{"n":1,"type":"open","at":"2027-01-02T07:15:15Z","format":1,"subagent":"a#1","agent":"a"}
{"n":2,"type":"turn","visit":"v","model":"p/m"}
{"n":3,"type":"message","message":{"role":"user","text":"forgotten"}}
{"n":4,"type":"compaction","text":"summary"}
{"n":5,"type":"later","more":[1]}
{"n":6,"type":"message","message":{"role":"assistant","text":"looking",` +
		`"calls":[{"id":"c","tool":"read","arguments":"{}"}],"usage":{"input":3}}}
{"n":7,"type":"turn_end","visit":"v","paused":"budget"}`) {
		var entry agent.Entry
		if err := errors.Join(json.Unmarshal([]byte(line), &entry), transcript.Append(entry)); err != nil {
			t.Fatal(err)
		}
	}
	p := pool(agent.Config{Transcripts: transcripts}, history)
	for visit, want := range map[string]string{
		"v": "summary,looking", "other": "summary,looking,the turn ended before this call returned,go",
	} {
		if got := ask(t, p, "a#1", "7", agent.Turn{Visit: visit, Prompt: "go", CarryOn: true}); got.Text != want {
			t.Errorf("%s: got %+v", visit, got)
		}
	}
}

func TestASlowWatcherLosesOnlyDeltas(t *testing.T) {
	var events agent.Events
	var seen []agent.EventType
	release := make(chan struct{})
	stop := events.Watch(func(e agent.Event) {
		<-release
		seen = append(seen, e.Type)
	})
	p := pool(agent.Config{Events: &events}, func(_ context.Context, w *agent.Work) (string, error) {
		for range 50_000 {
			w.Emit(agent.Event{Type: agent.TextDelta, Text: "x"})
		}
		return "", w.Spend(agent.Unreported())
	})
	ask(t, p, "a", "", agent.Turn{})
	close(release)
	stop()
	if len(seen) > 10_000 {
		t.Errorf("%d events were held", len(seen))
	}
	want := []agent.EventType{
		agent.SubagentOpened, agent.TurnStarted, agent.TextDelta, agent.RequestEnded, agent.TurnEnded, agent.SubagentClosed,
	}
	if diff := cmp.Diff(want, slices.Compact(seen)); diff != "" {
		t.Error(diff)
	}
}

func delegate(ctx context.Context, w *agent.Work, to string, tasks ...string) (string, error) {
	var list []map[string]string
	for _, task := range tasks {
		list = append(list, map[string]string{"agent": to, "task": task})
	}
	arguments, _ := json.Marshal(map[string]any{"tasks": list})
	return w.SubagentTool().Run(ctx, arguments)
}

func roster() []*catalog.Agent {
	return []*catalog.Agent{{Name: "scout"}, {Name: "coder", Tools: []string{"write"}}, {Name: "boss", Tools: []string{"subagent"}}}
}

func TestDelegation(t *testing.T) {
	for _, c := range []struct {
		name, to string
		limit    int
		timeout  time.Duration
		want     string
		took     time.Duration
	}{
		{"readers run together", "scout", 12, 0, "## Task 1 (scout)\n\ndid x\n\n## Task 2 (scout)\n\ndid y", time.Minute},
		{"a parent gives up its place", "scout", 1, 0, "did y", 2 * time.Minute},
		{"writers take turns", "coder", 12, 0, "did y", 2 * time.Minute},
		{"delegates spend the parent's time", "coder", 12, 90 * time.Second, "timeout", 90 * time.Second},
		{"the deepest is refused", "boss", 1, 0, "failed: provider: you are 2 levels of delegation deep", 0},
		{"only the roster", "stranger", 1, 0, `"stranger" is not one of the agents`, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			p := pool(agent.Config{Limit: agent.NewLimit(c.limit), Roster: roster()}, func(ctx context.Context, w *agent.Work) (string, error) {
				if w.Agent.Name == "scout" || w.Agent.Name == "coder" {
					return request(ctx, w)
				}
				text, err := delegate(ctx, w, c.to, "x", "y")
				if err != nil {
					return "", &agent.Failure{Kind: agent.Provider, Message: err.Error()}
				}
				return text, nil
			})
			start := time.Now()
			result := ask(t, p, "a#1", "", agent.Turn{Timeout: c.timeout})
			if got := fmt.Sprint(result.Text, result.Err); !strings.Contains(got, c.want) || time.Since(start) != c.took || len(p.Live()) > 0 {
				t.Errorf("%s: got %q after %s", c.name, got, time.Since(start))
			}
			if c.want == "did y" && (result.Usage.Tokens() != 200 || result.Usage.Turns != 3 || result.Usage.BusyMs != 120_000) {
				t.Errorf("%s: usage %+v", c.name, result.Usage)
			}
		})
	}
}

func TestADelegateThatWritesHasTheTreeToItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := pool(agent.Config{Roster: roster()}, func(ctx context.Context, w *agent.Work) (string, error) {
			if w.Agent.Name != "a" {
				return request(ctx, w)
			}
			return w.SubagentTool().Run(ctx, []byte(`{"tasks": [{"agent": "coder", "task": "x"}, {"agent": "scout", "task": "y"}]}`))
		})
		start := time.Now()
		result := ask(t, p, "a#1", "", agent.Turn{})
		if result.Err != nil || time.Since(start) != 2*time.Minute {
			t.Errorf("got %+v after %s", result, time.Since(start))
		}
	})
}

func TestAPausedDelegationPaysOnlyForWhatIsLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var requests atomic.Int32
		run := func(ctx context.Context, w *agent.Work) (string, error) {
			if w.Agent.Name == "a" {
				return delegate(ctx, w, "scout", "x", "y", "z")
			}
			return request(ctx, w)
		}
		transcripts := &agent.Memory{}
		config := agent.Config{Transcripts: transcripts, Limit: agent.NewLimit(1), Roster: roster(), Cap: agent.NewCap(100, 0)}
		config.Record = func(r agent.Request) error {
			if r.Parent == "a#1" && r.Visit == "v" {
				requests.Add(1)
			}
			return nil
		}
		paused := ask(t, pool(config, run), "a#1", "", agent.Turn{Visit: "v"})
		wantErr(t, paused, "paused (budget)")
		config.Cap = nil
		result := ask(t, pool(config, run), "a#1", paused.Checkpoint, agent.Turn{Visit: "v", CarryOn: true})
		if strings.Count(result.Text, "did ") != 3 || requests.Load() != 3 {
			t.Errorf("got %+v after %d requests", result, requests.Load())
		}
		ask(t, pool(config, run), "a#1", result.Checkpoint, agent.Turn{})
		if !transcripts.Has("a#1/scout#6") {
			t.Error("a later life took the names of an earlier one's delegates")
		}
	})
}

func BenchmarkInstantTurn(b *testing.B) {
	var events agent.Events
	defer events.Watch(func(agent.Event) {})()
	p := pool(agent.Config{Events: &events}, func(_ context.Context, w *agent.Work) (string, error) { return "", w.Spend(agent.Usage{}) })
	for i := 0; b.Loop(); i++ {
		ask(b, p, fmt.Sprint(i), "", agent.Turn{Prompt: "go", Timeout: time.Hour})
	}
}
