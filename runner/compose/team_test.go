package compose_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/compose"
)

func TestLifetimes(t *testing.T) {
	for _, c := range []struct {
		inFile   string
		explicit compose.Lifetime
		want     string
	}{
		{"task", "", "a#1 a#2 a#3 a#4"},
		{"workflow", "", "a#1 a#1 a#2 a#2"},
		{"session", "", "a#1 a#1 a#1 a#1"},
		{"session", compose.PerTask, "a#1 a#2 a#3 a#4"},
		{"task", compose.PerWorkflow, "a#1 a#1 a#2 a#2"},
	} {
		r, a := newRig(t, obey, nil), named("a")
		a.Definition.Lifetime, a.Lifetime = c.inFile, c.explicit
		for range 2 {
			r.Run(t.Context(), compose.Chain{a, compose.Chain{a.With("again")}}, "go")
		}
		same(t, fmt.Sprint(c), strings.Join(r.asked, " "), c.want)
		same(t, "closing", r.Close(), nil)
	}
}

func TestBranchesShareNoSubagent(t *testing.T) {
	r, a := newRig(t, obey, nil), named("a")
	a.Lifetime = compose.PerSession
	twice := compose.Chain{a, a}
	r.Run(t.Context(), compose.Chain{a, compose.FanOut{Branches: []compose.Workflow{twice, twice}, Concurrency: 1}, a}, "go")
	same(t, "turns", strings.Join(r.asked, " "), "a#1 a#2 a#2 a#3 a#3 a#1")
	same(t, "open before Close", r.pool.Live(), []string{"a#1"})
	same(t, "closing", r.Close(), nil)
}

func TestWhatAFuncRunsIsAPartOfItsWorkflow(t *testing.T) {
	for _, lifetime := range []compose.Lifetime{compose.PerWorkflow, compose.PerSession} {
		r, a := newRig(t, obey, nil), named("a")
		a.Lifetime = lifetime
		own := compose.Func(func(ctx context.Context, scope *compose.Scope, input string) compose.Result {
			return scope.Run(ctx, a, input)
		})
		r.Run(t.Context(), compose.Chain{a, own, compose.FanOut{Branches: []compose.Workflow{own, own}, Concurrency: 1}, own}, "go")
		same(t, "turns", strings.Join(r.asked, " "), "a#1 a#1 a#b1-1 a#b2-1 a#1")
		same(t, "closing", r.Close(), nil)
	}
}

func TestAStoppedSubagentKeepsItsCostAndTakesNoMoreTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, obey, nil)
		subagent, err := r.Spawn(t.Context(), saying("a", "fail", "hang"))
		if err != nil {
			t.Fatal(err)
		}
		time.AfterFunc(time.Second, subagent.Stop)
		results := []compose.Result{subagent.Ask(t.Context(), "1"), subagent.Ask(t.Context(), "2"), subagent.Ask(t.Context(), "3")}
		same(t, "kinds", kinds(results), []agent.Kind{agent.Provider, agent.Stopped, agent.Stopped})
		same(t, "usage", subagent.Usage(), agent.Usage{WallMs: 1000, BusyMs: 1000, Turns: 2, Input: 20, Cost: 2})
		same(t, "closing", errors.Join(subagent.Close(), subagent.Close()), nil)
	})
}

func TestOptionsReachEachTurn(t *testing.T) {
	var got []agent.Turn
	pool := model(func(_ context.Context, work *agent.Work) (string, error) {
		got = append(got, agent.Turn{Dir: work.Dir, Model: work.Model, Timeout: work.Timeout})
		return "", nil
	}).pool(nil)
	own := named("a")
	own.Dir, own.Model = "its", "p/its"
	compose.NewTeam(pool, compose.Options{Dir: "all", Timeout: time.Hour}).Run(t.Context(), compose.Chain{named("a"), own}, "go")
	compose.NewTeam(pool, compose.Options{Model: "p/all"}).Run(t.Context(), own, "go")
	same(
		t,
		"turns",
		got,
		[]agent.Turn{{Dir: "all", Timeout: time.Hour}, {Dir: "its", Model: "p/its", Timeout: time.Hour}, {Dir: "its", Model: "p/all"}},
	)
}

func TestAWriterHasItsTreeToItself(t *testing.T) {
	reader, writer, elsewhere := named("reader", "read"), named("writer", "edit"), named("writer", "bash")
	here := writer
	elsewhere.Dir, here.Dir = "other", "other/.."
	for name, c := range map[string]struct {
		branches []compose.Workflow
		readOnly bool
		seconds  float64
	}{
		"readers":                {[]compose.Workflow{reader, reader, reader}, false, 1},
		"writers":                {[]compose.Workflow{writer, writer, here}, false, 3},
		"a reader and a writer":  {[]compose.Workflow{reader, writer}, false, 2},
		"writers in two trees":   {[]compose.Workflow{writer, elsewhere}, false, 1},
		"delegating to anyone":   {[]compose.Workflow{named("a", "subagent"), reader}, false, 2},
		"delegating to a reader": {[]compose.Workflow{named("a", "subagent"), reader}, true, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			slow := model(func(context.Context, *agent.Work) (string, error) {
				time.Sleep(time.Second)
				return "", nil
			})
			// The wait for the tree counts against no timeout.
			team := compose.NewTeam(slow.pool(nil), compose.Options{ReadOnlyDelegates: c.readOnly, Timeout: 1500 * time.Millisecond})
			result := team.Run(t.Context(), compose.FanOut{Branches: c.branches}, "go")
			same(t, name, []any{result.Err, result.Usage.WallMs, result.Usage.BusyMs}, []any{nil, 1000 * c.seconds, 1000 * float64(len(c.branches))})
		})
	}
}

func TestAMistakeAnywhereIsRefusedBeforeAnyTurn(t *testing.T) {
	a, broken, immortal := named("a"), named("broken"), named("a")
	broken.Definition.Faults, immortal.Lifetime = []faults.Fault{{Message: "it is broken"}}, "ever"
	ask := func(context.Context, compose.Question) (string, error) { return "", nil }
	for want, mistake := range map[string]compose.Workflow{
		"missing a part":       nil,
		"Func is nil":          compose.Func(nil),
		"no definition":        compose.Route{Router: a, To: compose.Among(compose.Agent{})},
		"it is broken":         compose.Orchestrate{Planner: a, Workers: compose.Among(a), Synthesiser: broken},
		`not "ever"`:           compose.Interview{Interviewer: immortal, Ask: ask},
		"no step":              compose.Loop{Body: compose.Chain{}, Until: never},
		"no branch":            compose.Reduce{From: compose.Each(a), By: a},
		"no condition":         compose.Loop{Body: a},
		"cap cannot be -1":     compose.Loop{Body: a, Until: never, Max: -1},
		"concurrency cannot":   compose.FanOut{Branches: []compose.Workflow{a}, Concurrency: -1},
		"no option":            compose.Route{Router: a},
		"a name of its own":    compose.Route{Router: a, To: compose.Among(a, a)},
		"a plan cannot be -2":  compose.Orchestrate{Planner: a, Workers: compose.Among(a), MaxTasks: -2},
		"nobody to ask":        compose.Interview{Interviewer: a},
		"questions cannot be ": compose.Interview{Interviewer: a, Ask: ask, MaxQuestions: -1},
	} {
		r := newRig(t, obey, nil)
		if result := r.Run(
			t.Context(),
			compose.Chain{a, mistake},
			"go",
		); !result.Halted() || !strings.Contains(result.Err.Error(), want) ||
			len(r.asked) > 0 {
			t.Errorf("after %v, the error is %v, want %q", r.asked, result.Err, want)
		}
	}
}

// everyKind returns workflows that each take a good turn or more, and then reach last.
func everyKind(last compose.Agent) map[string]compose.Workflow {
	a := named("a")
	a.Lifetime, last.Lifetime = compose.PerWorkflow, compose.PerWorkflow
	fan := compose.FanOut{Branches: []compose.Workflow{a, last, last}, Concurrency: 1}
	planner := saying("planner", `{"tasks": [{"worker": "last", "task": "1"}, {"worker": "last", "task": "2"}]}`)
	interviewer := saying("interviewer", `{}`, last.Definition.Prompt)
	return map[string]compose.Workflow{
		"chain":       compose.Chain{a, last, a},
		"fan-out":     fan,
		"loop":        compose.Loop{Body: compose.Chain{a, last}, Until: never},
		"reduce":      compose.Reduce{From: fan, By: a},
		"route":       compose.Route{Router: saying("router", `{"option": "last"}`), To: compose.Among(a, last)},
		"orchestrate": compose.Orchestrate{Planner: planner, Workers: compose.Among(last), Synthesiser: a, Concurrency: 1},
		"interview": compose.Interview{
			Interviewer: interviewer,
			Ask:         func(context.Context, compose.Question) (string, error) { return "", nil },
		},
	}
}

// The bubble fails the test if a goroutine is left, and the rig if a subagent is.
func TestACancelStopsEverythingAndKeepsTheCost(t *testing.T) {
	for name, workflow := range everyKind(saying("last", "hang")) {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, obey, nil)
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			result := r.Run(ctx, workflow, "go")
			same(t, name, []any{result.Kind(), result.Usage.Cost, len(r.asked)}, []any{agent.Stopped, agent.Figure(2), 2})
			result = r.Run(ctx, workflow, "go")
			same(t, name+", called off before", []any{result.Kind(), result.Usage.Turns, len(r.asked)}, []any{agent.Stopped, 0, 2})
		})
	}
}

func TestAPauseIsNoFailure(t *testing.T) {
	for name, workflow := range everyKind(saying("last", "done")) {
		r := newRig(t, obey, agent.NewCap(0, 1))
		result := r.Run(t.Context(), workflow, "go")
		same(
			t,
			name,
			[]any{errors.As(result.Err, new(*agent.Pause)), result.Usage.Cost, result.Parts[0].Usage.Turns},
			[]any{true, agent.Figure(1), 1},
		)
	}
}

func TestEveryAgentIsListed(t *testing.T) {
	want := map[string]int{"chain": 3, "fan-out": 3, "loop": 2, "reduce": 4, "route": 3, "orchestrate": 3, "interview": 1}
	for name, workflow := range everyKind(named("last")) {
		same(t, name, len(workflow.Agents()), want[name])
	}
}

// BenchmarkFanOut10000 reports the cost of one instant turn, through the real pool.
func BenchmarkFanOut10000(b *testing.B) {
	tasks := make([]string, 10_000)
	for i := range tasks {
		tasks[i] = "task " + strconv.Itoa(i)
	}
	instant := model(func(context.Context, *agent.Work) (string, error) { return "done", nil })
	for b.Loop() {
		result := compose.NewTeam(instant.pool(nil), compose.Options{Dir: "."}).Run(b.Context(), compose.Each(named("a"), tasks...), "")
		if result.Err != nil || result.Usage.Turns != len(tasks) {
			b.Fatal(result.Err, result.Usage)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(tasks)), "µs/turn")
}
