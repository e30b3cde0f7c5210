package launch_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/compose"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/launch"
	"github.com/combo-flows/combo/runner/rundir"
	"github.com/combo-flows/combo/runner/swarm"
)

// counting answers with the number of messages so far, and hangs when its prompt says so.
type counting struct{}

func (counting) Model(*catalog.Agent, agent.Turn) string { return "counting" }

func (counting) Run(ctx context.Context, work *agent.Work) (agent.Reply, error) {
	if strings.Contains(work.Prompt, "<hang>") {
		<-ctx.Done()
		return agent.Reply{}, ctx.Err()
	}
	return agent.Reply{Text: strconv.Itoa(len(work.Messages()))}, work.Spend(agent.Usage{Cost: 1})
}

// shadowing returns a project whose `reviewer` can run commands.
func shadowing(t testing.TB) *project.Project {
	return open(t, map[string]string{".pi/agents/reviewer.md": "---\nname: reviewer\ndescription: d\ntools: bash\n---\nGo.\n"})
}

func runJob(ctx context.Context, t testing.TB, p *project.Project, workflow compose.Workflow) (*launch.Run, *launch.Result) {
	t.Helper()
	// A goroutine that waits on a socket would keep a bubble's clock from moving.
	request := launch.Request{Options: launch.Options{Drivers: map[string]agent.Driver{agent.Native: counting{}}, NoAttach: true}}
	run, err := launch.StartJob(ctx, p, launch.Job{Workflow: workflow, Input: "go"}, request)
	if err != nil {
		t.Fatal(err)
	}
	result, err := run.Walk(ctx, nil)
	if err != nil {
		t.Fatal(err)
	}
	return run, result
}

func TestARepositorysAgentsAreLoadedOnlyWhenAsked(t *testing.T) {
	p := shadowing(t)
	own, err := launch.OwnAgents(p)
	if err != nil || own.Get("reviewer").Definition.Origin != catalog.Shipped {
		t.Errorf("the user's own reviewer is %+v, %v", own.Get("reviewer").Definition, err)
	}
	// One that a Func spawns is held to the same rule as one that is listed.
	_, result := runJob(t.Context(), t, p, compose.Func(launch.ProjectAgents(p).Get("reviewer").Run))
	if !errors.As(result.Work.Err, new(*runner.Refusal)) || result.Total.Cost != 0 {
		t.Errorf("the project's reviewer ended with %v", result.Work.Err)
	}
}

func TestAModelDeepInAWorkflowIsCheckedFirst(t *testing.T) {
	p := shadowing(t)
	first, last := launch.ProjectAgents(p).Get("scout"), launch.ProjectAgents(p).Get("scout")
	first.Model, last.Model = "ollama/m", "nobody/m"
	_, err := launch.StartJob(t.Context(), p, launch.Job{Workflow: compose.Chain{first, compose.Each(last, "x")}}, launch.Request{})
	if _, statErr := os.Stat(rundir.Home(p.Root)); !strings.Contains(fmt.Sprint(err), "nobody") || statErr == nil {
		t.Errorf("the error is %v, and that of looking for runs %v", err, statErr)
	}
}

// The bubble fails the test if a goroutine is left.
func TestACancelledJobLeavesItsAnswersAndNothingElse(t *testing.T) {
	p := shadowing(t)
	scout, member := launch.ProjectAgents(p).Get("scout"), launch.ProjectAgents(p).Get("member").With("<hang>")
	for _, hanging := range []compose.Workflow{member, launch.Session{Key: "k", Agent: member},
		swarm.Swarm{Members: []compose.Agent{member, member}}} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			run, result := runJob(ctx, t, p, compose.Chain{scout, hanging})
			entries, _ := run.Dir.Entries()
			var outputs []any
			for _, entry := range entries {
				if end, ok := entry.(*journal.VisitEnd); ok && end.OK {
					outputs = append(outputs, end.Output)
				}
			}
			if got := fmt.Sprintln(
				result.Error.Kind,
				result.Usage.Cost,
				outputs,
				run.Pool.Live(),
				run.Dir.Live(),
			); got != "stopped 1 [1] [] false\n" {
				t.Errorf("%T left %s", hanging, got)
			}
		})
	}
}

func TestATurnThatCouldNotDoItsWorkSpendsNothing(t *testing.T) {
	p := shadowing(t)
	scout := launch.ProjectAgents(p).Get("scout")
	team := compose.NewTeam(agent.NewPool(agent.Config{Drivers: map[string]agent.Driver{agent.Native: counting{}}}), compose.Options{})
	if result := team.Run(t.Context(), launch.Session{Key: "k", Agent: scout}, "go"); !result.Halted() || result.Usage.Turns > 0 {
		t.Errorf("a session with no project to keep it ended with %+v", result)
	}
	scout.Dir = p.Abs("missing")
	if _, result := runJob(t.Context(), t, p, scout); !errors.Is(result.Work.Err, os.ErrNotExist) || result.Total.Cost != 0 {
		t.Errorf("an agent with no tree ended with %v", result.Work.Err)
	}
}

func TestASessionTakesOneTurnAtATime(t *testing.T) {
	p := shadowing(t)
	session := launch.Session{Key: "k", Agent: launch.ProjectAgents(p).Get("scout")}
	run, result := runJob(t.Context(), t, p, compose.Chain{session, session})
	if past, err := launch.Read(run.Dir); err != nil || result.Work.Text != "2" || len(past.Progress.Summary().Visits) != 2 {
		t.Errorf("two turns in one run gave %+v, %v", result.Work, err)
	}
	held, err := rundir.OpenSession(p.Root, "k")
	if err != nil {
		t.Fatal(err)
	}
	_, result = runJob(t.Context(), t, p, session)
	if !errors.Is(result.Work.Err, rundir.ErrLive) {
		t.Errorf("a session that is held gave %+v", result.Work)
	}
	if err := held.Close(); err != nil {
		t.Fatal(err)
	}
}

func TestASessionKeepsWhatAKilledTurnWrote(t *testing.T) {
	// With a gap, as after a power cut, the killed turn is left out.
	for gap, want := range []string{"3", "2"} {
		p := shadowing(t)
		session := launch.Session{Key: "k", Agent: launch.ProjectAgents(p).Get("scout")}
		runJob(t.Context(), t, p, session)
		killed := must(rundir.OpenSession(p.Root, "k"))
		unended := agent.Entry{
			N:       len(killed.Earlier) + 1 + gap,
			Type:    agent.MessageEntry,
			Message: &agent.Message{Role: agent.UserRole, Text: "go"},
		}
		if err := errors.Join(killed.Append(unended), killed.Close()); err != nil {
			t.Fatal(err)
		}
		if _, result := runJob(t.Context(), t, p, session); result.Work.Text != want {
			t.Errorf("after a gap of %d, the next turn gave %+v", gap, result.Work)
		}
	}
}

func TestStepsThatEndTogetherAllJoinTheChain(t *testing.T) {
	p := shadowing(t)
	var adding sync.WaitGroup
	for range 8 {
		adding.Go(func() {
			if _, err := rundir.AppendStep(p.Root, rundir.Step{Usage: agent.Usage{Cost: 1}}); err != nil {
				t.Error(err)
			}
		})
	}
	adding.Wait()
	if chain, err := launch.ReadChain(t.Context(), p); err != nil || chain.Total().Cost != 8 || chain.Find("last").N != 8 {
		t.Errorf("the chain is %+v, %v", chain, err)
	}
}

// BenchmarkJobOf1000Turns reports the cost of one instant turn with its journal entries and its durable transcript.
func BenchmarkJobOf1000Turns(b *testing.B) {
	p, tasks := shadowing(b), make([]string, 1000)
	for b.Loop() {
		if _, result := runJob(
			b.Context(),
			b,
			p,
			compose.Each(launch.ProjectAgents(p).Get("scout"), tasks...),
		); result.Total.Turns != len(
			tasks,
		) {
			b.Fatal(result.Work.Err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(tasks)), "µs/turn")
}
