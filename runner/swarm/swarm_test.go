package swarm_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/compose"
	"github.com/combo-flows/combo/runner/swarm"
)

// scripted plays each member from its definition: a line a turn, and then nothing. A line
// is steps with "; " between them: "take K", "report K", "vote V", "tell T", "echo", "fail", "hang" or "wait".
type scripted struct{}

func (scripted) Model(*catalog.Agent, agent.Turn) string { return "" }

func (scripted) Run(ctx context.Context, work *agent.Work) (reply agent.Reply, err error) {
	lines := append(strings.Split(work.Agent.Prompt, "\n"), "")
	for step := range strings.SplitSeq(lines[min(len(work.Messages()), len(lines))-1], "; ") {
		verb, rest, _ := strings.Cut(step, " ")
		call := map[string]string{"action": "post", "text": step + " in " + work.Visit}
		switch verb {
		case "take":
			call["action"], call["key"] = verb, rest
		case "report":
			call["key"] = rest
		case "vote":
			call["vote"] = rest
		case "tell":
		case "fail":
			return reply, &agent.Failure{Kind: agent.Provider, Message: "as asked"}
		case "hang":
			<-ctx.Done()
			return reply, ctx.Err()
		case "wait":
			time.Sleep(time.Second)
			continue
		case "echo":
			reply.Text = work.Prompt
			continue
		default:
			continue
		}
		arguments, _ := json.Marshal(call)
		_, _ = work.Tools[0].Run(ctx, arguments) // A refusal is the member's to read.
	}
	return reply, work.Spend(agent.Usage{Cost: 1})
}

func members(scripts ...string) (agents []compose.Agent) {
	for i, script := range scripts {
		agents = append(agents, compose.Agent{Definition: &catalog.Agent{Name: string(rune('a' + i)), Tools: []string{"board"}, Prompt: script}})
	}
	return agents
}

func newPool(budget *agent.Cap) *agent.Pool {
	return agent.NewPool(agent.Config{Drivers: map[string]agent.Driver{agent.Native: scripted{}}, Cap: budget})
}

// play runs a swarm in a bubble, which fails the test if a goroutine is left, and stops it after a minute.
func play(t *testing.T, s swarm.Swarm, budget *agent.Cap) (result compose.Result, outcome *swarm.Outcome) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		pool := newPool(budget)
		result = compose.NewTeam(pool, compose.Options{}).Run(ctx, s, "the goal")
		if len(pool.Live()) > 0 {
			t.Errorf("%v are still open", pool.Live())
		}
	})
	outcome, _ = result.Value.(*swarm.Outcome)
	return result, outcome
}

func TestHowASwarmEnds(t *testing.T) {
	keys := []string{"x", "y"}
	noBoard := members("echo", "fail\necho")
	noBoard[0].Definition.Tools, noBoard[1].Definition.Tools = nil, nil
	for want, s := range map[string]swarm.Swarm{
		"covered, round 1, 2 turns, ":              {Members: members("take x; report x", "report y"), Claims: keys},
		"rounds, round 2, 4 turns, unconverged":    {Members: members("report x", "take y; tell y is done"), Claims: keys, Rounds: 2},
		"agreed, round 2, 4 turns, ":               {Members: members("vote Go", "vote Rust\nvote  go."), Agree: true},
		"rounds, round 3, 9 turns, unconverged":    {Members: members("vote Go", "vote Go", "tell vote Go"), Agree: true},
		"agreed, round 3, 6 turns, ":               {Members: members("vote Go", "fail\nvote C\nvote Go"), Agree: true, Claims: keys},
		"rounds, round 4, 6 turns, unconverged":    {Members: members("vote C\n\nvote Go", "vote Go; fail\nfail"), Agree: true, Rounds: 4},
		"covered, round 3, 5 turns, ":              {Members: members("take x; fail\nfail", "wait; report y\nreport x\nreport x"), Claims: keys},
		"members, round 2, 4 turns, provider":      {Members: members("fail\nfail", "fail\nfail"), Claims: keys},
		"rounds, round 2, 2 turns, ":               {Members: members("tell 1\ntell 2"), Rounds: 2},
		"quiet, round 2, 4 turns, ":                {Members: members("tell 1", "")},
		"quiet, round 2, 3 turns, ":                {Members: noBoard},
		"rounds, round 1, 2 turns, provider":       {Members: members("", "fail"), Rounds: 1},
		"interrupted, round 2, 4 turns, stopped":   {Members: members("report x", "\nhang"), Claims: keys},
		"covered, round 1, 1 turns, ":              {Members: members("report x; report y; hang"), Claims: keys},
		"interrupted, round 3, 2 turns, (a pause)": {Members: members("tell 1\ntell 2\ntell 3")},
		"rounds, round 4, 4 turns, unconverged":    {Members: members("fail\n\nfail"), Claims: keys, Rounds: 4},
	} {
		var budget *agent.Cap
		if strings.HasSuffix(want, "(a pause)") {
			budget = agent.NewCap(0, 2)
		}
		result, outcome := play(t, s, budget)
		got := fmt.Sprintf("%s, round %d, %d turns, %s", outcome.StoppedBy, outcome.Rounds, result.Usage.Turns, result.Kind())
		if result.Halted() {
			got += "(a pause)"
		}
		if got != want {
			t.Errorf("it ended %q, want %q:\n%s", got, want, result.Text)
		}
	}
}

func TestAnInterruptedSwarmGivesAllThatWasSaid(t *testing.T) {
	result, _ := play(t, swarm.Swarm{Members: members("tell 1; echo\ntell 2; echo\ntell 3\nhang"), Rounds: 4}, nil)
	for _, want := range []string{"tell 1 in a#1", "tell 3 in a#1.3", "This is round 1", "This is round 2"} {
		if result.Kind() != agent.Stopped || !strings.Contains(result.Text, want) {
			t.Errorf("it ended with %v, and %q is not in:\n%s", result.Err, want, result.Text)
		}
	}
}

func TestWhatMembersKnewIsOnRecord(t *testing.T) {
	var notices []string
	s := swarm.Swarm{Members: members("take x; tell mine\necho", "wait; take x; report y"), Claims: []string{"x", "y", "z"}, Rounds: 2}
	s.Announce = func(n swarm.Notice) { notices = append(notices, fmt.Sprint(n.Round, " ", n)) }
	_, outcome := play(t, s, nil)
	want := []string{
		`1 a#1 takes "x"`,
		"1 p1, tell from a#1:\n    tell mine in a#1",
		`1 b#1 is refused a take: a#1 holds "x": write to that member, or take another key`,
		"1 p2, result from b#1, on \"y\":\n    report y in b#1",
		"2 a#1 reads p2",
		"2 b#1 reads p1",
		`2 a#1 releases "x"`,
	}
	if diff := cmp.Diff(
		want,
		notices,
	) + cmp.Diff(
		[]string{"x"},
		outcome.Members[0].Released,
	) + cmp.Diff(
		[]string{"x", "z"},
		outcome.Uncovered,
	); diff != "" {
		t.Error(diff)
	}
	for _, part := range []string{"You are a#1, of a#1, b#1", "report y in b#1", `"x": held by a#1`, `"y": done, in p2`, `"z": free`} {
		if task := outcome.Members[0].Text; !strings.Contains(task, part) || strings.Contains(task, "the goal") {
			t.Errorf("the second task lacks %q, or repeats the goal:\n%s", part, task)
		}
	}
}

func TestMembersThatWriteTakeTurns(t *testing.T) {
	writers := members("wait", "wait", "wait")
	if result, _ := play(t, swarm.Swarm{Members: writers}, nil); result.Usage.WallMs != 1000 {
		t.Errorf("three readers took %v ms", result.Usage.WallMs)
	}
	for _, m := range writers {
		m.Definition.Tools = []string{"board", "edit"}
	}
	if result, _ := play(t, swarm.Swarm{Members: writers}, nil); result.Usage.WallMs != 3000 {
		t.Errorf("three writers took %v ms", result.Usage.WallMs)
	}
}

func TestASwarmThatCannotWorkIsRefused(t *testing.T) {
	forgetful, external := members(""), members("", "")
	forgetful[0].Lifetime, external[1].Definition.Backend = compose.PerTask, "claude"
	for want, s := range map[string]swarm.Swarm{
		"not 0":             {},
		"not 65":            {Members: make([]compose.Agent, swarm.MaxMembers+1)},
		"no definition":     {Members: make([]compose.Agent, 1)},
		"negative":          {Members: members(""), Caps: swarm.Caps{Posts: -1}},
		"blank":             {Members: members(""), Claims: []string{" "}},
		"must remember":     {Members: forgetful},
		"b cannot vote":     {Members: external, Agree: true},
		"no member can tak": {Members: external[1:], Claims: []string{"x"}},
	} {
		if result, _ := play(t, s, nil); !strings.Contains(fmt.Sprint(result.Err), want) || result.Usage.Turns > 0 {
			t.Errorf("the error is %v, want %q", result.Err, want)
		}
	}
}

func ExampleSwarm() {
	debate := swarm.Swarm{Members: members("vote SQLite", "vote Postgres\nvote sqlite"), Agree: true}
	result := compose.NewTeam(newPool(nil), compose.Options{}).Run(context.Background(), debate, "Which store should we use?")
	outcome := result.Value.(*swarm.Outcome)
	fmt.Println(outcome.Vote, outcome.Rounds, result.Err)
	// Output: SQLite 2 <nil>
}
