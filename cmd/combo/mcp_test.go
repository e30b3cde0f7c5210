package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/combo-flows/combo/runner/model/modeltest"
)

type arguments = map[string]any

const scriptMeta = `export const meta = { name: "s", description: "A test" };`

func flowFile(name, nodes, sections string) map[string]string {
	return map[string]string{
		".pi/flows/" + name + ".md": "---\nname: " + name + "\ndescription: A test\ninput: string\nnodes:\n" + nodes + "---\n" + sections,
	}
}

func twoSteps() map[string]string {
	return flowFile(
		"two",
		"  - { id: first, agent: scout }\n  - { id: second, agent: scout, reads: [input] }\n",
		"## first\n> say paid\n## second\nGo on.\n",
	)
}

// served is a client of `combo mcp` in a world.
type served struct {
	*sdk.ClientSession
	t testing.TB
}

func (w *world) serve(protocol string, options *sdk.ClientOptions, flags ...string) served {
	w.T.Helper()
	server := exec.Command("combo", append([]string{"mcp", "--trust-project"}, flags...)...)
	server.Dir, server.Env, server.Stderr = w.Dir, w.env, os.Stderr
	session, err := connect(w.T.Context(), server, protocol, options)
	if err != nil {
		w.T.Fatal(err)
	}
	w.T.Cleanup(func() { _ = session.Close() })
	return served{session, w.T}
}

// expect calls a tool, requires some texts in its answer, and returns the run that it names.
func (s served) expect(tool string, in arguments, says ...string) (run string) {
	s.t.Helper()
	result, err := s.CallTool(s.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: in, Meta: sdk.Meta{"progressToken": tool}})
	if err != nil {
		s.t.Errorf("%s: %v", tool, err)
		return ""
	}
	for _, text := range says {
		if !strings.Contains(textOf(result), text) {
			s.t.Errorf("%s does not say %s:\n%s", tool, text, textOf(result))
		}
	}
	fields, _ := result.StructuredContent.(map[string]any)
	run, _ = fields["run"].(string)
	return run
}

func TestMCPCallsShareOneLimit(t *testing.T) {
	t.Parallel()
	const limit = 3
	var inFlight, most atomic.Int32
	full := make(chan struct{})
	filled := sync.OnceFunc(func() { close(full) })
	w := newWorld(t, twoSteps(), func(r modeltest.Request) modeltest.Reply {
		now := inFlight.Add(1)
		defer inFlight.Add(-1)
		if now > limit {
			most.Store(now)
		} else if now == limit {
			filled()
		}
		select {
		case <-full:
		case <-r.Context.Done():
		}
		return modeltest.Text("done")
	})
	s := w.serve("", nil, "--concurrency", fmt.Sprint(limit))
	// The default profile can write, and a script alone fills the limit with it.
	fanOut := arguments{"name": "s", "script": scriptMeta + `return pipeline([1, 2, 3, 4, 5, 6], () => run_agent("go"))`}
	s.expect("run_workflow", fanOut, `"completed"`)
	var calls sync.WaitGroup
	for range 4 {
		calls.Go(func() { s.expect("run_workflow", fanOut, `"completed"`) })
		calls.Go(func() { s.expect("run_flow", arguments{"flow": "two", "input": "x"}, `"completed"`) })
		calls.Go(func() { s.expect("run_agent", arguments{"label": "a", "prompt": "go"}, `"completed"`) })
		calls.Go(func() {
			s.expect("run_agent", arguments{"label": "a", "prompt": "go", "session_key": "one"}, `"completed"`)
		})
	}
	calls.Wait()
	same(t, "the most in flight, past the limit", most.Load(), 0)
}

func TestMCPRefusesAMissingCLI(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{".pi/agents/away.md": "---\nname: away\ndescription: d\nbackend: claude\n---\nAnswer.\n"}, obedient())
	w.env = append(w.env, "PATH="+t.TempDir())
	s := w.serve("", nil, "--model", "lab/m")
	s.expect("run_agent", arguments{"label": "a", "prompt": "go", "profile": "away"}, "is not on the PATH")
	s.expect(
		"run_workflow",
		arguments{"name": "s", "script": scriptMeta + `await Promise.all([run_agent("go"), run_agent("go", { profile: "away" })])`},
		"is not on the PATH",
	)
	same(t, "the requests", len(w.server.Requests()), 0)
}

func TestMCPCarriesOnAConversationWithACLI(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in is a shell script")
	}
	t.Parallel()
	const standIn = `#!/bin/sh
[ "$1" = --help ] && echo asked >>"$0.log" && echo --restricted --safe-mode && exit
case "$*" in *--resume=one*) said=again ;; *) said=first ;; esac
echo '{"type":"system","subtype":"init","session_id":"one"}'
echo '{"type":"assistant","message":{"content":[{"type":"text","text":"'$said'"}]}}'
echo '{"type":"result","result":"'$said'"}'
`
	bin := t.TempDir()
	w := newWorld(t, map[string]string{".pi/agents/away.md": "---\nname: away\ndescription: d\nbackend: claude\n---\nAnswer.\n"}, obedient())
	if err := os.WriteFile(filepath.Join(bin, "claude"), []byte(standIn), 0o700); err != nil {
		t.Fatal(err)
	}
	w.env = append(w.env, "PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	s := w.serve("", nil)
	s.expect("run_agent", arguments{"label": "a", "prompt": "go", "profile": "away", "session_key": "k"}, `"content":"first"`)
	s.expect("run_agent", arguments{"label": "a", "prompt": "go", "session_key": "k"}, `"content":"again"`)
	asked, _ := os.ReadFile(filepath.Join(bin, "claude.log"))
	same(t, "the looks at its options", string(asked), "asked\n")
}

func TestMCPProgress(t *testing.T) {
	t.Parallel()
	notes := make(chan *sdk.ProgressNotificationParams, 100)
	s := newWorld(t, twoSteps(), obedient()).serve("", &sdk.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) { notes <- r.Params },
	})
	s.expect("run_flow", arguments{"flow": "two", "input": ""})
	s.expect(
		"run_workflow",
		arguments{"name": "s", "script": scriptMeta + `phase("Look"); log("a\x1b"); await run_agent("a", { label: "my file" })`},
	)
	s.expect("run_agent", arguments{"label": "mine", "prompt": "> call ls {}", "session_key": "k"})
	wanted := []string{
		"two is the run 2",
		"✓ first",
		"✓ second",
		"── Look",
		`a\u001b`,
		"✓ my-file#1",
		"mine has the session_key k",
		"mine: ls {}",
	}
	for last := map[any]float64{}; len(wanted) > 0; {
		note := <-notes
		if note.Progress <= last[note.ProgressToken] {
			t.Errorf("%v does not advance", note)
		}
		last[note.ProgressToken] = note.Progress
		wanted = slices.DeleteFunc(wanted, func(start string) bool { return strings.HasPrefix(note.Message, start) })
	}
}

// TestOfficialClient has the official TypeScript client drive every tool. It installs that with npm, so only CI runs it unasked.
func TestOfficialClient(t *testing.T) {
	if os.Getenv("CI") == "" && os.Getenv("COMBO_TEST_NPM") == "" {
		t.Skip("set COMBO_TEST_NPM=1 to install the client and run it")
	}
	t.Parallel()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/mcpclient")); err != nil {
		t.Fatal(err)
	}
	install := exec.Command("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline")
	install.Dir = dir
	if out, err := install.CombinedOutput(); err != nil {
		t.Fatalf("npm ci: %v\n%s", err, out)
	}
	files := twoSteps()
	maps.Copy(files, flowFile("asks", "  - { id: sure, ask: \"Sure?\", confirm: true }\n", ""))
	files[".pi/workflows/s.js"] = scriptMeta + "return pipeline(args, (word) => run_agent(`> say ${word}`))"
	for _, protocol := range []string{olderProtocol, newerProtocol} {
		newWorld(t, files, obedient()).startProgram("node", filepath.Join(dir, "drive.test.js"), protocol).exits(0)
	}
}

// BenchmarkMCP times a call of the real program, on a model that answers at once.
func BenchmarkMCP(b *testing.B) {
	w := newWorld(b, twoSteps(), modeltest.Sequence(modeltest.Text("done")))
	s := w.serve("", nil)
	timed := func(name, tool string, in arguments) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if result, err := s.CallTool(b.Context(), &sdk.CallToolParams{Name: tool, Arguments: in}); err != nil || result.IsError {
					b.Fatal(err, result)
				}
			}
		})
	}
	timed("run_agent", "run_agent", arguments{"label": "a", "prompt": "go"})
	timed("run_flow of 2 turns", "run_flow", arguments{"flow": "two", "input": "go"})
	timed("run_workflow of 1 turn", "run_workflow", arguments{"name": "s", "script": scriptMeta + `await run_agent("go")`})
	timed(
		"run_workflow of 100 turns",
		"run_workflow",
		arguments{"name": "s", "script": scriptMeta + `for (let i = 0; i < 100; i++) await run_agent("go")`},
	)
	timed("check_flow", "check_flow", arguments{"flow": "two"})
	b.Run("start", func(b *testing.B) {
		for b.Loop() {
			_ = w.serve("", nil).Close()
		}
	})
}
