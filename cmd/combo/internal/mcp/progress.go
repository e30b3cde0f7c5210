package mcp

import (
	"context"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/combo-flows/combo/cmd/combo/internal/live"
	"github.com/combo-flows/combo/cmd/combo/internal/term"
	"github.com/combo-flows/combo/runner/launch"
)

// heartbeat is the longest silence in a call's progress. Clients give up on a call that is silent for a minute.
const heartbeat = 15 * time.Second

// progress sends each line that is written to it as a notification of one call.
type progress struct {
	notify func(*sdk.ProgressNotificationParams)

	mu    sync.Mutex
	last  sdk.ProgressNotificationParams
	timer *time.Timer
	ended bool
}

// startProgress returns nil when the client asked for none. Whoever starts one stops it.
func startProgress(ctx context.Context, call *sdk.CallToolRequest, first string) *progress {
	token := call.Params.GetProgressToken()
	if token == nil {
		return nil
	}
	p := &progress{last: sdk.ProgressNotificationParams{ProgressToken: token}}
	p.notify = func(params *sdk.ProgressNotificationParams) {
		if ctx.Err() == nil {
			_ = call.Session.NotifyProgress(ctx, params) // A client that has gone cancels the call.
		}
	}
	p.timer = time.AfterFunc(heartbeat, func() { p.say("") })
	p.say(first)
	return p
}

// say sends a message, or with none the last again.
func (p *progress) say(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ended {
		return
	}
	if message != "" {
		p.last.Message = message
	}
	p.last.Progress++
	p.notify(new(p.last))
	p.timer.Reset(heartbeat)
}

func (p *progress) Write(text []byte) (int, error) {
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if line != "" {
			p.say(line)
		}
	}
	return len(text), nil
}

func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ended = true
	p.timer.Stop()
}

// walk runs a life to its end. Its progress is the log that a terminal would show.
func (s *Server) walk(ctx context.Context, call *sdk.CallToolRequest, run *launch.Run) (*launch.Result, error) {
	s.live.Store(run, nil)
	defer s.live.Delete(run)
	progress := startProgress(ctx, call, run.Flow.Name+" is the run "+run.Dir.Name())
	if progress == nil {
		return run.Walk(ctx, nil)
	}
	defer progress.stop()
	view := live.Start(term.New(progress), run.Flow, run.Earlier())
	defer view.Close()
	defer run.Events.Watch(view.See)()
	return run.Walk(ctx, view.Add)
}
