//go:build unix

package main

import (
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/model/modeltest"
)

func TestNoProcessOutlivesAJob(t *testing.T) {
	// The pipe ends when the last process that holds it does.
	const task = `> call bash {"command": "exec 3>pipe; sleep 600 & echo >&3; wait"}`
	for _, args := range [][]string{
		{"agent", "shell", task}, {"agent", "shell", task, "--session", "k"}, {"step", "shell", task},
		{"swarm", task, "--agent", "shell", "--step"},
	} {
		t.Run(args[0], func(t *testing.T) {
			t.Parallel()
			w := newWorld(
				t,
				map[string]string{".pi/agents/shell.md": "---\nname: shell\ndescription: d\ntools: bash, board\n---\nGo.\n"},
				obedient(),
			)
			if err := syscall.Mkfifo(w.Path("pipe"), 0o600); err != nil {
				t.Fatal(err)
			}
			job := w.start(args...)
			pipe, err := os.Open(w.Path("pipe"))
			if err != nil {
				t.Fatal(err)
			}
			defer pipe.Close()
			_, _ = pipe.Read(make([]byte, 1))
			_ = job.Process.Signal(os.Interrupt)
			job.exits(130)
			_, _ = io.Copy(io.Discard, pipe)
			same(t, "requests", len(w.server.Requests()), 1)
			same(t, "the recorded cost", entriesOf[*journal.RunEnd](w.journal())[0].Usage.Cost, 1)
			w.start("chain").exits(0, "the chain is empty")
		})
	}
}

func TestAgentOnARealLocalModel(t *testing.T) {
	url := modeltest.Local(t, "--predict", "80", "--repeat-penalty", "1.2", "--logit-bias", "2+4")
	files := localFiles()
	files["mood.json"] = `{"type": "object", "properties": {"mood": {"enum": ["happy", "sad"]}},
		"required": ["mood"], "additionalProperties": false}`
	w := worldAt(t, files, url)
	ask := func(args ...string) (answer string, promptTokens int) {
		t.Helper()
		process := w.start(append([]string{"agent", "--base-url", url, "--model", modeltest.LocalModel}, args...)...).exits(0)
		t.Logf("%s%s", &process.stderr, &process.stdout)
		usage := entriesOf[*journal.Request](w.journal())[0].Usage
		return process.stdout.String(), int(usage.Input + usage.CacheRead)
	}
	answer, first := ask("plain", "What is the capital of France?", "--session", "k")
	if _, second := ask("plain", "And of Italy?", "--session", "k"); !strings.Contains(answer, "Paris") || second <= first {
		t.Errorf("the answer is %q, and the prompts held %d and then %d tokens", answer, first, second)
	}
	answer, _ = ask("plain", "Call submit.", "--schema", "mood.json")
	if !strings.Contains(answer, `"mood"`) {
		t.Errorf("the typed answer is %q", answer)
	}
}
