package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/model/modeltest"
	"github.com/combo-flows/combo/runner/rundir"
)

// TestMCPStops ends a call of each tool in each way, while its second turn waits for the model.
func TestMCPStops(t *testing.T) {
	t.Parallel()
	calls := map[string]arguments{
		"run_agent":    {"label": "a", "prompt": "> hang"},
		"run_flow":     {"flow": "two", "input": "> once hang"},
		"run_workflow": {"name": "s", "script": scriptMeta + `await run_agent("> say paid"); await run_agent("> hang")`},
	}
	for _, how := range []string{"cancel", "disconnect", "signal"} {
		for tool, in := range calls {
			t.Run(how+" "+tool, func(t *testing.T) {
				t.Parallel()
				if how == "signal" && runtime.GOOS == "windows" {
					t.Skip("Windows has no such signal")
				}
				stopCall(t, how, tool, in)
			})
		}
	}
}

func stopCall(t *testing.T, how, tool string, in arguments) {
	hanging, model := make(chan context.Context, 1), obedient()
	w := newWorld(t, twoSteps(), func(r modeltest.Request) modeltest.Reply {
		reply := model(r)
		if reply.Hang {
			hanging <- r.Context
		}
		return reply
	})
	server := exec.Command("combo", "mcp", "--trust-project")
	server.Dir, server.Env, server.Stderr = w.Dir, w.env, os.Stderr
	stdin, _ := server.StdinPipe()
	stdout, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).
		Connect(t.Context(), &sdk.IOTransport{Reader: stdout, Writer: stdin}, nil)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() { _, _ = session.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: in}) }()
	request := <-hanging
	switch how {
	case "cancel":
		cancel()
		<-request.Done()
		served{session, t}.expect("run_agent", arguments{"label": "a", "prompt": "> say alive"}, "alive")
		_ = stdin.Close()
	case "disconnect":
		_ = stdin.Close()
	case "signal":
		_ = server.Process.Signal(syscall.SIGTERM)
	}
	if err := server.Wait(); err != nil {
		t.Fatal(err)
	}
	runs, _ := rundir.List(rundir.Home(w.Dir))
	first := runs[len(runs)-1]
	entries, _ := first.Entries()
	var ends []string
	for _, end := range entriesOf[*journal.VisitEnd](entries) {
		ends = append(ends, fmt.Sprint(end.Output, " ", end.Error))
	}
	wasStopped := func(end string) bool { return strings.HasPrefix(end, "<nil> ") && strings.Contains(end, "stopped") }
	if !slices.ContainsFunc(ends, wasStopped) || tool != "run_agent" && ends[0] != "paid <nil>" {
		t.Errorf("the visits ended as %q", ends)
	}
	same(t, "the ends of the run", len(entriesOf[*journal.RunEnd](entries)), 1)
	if tool == "run_flow" {
		before := len(w.server.Requests())
		w.serve("", nil).expect("resume_flow", arguments{"run": first.Name()}, `"result":"done"`)
		same(t, "the requests of the resume", len(w.server.Requests())-before, 1)
	}
}
