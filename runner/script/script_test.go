package script_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/compose"
	"github.com/combo-flows/combo/runner/internal/engine"
	"github.com/combo-flows/combo/runner/script"
)

const meta = `export const meta = { name: "t", description: "A test" }` + "\n"

var update = flag.Bool("update", false, "rewrite the expected results in testdata")

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "engine" {
		panic(engine.Serve(os.Stdin, os.Stdout))
	}
	os.Exit(m.Run())
}

// obedient does what the first line of its prompt says, and else repeats it.
type obedient struct {
	// gates are opened by "open NAME", for "await NAME".
	gates sync.Map
}

func (*obedient) Model(*catalog.Agent, agent.Turn) string { return "lab/m" }

func (o *obedient) gate(name string) chan struct{} {
	gate, _ := o.gates.LoadOrStore(name, make(chan struct{}))
	return gate.(chan struct{})
}

func (o *obedient) Run(ctx context.Context, work *agent.Work) (agent.Reply, error) {
	line, _, _ := strings.Cut(work.Prompt, "\n")
	switch verb, rest, _ := strings.Cut(line, " "); verb {
	case "fail":
		return agent.Reply{}, &agent.Failure{Kind: agent.Provider, Message: rest}
	case "pause":
		<-o.gate(rest)
		return agent.Reply{}, &agent.Pause{Reason: agent.Budget, Message: "spent"}
	case "open":
		close(o.gate(rest))
	case "await":
		select {
		case <-o.gate(rest):
		case <-ctx.Done():
			return agent.Reply{}, ctx.Err()
		}
	case "count":
		line = fmt.Sprint(work.Agent.Name, " ", len(work.Messages()))
	case "submit":
		value, err := work.Answer.Accept(json.RawMessage(rest))
		return agent.Reply{Value: value}, err
	}
	return agent.Reply{Text: line}, nil
}

func options(driver agent.Driver) script.Options {
	pool := agent.NewPool(agent.Config{Drivers: map[string]agent.Driver{agent.Native: driver}})
	var whole *compose.Scope
	compose.NewTeam(pool, compose.Options{}).
		Run(context.Background(), compose.Func(func(_ context.Context, scope *compose.Scope, _ string) compose.Result {
			whole = scope
			return compose.Result{}
		}), "")
	return script.Options{
		Engine: []string{os.Args[0], "engine"}, Scope: whole, Args: []byte(`{"files": ["a", "b"]}`), Cwd: "/project",
		Profile: func(_ context.Context, name string) (compose.Agent, error) {
			if name == "nobody" {
				return compose.Agent{}, errors.New("there is no such agent")
			}
			return compose.Agent{Definition: &catalog.Agent{Name: name}}, nil
		},
	}
}

func run(ctx context.Context, text string, options script.Options) script.Result {
	s, err := script.Parse(source.Decode("t.js", []byte(text)))
	if err != nil {
		return script.Result{Result: compose.Result{Err: err}}
	}
	return s.Run(ctx, options)
}

func describe(result script.Result) string {
	var text strings.Builder
	for _, call := range result.Calls {
		fmt.Fprintf(&text, "call %s: %s\n", call.Label, map[bool]string{true: call.Text, false: string(call.Kind())}[call.Err == nil])
	}
	for _, line := range result.Logs {
		fmt.Fprintf(&text, "log %s\n", line)
	}
	if result.Err != nil {
		return text.String() + result.Err.Error() + "\n"
	}
	return text.String() + strings.TrimSpace("returns "+string(result.Output)) + "\n"
}

// TestCases runs each NAME.js of the archive, after a line of meta unless it has its own, and expects the file after it.
func TestCases(t *testing.T) {
	const path = "testdata/cases.txtar"
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if *update {
			_ = os.WriteFile(path, txtar.Format(archive), 0o644)
		}
	})
	for i := 0; i < len(archive.Files); i += 2 {
		file, want := archive.Files[i], &archive.Files[i+1]
		t.Run(file.Name, func(t *testing.T) {
			t.Parallel()
			text := string(file.Data)
			if !strings.HasPrefix(file.Name, "meta") {
				text = meta + text
			}
			got := describe(run(t.Context(), text, options(&obedient{})))
			if diff := cmp.Diff(string(want.Data), got); diff != "" && !*update {
				t.Errorf("(-want +got):\n%s", diff)
			}
			want.Data = []byte(got)
		})
	}
}

func TestLimits(t *testing.T) {
	brief, small := script.Limits{Busy: 300 * time.Millisecond}, script.Limits{Memory: 32 << 20, Busy: time.Minute}
	for name, c := range map[string]struct {
		body, says string
		limits     script.Limits
		calls      int
	}{
		"loop":             {`for (;;) {}`, "endless loop", brief, 0},
		"loop of promises": {`for (;;) await null`, "endless loop", brief, 0},
		"loop of logs":     {`for (;;) log("again")`, "endless loop", brief, 0},
		"loop in a regexp": {`return /^(?=a)(a+)+$/.test("a".repeat(60) + "b")`, "endless loop", brief, 0},
		"growing list":     {`const all = []; for (;;) all.push("x".repeat(1e5) + all.length)`, "its 32 MiB", small, 0},
		"doubling string":  {`await run_agent("paid"); let s = "x"; for (;;) s = [s, s].join("")`, "its 32 MiB", small, 1},
		"one huge buffer":  {`return new Uint8Array(2 ** 33).length`, "its 32 MiB", small, 0},
		"long result":      {`return "x".repeat(9e6)`, "longer than 8 MiB", script.Limits{Busy: time.Minute}, 0},
		"calls in a row": {`for (;;) try { await run_agent("a") } catch {}`,
			"t.js:2:31: the script was ended: it may call run_agent at most 1000 times", script.Limits{}, 1000},
		"calls all at once": {`await pipeline([...Array(1001)], () => run_agent("a"))`, "at most 1000 times", script.Limits{}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := options(&obedient{})
			o.Limits = c.limits
			result := run(t.Context(), meta+c.body, o)
			if failure, ok := errors.AsType[*agent.Failure](
				result.Err,
			); !ok || failure.Kind != script.Limit ||
				!strings.Contains(failure.Message, c.says) {
				t.Errorf("it ended with %v, want a limit that says %q", result.Err, c.says)
			}
			if len(result.Calls) != c.calls || len(result.Logs) > 1001 {
				t.Errorf("%d calls started, want %d; %d lines were logged", len(result.Calls), c.calls, len(result.Logs))
			}
		})
	}
}

func TestCancelStopsTheAgentsAndKeepsWhatEnded(t *testing.T) {
	for _, then := range []string{`await run_agent("await never").catch(() => {})`, `log("x".repeat(9000)); for (;;) log("x".repeat(9000))`} {
		ctx, cancel := context.WithCancelCause(t.Context())
		o := options(&obedient{})
		o.Note = func(_, _ string) { cancel(io.EOF) }
		result := run(ctx, meta+`run_agent("await never"); await run_agent("paid"); phase("next");`+then, o)
		if got := describe(
			result,
		); !strings.HasPrefix(got, "call general-purpose: stopped\ncall general-purpose: paid\n") ||
			!strings.HasSuffix(got, "stopped: t.js: the script was stopped\n") {
			t.Errorf("after %s:\n%.300s", then, got)
		}
	}
}

func TestSavedFormsOfAFileRunAlike(t *testing.T) {
	text := "// é\n" + meta + "log(`a\nb`)\n\nnull.x // the end"
	var utf16 []byte
	for _, r := range "\ufeff" + text {
		utf16 = append(utf16, byte(r), byte(r>>8))
	}
	want := describe(run(t.Context(), text, options(&obedient{})))
	for _, form := range []string{"\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"),
		string(utf16), strings.Replace(text, "export ", "export\u00a0", 1)} {
		if got := describe(run(t.Context(), form, options(&obedient{}))); got != want || !strings.Contains(got, "t.js:6:") {
			t.Errorf("%.20q gives %q, want %q", form, got, want)
		}
	}
}

func TestACommentReadsNoSourceMap(t *testing.T) {
	comment := "\n//# sourceMappingURL=file://" + filepath.ToSlash(filepath.Join(t.TempDir(), "absent.map"))
	if got := describe(
		run(t.Context(), fmt.Sprintf("%sreturn eval(%q)%s", meta, "1"+comment, comment), options(&obedient{})),
	); got != "returns 1\n" {
		t.Error(got)
	}
}

// BenchmarkCall times one turn of an instant agent, asked for from Go and from a script.
func BenchmarkCall(b *testing.B) {
	b.Run("go", func(b *testing.B) {
		o := options(&obedient{})
		a, _ := o.Profile(b.Context(), "a")
		for b.Loop() {
			o.Scope.Run(b.Context(), a, "a")
		}
	})
	b.Run("script", func(b *testing.B) {
		o := options(&obedient{})
		o.Limits.Calls = b.N
		if result := run(b.Context(), fmt.Sprintf(`%sfor (let i = 0; i < %d; i++) await run_agent("a")`, meta, b.N), o); result.Err != nil {
			b.Fatal(result.Err)
		}
	})
}
