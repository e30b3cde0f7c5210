package launch_test

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/gittest"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/launch"
)

// What a command shows of this package is tested through the command. These are what only a Go program meets.

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

// instant is a model that answers at once.
type instant struct{}

func (instant) Model(*catalog.Agent, agent.Turn) string { return "instant" }

func (instant) Run(_ context.Context, work *agent.Work) (agent.Reply, error) {
	if err := work.Admit(); err != nil {
		return agent.Reply{}, err
	}
	work.Add(agent.Message{Role: agent.AssistantRole, Text: "done"})
	return agent.Reply{Text: "done"}, work.Spend(agent.Usage{Input: 100, Output: 10})
}

func onInstant() launch.Options {
	return launch.Options{Drivers: map[string]agent.Driver{agent.Native: instant{}}}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t testing.TB, files map[string]string) *project.Project {
	t.Helper()
	return must(project.Open(project.Options{Dir: gittest.New(t, files).Dir, Home: t.TempDir(), UserDir: t.TempDir()}))
}

func TestAProgramStartsAndResumesARun(t *testing.T) {
	p, options := open(t, nil), onInstant()
	options.Budget.MaxTokens, options.Concurrency = 300, 1
	var watched []journal.Entry
	run := must(launch.Start(t.Context(), p, launch.Request{Flow: "explore", Input: "q", Require: "true", Options: options}))
	result := must(run.Walk(t.Context(), func(entry journal.Entry) {
		if _, shownOnly := entry.(*journal.VisitStart); !shownOnly {
			watched = append(watched, entry)
		}
	}))
	if journaled := must(run.Dir.Entries()); result.Paused != agent.Budget || len(watched) != len(journaled) {
		t.Fatalf("it ended %+v, and %d of %d entries were watched", result.RunEnd, len(watched), len(journaled))
	}

	options.Budget.MaxTokens = launch.NoCap
	run = must(launch.Resume(t.Context(), p, must(launch.Newest(t.Context(), p)), nil, options))
	result = must(run.Walk(t.Context(), nil))
	got := []any{len(run.Resumed.Kept), result.Output, result.Unmet, result.Usage.Tokens(), result.Total.Tokens()}
	if diff := cmp.Diff([]any{3, "done", "", agent.Figure(110), agent.Figure(440)}, got); diff != "" {
		t.Error(diff)
	}
}

func TestPortsThatAreLeftOut(t *testing.T) {
	p, options := open(t, map[string]string{".pi/checks/test.sh": "true\n"}), onInstant()
	options.NoChecks, options.NoGit = true, true
	_, err := launch.Start(t.Context(), p, launch.Request{Flow: "build", Input: "x", Options: options})
	found, _ := errors.AsType[launch.Faults](err)
	var got []string
	for _, fault := range found {
		got = append(got, string(fault.Code)+" "+fault.At)
	}
	if diff := cmp.Diff([]string{"check-port-missing deliver/tests.check", "git-port-missing deliver/work.copies"}, got); diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestAnInputOfAnotherType(t *testing.T) {
	_, err := launch.Start(t.Context(), open(t, nil), launch.Request{Flow: "explore", Input: 3.0, Options: onInstant()})
	if !errors.As(err, new(*runner.BadValue)) {
		t.Errorf("got %v", err)
	}
}
