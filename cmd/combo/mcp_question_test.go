package main

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestMCPQuestions(t *testing.T) {
	t.Parallel()
	files := flowFile("asks", `  - { id: look, agent: scout }
  - { id: pick, ask: "Which?", options: [red, { label: blue, description: calm }], enough: neither, reads: [look] }
  - { id: sure, ask: "Sure?", confirm: true }
  - { id: why, ask: "Why?" }
  - { id: tell, agent: scout, reads: [pick, sure, why] }
`, "## look\n> say two colours\n## tell\n> echo\n")
	maps.Copy(
		files,
		flowFile("many", "  - id: each\n    map: [a, b, c, d, e, f, g, h, i, j, k, l]\n    do:\n      - { id: why, ask: \"Why?\" }\n", ""),
	)
	accept := func(answer string) *sdk.ElicitResult {
		return &sdk.ElicitResult{Action: "accept", Content: arguments{"answer": answer}}
	}
	for _, protocol := range []string{olderProtocol, newerProtocol} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			replies, asked := make(chan *sdk.ElicitResult, 20), make(chan string, 40)
			w := newWorld(t, files, obedient())
			s := w.serve(protocol, &sdk.ClientOptions{ElicitationHandler: func(_ context.Context, r *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
				schema, _ := json.Marshal(r.Params.RequestedSchema)
				asked <- r.Params.Message + "\n" + string(schema)
				return <-replies, nil
			}})
			reply := func(all ...*sdk.ElicitResult) {
				for _, r := range all {
					replies <- r
				}
			}
			reply(accept("blue"), accept("no"), accept("because"))
			s.expect("run_flow", arguments{"flow": "asks", "input": ""}, `\"answer\": \"blue\"`, `\"yes\": false`, "because")
			same(t, "the first form", <-asked, "look:\ntwo colours\n\nWhich?\n\n- blue: calm\n"+
				`{"properties":{"answer":{"enum":["red","blue","neither"],"title":"Answer","type":"string"}},"required":["answer"],"type":"object"}`)

			// A card that is declined takes its `enough`, and any other form that is not filled leaves the run paused.
			reply(&sdk.ElicitResult{Action: "decline"}, &sdk.ElicitResult{Action: "cancel"})
			run := s.expect("run_flow", arguments{"flow": "asks", "input": ""}, `"paused":"question"`, `"path":"sure"`)
			reply(accept("later"))
			s.expect("resume_flow", arguments{"run": run, "reply": "yes"}, `\"answered\": false`, `\"yes\": true`, "later")
			same(t, "the requests", len(w.server.Requests()), 4)

			reply(slices.Repeat([]*sdk.ElicitResult{accept("so")}, 12)...)
			run = s.expect("run_flow", arguments{"flow": "many", "input": ""})
			if protocol == newerProtocol {
				s.expect("resume_flow", arguments{"run": run}, `"completed"`)
			}
			same(t, "the replies left", len(replies), 0)
		})
	}
}

func TestMCPRefusesAnAnswerToAnEarlierQuestion(t *testing.T) {
	t.Parallel()
	w := newWorld(t, flowFile("asks", "  - { id: one, ask: \"One?\" }\n  - { id: two, ask: \"Two?\" }\n", ""), obedient())
	s := w.serve(newerProtocol, &sdk.ClientOptions{
		MultiRoundTrip: &sdk.MultiRoundTripOptions{
			Disabled: true,
		},
		Capabilities: &sdk.ClientCapabilities{Elicitation: &sdk.ElicitationCapabilities{}},
	})
	params := &sdk.CallToolParams{Name: "run_flow", Arguments: arguments{"flow": "asks", "input": ""}}
	first, err := s.CallTool(t.Context(), params)
	if err != nil {
		t.Fatal(err)
	}
	params.RequestState, params.InputResponses = first.RequestState, sdk.InputResponseMap{
		"question": &sdk.ElicitResult{Action: "accept", Content: arguments{"answer": "1"}},
	}
	if second, err := s.CallTool(t.Context(), params); err != nil || !second.NeedsInput() {
		t.Fatal(second, err)
	}
	if again, err := s.CallTool(t.Context(), params); err != nil || !strings.Contains(textOf(again), "no longer waits at one") {
		t.Fatal(again, err)
	}
}
