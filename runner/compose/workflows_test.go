package compose_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/compose"
	"github.com/combo-flows/combo/runner/journal"
)

func fanOut(branches ...compose.Workflow) compose.FanOut { return compose.FanOut{Branches: branches} }

func TestHowWorkflowsEnd(t *testing.T) {
	good, bad := saying("good", "fine"), saying("bad", "fail")
	plan := func(tasks string) compose.Workflow {
		return compose.Orchestrate{Planner: saying("planner", `{"tasks": [`+tasks+`]}`), Workers: compose.Among(good, bad), MaxTasks: 2}
	}
	one := `{"worker": "good", "task": "t"}`
	for name, c := range map[string]struct {
		workflow compose.Workflow
		kind     agent.Kind
		turns    int
		text     string
	}{
		"a chain ends at a failure": {compose.Chain{good, bad, good}, agent.Provider, 2, ""},
		"a fan-out goes on past one": {fanOut(bad, good), agent.Provider, 2,
			"## 1. bad#1 (failed)\n\nprovider: as asked\n\n## 2. good#1\n\nfine"},
		"a loop's cap is not success":   {compose.Loop{Body: good, Until: never}, journal.Unconverged, compose.DefaultIterations, "fine"},
		"a loop ends at a failure":      {compose.Loop{Body: bad, Until: never}, agent.Provider, 1, ""},
		"a loop may hold at its cap":    {compose.Loop{Body: good, Until: func(compose.Result) bool { return true }, Max: 1}, "", 1, "fine"},
		"a reduction outlives a branch": {compose.Reduce{From: fanOut(bad, good), By: good}, "", 3, "fine"},
		"but not all of them": {compose.Reduce{From: fanOut(bad), By: good}, agent.Provider, 1,
			"## 1. bad#1 (failed)\n\nprovider: as asked"},
		"and keeps them if it fails": {compose.Reduce{From: fanOut(good), By: bad}, agent.Provider, 2, "## 1. good#1\n\nfine"},
		"a route is never guessed": {compose.Route{Router: saying("router", `{"option": "goo"}`), To: compose.Among(good)},
			agent.Schema, 1, ""},
		"a plan runs":         {plan(one), "", 2, "## 1. good#1\n\nfine"},
		"unless it is empty":  {plan(""), agent.Schema, 1, ""},
		"or past its cap":     {plan(one + "," + one + "," + one), agent.Schema, 1, ""},
		"or names a stranger": {plan(one + `, {"worker": "who", "task": "t"}`), agent.Schema, 1, ""},
		"or has a blank task": {plan(one + `, {"worker": "good", "task": " "}`), agent.Schema, 1, ""},
		"nested turns are counted once": {compose.Chain{compose.Reduce{From: fanOut(plan(one), compose.Chain{good, good}), By: good},
			good}, "", 6, "fine"},
		"an inner cap fails what holds it": {compose.Chain{compose.Loop{Body: good, Until: never, Max: 1}, good}, journal.Unconverged, 1, "fine"},
	} {
		result := newRig(t, obey, nil).Run(t.Context(), c.workflow, "go")
		same(t, name, []any{result.Kind(), result.Usage.Turns, int(result.Usage.Cost), result.Text}, []any{c.kind, c.turns, c.turns, c.text})
	}
}

func TestWhatEachStepIsTold(t *testing.T) {
	a, b := saying("a", "from a"), named("b")
	planner := saying("planner", `{"tasks": [{"worker": "b", "task": "only this"}]}`)
	for want, workflow := range map[string]compose.Workflow{
		"go":                          b,
		"Do it.\n\n## input\n\ngo":    compose.Each(b, "Do it."),
		"from a":                      compose.Chain{a, b},
		"go\n\n## previous\n\nfrom a": compose.Loop{Body: compose.Chain{withMemory(b), a}, Until: never, Max: 3},
		"only this":                   compose.Orchestrate{Planner: planner, Workers: compose.Among(b)},
		"go\n\n## 1. a#1\n\nfrom a\n\n## 2. bad#1 (failed)\n\nprovider: as asked": compose.Reduce{From: fanOut(a, saying("bad", "fail")), By: b},
	} {
		r := newRig(t, obey, nil)
		r.Run(t.Context(), workflow, "go")
		same(t, "the task", r.tasks["b#1"], want)
	}
}

func withMemory(a compose.Agent) compose.Agent {
	a.Lifetime = compose.PerWorkflow
	return a
}

func TestFailFastCutsTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, fan := newRig(t, obey, nil), fanOut(saying("slow", "hang"), saying("bad", "fail"), named("late"))
		fan.FailFast, fan.Concurrency = true, 2
		result := r.Run(t.Context(), fan, "go")
		same(t, "kinds", kinds(append(result.Parts, result)), []agent.Kind{journal.Cancelled, agent.Provider, journal.Cancelled, agent.Provider})
		same(t, "the last branch's task", r.tasks["late#1"], "")
	})
}

func TestInterview(t *testing.T) {
	const question = `{"question": {"question": "Which?", "options": [{"label": "this"}]}}`
	gone := errors.New("the person has gone")
	for name, c := range map[string]struct {
		replies []string
		person  error
		asked   int
		text    string
		err     string
	}{
		"the interviewer has enough": {[]string{question, "{}", "brief"}, nil, 1, "brief", ""},
		"the person has enough":      {[]string{question, "brief"}, compose.ErrEnough, 1, "brief", ""},
		"the cap is reached":         {[]string{question, question, question, "brief"}, nil, 2, "brief", "unconverged"},
		"the person cannot be asked": {[]string{question}, gone, 1, "", gone.Error()},
		"the model fails":            {[]string{question, "fail"}, nil, 1, "", "provider"},
	} {
		r, asked := newRig(t, obey, nil), 0
		result := r.Run(t.Context(), compose.Interview{
			Interviewer: saying("a", c.replies...), MaxQuestions: 2,
			Ask: func(_ context.Context, q compose.Question) (string, error) {
				asked++
				return q.Options[0].Label, c.person
			},
		}, "go")
		same(t, name, []any{asked, len(r.asked), result.Text}, []any{c.asked, len(c.replies), c.text})
		if (result.Err == nil) != (c.err == "") || result.Err != nil && !strings.Contains(result.Err.Error(), c.err) {
			t.Errorf("%s: the error is %v, want %q", name, result.Err, c.err)
		}
	}
}

func TestSchema(t *testing.T) {
	for _, c := range []struct{ schema, arguments, want string }{
		{`{"type": "object", "required": ["n"]}`, `{"n": 1}`, "{\n  \"n\": 1\n}"},
		{`{"type": "object", "required": ["n"]}`, `{}`, "schema: missing"},
		{`{"type": "object"}`, `null`, "schema: the arguments are not a JSON object"},
		{`{"type": "boolean"}`, `{"value": false}`, "false"},
		{`{"enum": ["a"]}`, `{"value": "a"}`, "a"},
		{`{"enum": ["a"]}`, `{"answer": "a"}`, "schema: the answer goes in `value`"},
		{`{"$ref": "#/$defs/n", "$defs": {"n": {"maximum": 1}}}`, `{"value": 2}`, "schema: maximum"},
		{`{"type": ["string", "null"]}`, `{"value": null}`, "null"},
		{`{"type": "string"}`, `{"value": null}`, "schema: got null"},
		{`{"properties": {"n": {"type": "number"}}}`, `{"n": "one"}`, "schema: n: got string"},
		{`{"$ref": "other.json"}`, "", `the schema refers to "other.json", but must hold all that it needs`},
		{`true`, "", "the schema is not a JSON object"},
		{`{"n": "number"}`, "", "the schema has no `type`"},
	} {
		a := saying("a", c.arguments)
		var result compose.Result
		if a.Answer, result.Err = compose.Schema([]byte(c.schema)); result.Err == nil {
			result = newRig(t, obey, nil).Run(t.Context(), a, "go")
		}
		if result.Err != nil {
			result.Text = result.Err.Error()
		}
		if !strings.HasPrefix(result.Text, c.want) {
			t.Errorf("%s with %s gives %q, want %q", c.schema, c.arguments, result.Text, c.want)
		}
	}
}
