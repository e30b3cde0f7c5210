package attach_test

import (
	"context"
	"errors"
	"net"
	"os"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/attach"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/rundir"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// deaf is a backend that takes no steer, and answers only when it is stopped.
type deaf struct{ began chan struct{} }

func (deaf) Model(*catalog.Agent, agent.Turn) string { return "deaf" }

func (d deaf) Run(ctx context.Context, _ *agent.Work) (agent.Reply, error) {
	close(d.began)
	<-ctx.Done()
	return agent.Reply{}, ctx.Err()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func serve(t testing.TB, pool *agent.Pool) (*attach.Server, attach.Client) {
	run := must(rundir.Create("", rundir.Manifest{Flow: "job", Job: true, Root: t.TempDir()}, &rundir.Snapshot{}))
	t.Cleanup(func() { _ = run.Close() })
	server := attach.NewServer(run, pool)
	server.Listen()
	t.Cleanup(server.Close)
	return server, attach.Client{Dir: run.Dir}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("the error is %v, want %q", err, text)
	}
}

func TestASteerThatCannotBeHonouredIsRefused(t *testing.T) {
	driver := deaf{make(chan struct{})}
	pool := agent.NewPool(agent.Config{Drivers: map[string]agent.Driver{"codex": driver}})
	_, client := serve(t, pool)
	session := must(pool.Open(t.Context(), agent.Spec{Name: "a#1", Agent: &catalog.Agent{Name: "a", Backend: "codex"}}))
	wantError(t, client.Steer(t.Context(), "a#1", "hello"), "is not in a turn")
	wantError(t, client.Stop(t.Context(), "a#1"), "is not in a turn")

	ended := make(chan agent.Result)
	go func() { ended <- session.Ask(t.Context(), agent.Turn{Visit: "v", Prompt: "Go."}) }()
	<-driver.began
	wantError(t, client.Steer(t.Context(), "a#1", "hello"), "the backend `codex`, which takes no message")
	wantError(t, client.Steer(t.Context(), "a#1", strings.Repeat("\x01", 1<<20)), "1 to 65536 bytes")
	if err := client.Stop(t.Context(), must(client.Find(t.Context(), "v"))); err != nil {
		t.Fatal(err)
	}
	wantError(t, (<-ended).Err, "stopped")
}

func TestNoWatcherHoldsUpTheRun(t *testing.T) {
	const entries = 5000 // far more than a socket holds
	server, client := serve(t, agent.NewPool(agent.Config{}))
	socket := client.Dir.Socket().Path
	silent := must(net.Dial("unix", socket))
	defer silent.Close()
	server.Add(&journal.LifeStart{})

	type outcome struct {
		got int
		err error
	}
	// watch joins, and then reads nothing until wake is closed.
	watch := func(ctx context.Context, wake <-chan struct{}, full chan<- struct{}) <-chan outcome {
		joined, ended := make(chan struct{}), make(chan outcome, 1)
		go func() {
			got := 0
			err := client.Watch(ctx, func([]journal.Entry) { close(joined); <-wake }, func(journal.Entry) {
				got++
				if got == entries {
					close(full)
				}
			}, func(agent.Event) {})
			ended <- outcome{got, err}
		}()
		<-joined
		return ended
	}
	gone, vanish := context.WithCancel(t.Context())
	late, never, full := make(chan struct{}), make(chan struct{}), make(chan struct{})
	vanished, slow, stuck := watch(gone, gone.Done(), nil), watch(t.Context(), late, full), watch(t.Context(), never, nil)
	vanish()
	<-vanished
	for range entries {
		server.Add(&journal.Steer{Path: "v", Text: strings.Repeat("x", 200)})
		server.See(agent.Event{Type: agent.TextDelta, Subagent: "a#1", Text: "x"})
	}
	close(late)
	<-full
	server.Close()
	close(never)
	if got := <-slow; got.got != entries {
		t.Errorf("the slow watcher ended with %+v", got)
	}
	if got := <-stuck; !errors.Is(got.err, attach.ErrLost) {
		t.Errorf("the stuck watcher ended with %+v", got)
	}
	if _, err := os.Stat(socket); err == nil {
		t.Errorf("%s is left", socket)
	}
}

// BenchmarkAttach times a watcher from its dial until it has the 1,000 entries that a run has so far.
func BenchmarkAttach(b *testing.B) {
	server, client := serve(b, agent.NewPool(agent.Config{}))
	for range 1000 {
		server.Add(&journal.Steer{Path: "v", Text: "leave the tests alone"})
	}
	for b.Loop() {
		ctx, leave := context.WithCancel(b.Context())
		err := client.Watch(ctx, func([]journal.Entry) { leave() }, nil, nil)
		leave()
		if !errors.Is(err, context.Canceled) {
			b.Fatal(err)
		}
	}
}
