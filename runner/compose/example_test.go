package compose_test

import (
	"context"
	"fmt"

	"github.com/combo-flows/combo/runner/compose"
)

// newTeam returns a team whose agents reply from a script. For real models and agent files, see launch.StartJob.
func newTeam() *compose.Team { return compose.NewTeam(model(obey).pool(nil), compose.Options{}) }

func ExampleTeam_Spawn() {
	ctx := context.Background()
	coder, err := newTeam().Spawn(ctx, saying("coder", "Written.", "Tested."))
	if err != nil {
		return
	}
	defer coder.Close()
	fmt.Println(coder.Ask(ctx, "Write the parser.").Text, coder.Ask(ctx, "Now test it.").Text, coder.Usage().Turns)
	// Output: Written. Tested. 2
}

func ExampleSchema() {
	judge := saying("judge", `{"score": 4}`)
	judge.Answer, _ = compose.Schema([]byte(`{"type": "object", "properties": {"score": {"type": "integer"}}, "required": ["score"]}`))
	var verdict struct{ Score int }
	err := newTeam().Run(context.Background(), judge, "Score the parser.").Decode(&verdict)
	fmt.Println(verdict.Score, err)
	// Output: 4 <nil>
}

func ExampleChain() {
	scout, planner := saying("scout", "It is in cache.go."), saying("planner", "Cap it at 100 entries.")
	result := newTeam().Run(context.Background(), compose.Chain{scout, planner.With("Plan a cap on its size.")}, "Where is the cache?")
	fmt.Println(result.Name, result.Text)
	// Output: planner#1 Cap it at 100 entries.
}

func ExampleFanOut() {
	both := compose.FanOut{Branches: []compose.Workflow{saying("reviewer", "It is fine."), saying("auditor", "It lacks a test.")}}
	fmt.Println(newTeam().Run(context.Background(), both, "Judge the change.").Text)
	// Output:
	// ## 1. reviewer#1
	//
	// It is fine.
	//
	// ## 2. auditor#1
	//
	// It lacks a test.
}

func ExampleLoop() {
	coder, reviewer := saying("coder", "Done."), saying("reviewer", "Add a test.", "approved")
	reviewer.Lifetime = compose.PerWorkflow
	loop := compose.Loop{Body: compose.Chain{coder, reviewer}, Max: 3, Until: func(r compose.Result) bool { return r.Text == "approved" }}
	result := newTeam().Run(context.Background(), loop, "Add a cache.")
	fmt.Println(len(result.Parts), result.Err)
	// Output: 2 <nil>
}

func ExampleReduce() {
	study := compose.Reduce{
		From: compose.Each(saying("scout", "cache.go:12"), "Find its definition.", "Find its callers."),
		By:   saying("synthesiser", "Get fills it on a miss."),
	}
	result := newTeam().Run(context.Background(), study, "How is the cache filled?")
	fmt.Println(result.Text, result.Usage.Turns)
	// Output: Get fills it on a miss. 3
}

func ExampleRoute() {
	route := compose.Route{
		Router: saying("router", `{"option": "scout"}`),
		To:     compose.Among(saying("coder", "Done."), saying("scout", "In cache.go.")),
	}
	result := newTeam().Run(context.Background(), route, "Where is the cache?")
	fmt.Println(result.Name, result.Text)
	// Output: scout#1 In cache.go.
}

func ExampleOrchestrate() {
	split := compose.Orchestrate{
		Planner:     saying("planner", `{"tasks": [{"worker": "scout", "task": "Find the cache."}]}`),
		Workers:     compose.Among(saying("scout", "In cache.go.")),
		Synthesiser: saying("synthesiser", "There is one cache."),
	}
	result := newTeam().Run(context.Background(), split, "How many caches are there?")
	var plan compose.Plan
	err := result.Parts[0].Decode(&plan)
	fmt.Println(plan.Tasks, err, result.Text)
	// Output: [{scout Find the cache.}] <nil> There is one cache.
}

func ExampleInterview() {
	interview := compose.Interview{
		Interviewer: saying(
			"interviewer",
			`{"question": {"question": "Where?", "options": [{"label": "in memory"}]}}`,
			`{}`,
			"Add a cache in memory.",
		),
		Ask: func(_ context.Context, question compose.Question) (string, error) {
			fmt.Println(question.Text)
			return question.Options[0].Label, nil
		},
	}
	fmt.Println(newTeam().Run(context.Background(), interview, "Add a cache.").Text)
	// Output:
	// Where?
	// Add a cache in memory.
}
