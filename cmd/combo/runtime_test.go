package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/combo-flows/combo/runner/model/modeltest"
)

// sameTurns is some work of one agent, which every way to run it must do alike.
type sameTurns struct {
	agent string
	// tasks are the turns of one conversation.
	tasks []string
	// output is the type of the answer in a flow, and schema the same as a JSON Schema.
	output, schema string
	// requests has the model, the tools and the number of messages of each.
	requests []string
	result   string
}

// TestEveryKindOfWorkRunsTurnsAlike holds flows, agents, scripts and MCP calls to one table.
func TestEveryKindOfWorkRunsTurnsAlike(t *testing.T) {
	t.Parallel()
	cases := map[string]sameTurns{
		"plain": {
			agent: "reader", tasks: []string{`> call read {"path": "note.txt"}` + "\n> say a note"},
			requests: []string{"m [read] 1", "m [read] 3"}, result: "a note",
		},
		"typed": {
			agent: "reader", tasks: []string{`> call submit {"n": "one"}` + "\n" + `> call submit {"n": 1}`},
			output:   "{ n: number }",
			schema:   `{"type": "object", "properties": {"n": {"type": "number"}}, "required": ["n"], "additionalProperties": false}`,
			requests: []string{"m [read submit] 1", "m [read submit] 3"}, result: `{"n":1}`,
		},
		"remembering": {
			agent: "reader", tasks: []string{"> say one", "> say two"},
			requests: []string{"m [read] 1", "m [read] 3"}, result: "two",
		},
		// The delegate names no model, so it takes its parent's, and not the user's default.
		"delegating": {
			agent: "lead", tasks: []string{`> call subagent {"tasks": [{"agent": "reader", "task": "> say found"}]}` + "\n> say led"},
			requests: []string{"unpriced [subagent] 1", "unpriced [read] 1", "unpriced [subagent] 3"}, result: "led",
		},
	}
	ways := map[string]func(sameTurns, *world) string{
		"flow": sameTurns.asFlow, "agent": sameTurns.asAgent, "script": sameTurns.asScript, "MCP": sameTurns.overMCP,
	}
	for name, c := range cases {
		for way, run := range ways {
			t.Run(name+" "+way, func(t *testing.T) {
				t.Parallel()
				w := newWorld(t, c.files(), obedient())
				result := strings.Join(strings.Fields(run(c, w)), "")
				same(t, "the result", result, strings.ReplaceAll(c.result, " ", ""))
				same(t, "the requests", shapesOf(w.server.Requests()), c.requests)
			})
		}
	}
}

func shapesOf(requests []modeltest.Request) (shapes []string) {
	for _, r := range requests {
		shapes = append(shapes, fmt.Sprint(r.Model, " ", slices.Sorted(slices.Values(r.Tools)), " ", len(r.Messages)))
	}
	return shapes
}

func (c sameTurns) files() map[string]string {
	files := map[string]string{
		".pi/agents/reader.md": "---\nname: reader\ndescription: Reads\ntools: read\n---\nRead.\n",
		".pi/agents/lead.md":   "---\nname: lead\ndescription: Leads\ntools: subagent\nmodel: lab/unpriced\n---\nLead.\n",
		"note.txt":             "a note\n", "schema.json": c.schema, "turns.js": c.script(),
	}
	// A flow delegates only to agents that it names, so a branch that is never taken names the reader.
	var nodes, sections strings.Builder
	nodes.WriteString("  - { id: pick, choice: [{ when: input == 'never', do: [{ id: never, agent: reader }] }], default: [] }\n")
	sections.WriteString("## never\nNever.\n")
	for i, task := range c.tasks {
		fmt.Fprintf(&nodes, "  - id: turn%d\n    agent: %s\n    memory: flow\n", i, c.agent)
		if c.output != "" {
			nodes.WriteString("    output: " + c.output + "\n")
		}
		fmt.Fprintf(&sections, "## turn%d\n%s\n", i, task)
	}
	maps.Copy(files, flowFile("turns", nodes.String(), sections.String()))
	return files
}

func (c sameTurns) script() string {
	options := fmt.Sprintf(`{ profile: %q, session_key: "k" }`, c.agent)
	if c.schema != "" {
		options = fmt.Sprintf(`{ profile: %q, schema: %s }`, c.agent, c.schema)
	}
	lines := []string{scriptMeta, "let last"}
	for _, task := range c.tasks {
		lines = append(lines, fmt.Sprintf("last = await run_agent(%q, %s)", task, options))
	}
	return strings.Join(append(lines, "return last"), "\n")
}

func (c sameTurns) asFlow(w *world) string {
	return w.start("run", "turns", "go").exits(0).stdout.String()
}

func (c sameTurns) asScript(w *world) string {
	return w.start("script", "turns.js").exits(0).stdout.String()
}

func (c sameTurns) asAgent(w *world) (result string) {
	for _, task := range c.tasks {
		args := []string{"agent", c.agent, task, "--session", "k"}
		if c.schema != "" {
			args = append(args, "--schema", "schema.json")
		}
		result = w.start(args...).exits(0).stdout.String()
	}
	return result
}

// overMCP gets a typed answer through run_workflow, since run_agent takes no schema.
func (c sameTurns) overMCP(w *world) string {
	client := w.serve("", nil)
	var answer struct {
		Content string
		Result  json.RawMessage
	}
	call := func(tool string, in arguments) {
		result, err := client.CallTool(w.T.Context(), &sdk.CallToolParams{Name: tool, Arguments: in})
		if err == nil {
			err = json.Unmarshal([]byte(textOf(result)), &answer)
		}
		if err != nil {
			w.T.Fatal(err)
		}
	}
	if c.schema != "" {
		call("run_workflow", arguments{"name": "s", "script": c.script()})
		return string(answer.Result)
	}
	for _, task := range c.tasks {
		call("run_agent", arguments{"label": "a", "prompt": task, "profile": c.agent, "session_key": "k"})
	}
	return answer.Content
}
