package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/model/modeltest"
)

// The model is tiny, so its answers are poor. What counts is that a real server
// takes a run's requests, and that its replies drive real tools.
func TestOnARealLocalModel(t *testing.T) {
	url := localModel(t)
	run := func(t *testing.T, args ...string) (*world, json.RawMessage) {
		t.Helper()
		w := worldAt(t, localFiles(), url)
		process := w.start(append([]string{"run", "--base-url", url, "--model", modeltest.LocalModel, "--format", "json"}, args...)...)
		<-process.ended
		t.Logf("%s%s", &process.stderr, &process.stdout)
		var result struct{ Output json.RawMessage }
		if err := json.Unmarshal(process.exits(0).stdout.Bytes(), &result); err != nil {
			t.Fatal(err)
		}
		for _, request := range entriesOf[*journal.Request](w.journal()) {
			if !(request.Usage.Tokens() > 0) {
				t.Errorf("a request of %s used %+v", request.Path, request.Usage)
			}
		}
		return w, result.Output
	}
	t.Run("explore", func(t *testing.T) {
		if _, output := run(t, "explore", "What is the capital of France?"); len(output) < len(`"a"`) {
			t.Errorf("the answer is %s", output)
		}
	})
	t.Run("typed", func(t *testing.T) {
		if _, output := run(t, "typed", ""); !strings.Contains(string(output), `"mood"`) {
			t.Errorf("the answer is %s", output)
		}
	})
	t.Run("mcp", func(t *testing.T) {
		s := worldAt(t, localFiles(), url).serve("", nil, "--base-url", url, "--model", modeltest.LocalModel)
		for _, prompt := range []string{"What is the capital of France?", "And of Italy?"} {
			s.expect("run_agent", arguments{"label": "ask", "prompt": prompt, "profile": "plain", "session_key": "k"}, `"completed"`)
		}
		s.expect("run_workflow", arguments{"name": "s", "script": scriptMeta + `return run_agent("Call submit.", { profile: "plain", schema: {
			type: "object", properties: { mood: { enum: ["happy", "sad"] } },
			required: ["mood"], additionalProperties: false } })`}, `"result":{"mood":`)
	})
	t.Run("write and check", func(t *testing.T) {
		if _, output := run(t, "note", ""); !strings.Contains(string(output), `"passed": true`) {
			t.Errorf("the check gave %s", output)
		}
	})
}

func localModel(t *testing.T) (url string) {
	// Left alone, it writes until it is cut off. Token 2 ends a reply.
	return modeltest.Local(t, "--predict", "80", "--repeat-penalty", "1.2", "--logit-bias", "2+4")
}

func localFiles() map[string]string {
	return map[string]string{
		"README.md":            "The capital of France is Paris.\n",
		".pi/agents/plain.md":  "---\nname: plain\ndescription: d\ntools: []\n---\nYou are brief.\n",
		".pi/agents/writer.md": "---\nname: writer\ndescription: d\ntools: write\n---\nYou are brief.\n",
		".pi/checks/wrote.sh":  "grep hello note.txt\n",
		".pi/flows/typed.md": `---
name: typed
description: One typed answer
input: string
nodes: [{ id: feel, agent: plain, output: { mood: happy | sad }, retry: 1 }]
---
## feel
Call submit.
`,
		".pi/flows/note.md": `---
name: note
description: Write a file, and see that there is one
input: string
nodes:
  - { id: jot, agent: writer, on-fail: continue }
  - { id: wrote, check: .pi/checks/wrote.sh }
---
## jot
Call write, like this:

<tool_call>
{"name": "write", "arguments": {"path": "note.txt", "content": "hello"}}
</tool_call>

Call write.
`,
	}
}
