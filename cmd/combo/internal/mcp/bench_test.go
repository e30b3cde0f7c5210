package mcp_test

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/cmd/combo/internal/mcp"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/gittest"
	"github.com/combo-flows/combo/runner/launch"
)

type instant struct{}

func (instant) Model(*catalog.Agent, agent.Turn) string { return "instant" }

func (instant) Run(_ context.Context, work *agent.Work) (agent.Reply, error) {
	work.Add(agent.Message{Role: agent.AssistantRole, Text: "done"})
	return agent.Reply{Text: "done"}, work.Spend(agent.Usage{Input: 1})
}

// BenchmarkInstantAgent times all that a call adds to an agent that takes no time:
// the client, the protocol, the catalogue, and a conversation made durable on disk.
// It reports the median call, beside the median time that this disk takes to keep one new file.
func BenchmarkInstantAgent(b *testing.B) {
	gittest.Isolate()
	server := mcp.New(mcp.Config{
		Project: project.Options{
			Dir:     gittest.New(b, map[string]string{"a": ""}).Dir,
			Home:    b.TempDir(),
			UserDir: b.TempDir(),
		},
		Backends: []string{agent.Native},
		Request:  launch.Request{Options: launch.Options{Drivers: map[string]agent.Driver{agent.Native: instant{}}}},
	})
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	served := make(chan error)
	go func() { served <- server.Serve(b.Context(), serverIn, serverOut) }()
	client, err := sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil).
		Connect(b.Context(), &sdk.IOTransport{Reader: clientIn, Writer: clientOut}, nil)
	if err != nil {
		b.Fatal(err)
	}
	var calls, floors []time.Duration
	for dir := b.TempDir(); b.Loop(); {
		b.StopTimer()
		floors = append(floors, writeDurably(b, dir))
		b.StartTimer()
		began := time.Now()
		result, err := client.CallTool(
			b.Context(),
			&sdk.CallToolParams{Name: "run_agent", Arguments: map[string]any{"label": "a", "prompt": "go"}},
		)
		if err != nil || result.IsError {
			b.Fatal(err, result)
		}
		calls = append(calls, time.Since(began))
	}
	b.ReportMetric(medianMs(calls), "ms/call")
	b.ReportMetric(medianMs(floors), "ms/file")
	_ = client.Close()
	if err := <-served; err != nil {
		b.Fatal(err)
	}
}

func writeDurably(b *testing.B, dir string) time.Duration {
	began := time.Now()
	file, err := os.CreateTemp(dir, "")
	if err != nil {
		b.Fatal(err)
	}
	_, err = file.WriteString("done")
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		b.Fatal(err)
	}
	// Windows cannot flush a folder.
	if folder, err := os.Open(dir); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
	return time.Since(began)
}

func medianMs(times []time.Duration) float64 {
	slices.Sort(times)
	return agent.Milliseconds(times[len(times)/2])
}
