// Package mcp offers agents, flows and scripts as tools, over the Model Context Protocol.
//
// It holds no rule of running: a tool reads its arguments, starts or resumes a run
// through package launch under the server's [launch.Policy], and returns one envelope.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/launch"
)

// Config is what the person who started the server chose.
type Config struct {
	Version string
	Project project.Options
	// Request holds for every run. Its concurrency and its budget are for all of them together.
	Request launch.Request
	// Backends are those that an agent may run on.
	Backends []string
	// Program is the path of `combo`, whose commands are the tools that only read.
	Program string
}

// Server serves one client.
type Server struct {
	Config
	catalogue catalogue
	desks     desks
	// sessions lets the calls that name one conversation take turns.
	sessions agent.Kept[string, struct{}]
	// live holds each [*launch.Run] that is being walked.
	live sync.Map
}

const needsTrust = "the user must first start `combo mcp` with --trust-project"

// New returns a server that has started nothing.
func New(config Config) *Server {
	request := &config.Request
	request.Limit, request.SharedModel = agent.NewLimit(request.Concurrency), true
	if budget := request.Budget; budget.MaxTokens > 0 || budget.MaxCost > 0 {
		request.Cap = agent.NewCap(max(budget.MaxTokens, 0), max(budget.MaxCost, 0))
	}
	// Checks are the repository's scripts, whatever a run's manifest says of where they came from.
	request.NoChecks = !request.TrustProject
	request.Policy = launch.Policy{OwnFilesOnly: !request.TrustProject, Remedy: needsTrust, Backends: config.Backends}
	return &Server{Config: config, desks: desks{open: map[deskKey]*desk{}, byRun: map[string]*desk{}}}
}

// Serve answers a client until it goes, or ctx is done. It then stops every call, and waits for them.
func (s *Server) Serve(ctx context.Context, in io.ReadCloser, out io.WriteCloser) error {
	server := sdk.NewServer(&sdk.Implementation{Name: "combo", Version: s.Version}, &sdk.ServerOptions{
		Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	server.AddReceivingMiddleware(endingWith(ctx), withoutNulls)
	s.addRunningTools(server)
	s.addReadingTools(server)
	err := server.Run(ctx, transport(in, out))
	if ctx.Err() != nil || errors.Is(err, io.EOF) {
		err = nil
	}
	return errors.Join(err, s.desks.close())
}

// endingWith cancels each request when the server's context is done, which the SDK only waits out.
func endingWith(server context.Context) sdk.Middleware {
	return func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(server, cancel)()
			return next(ctx, method, request)
		}
	}
}

// Kill ends every process of every run at once, for a program that is about to exit.
func (s *Server) Kill() {
	for key := range s.live.Range {
		if run, ok := key.(*launch.Run); ok {
			run.Kill()
		}
	}
}

// handler is a tool. Its error is shown to the model, as one that it can act on.
type handler[In any] func(context.Context, *sdk.CallToolRequest, In) (*sdk.CallToolResult, error)

// addTool adds a tool whose input schema is that of In. A panic in it fails that call alone.
func addTool[In any](server *sdk.Server, tool *sdk.Tool, handle handler[In]) {
	sdk.AddTool(server, tool, func(ctx context.Context, call *sdk.CallToolRequest, in In) (result *sdk.CallToolResult, _ any, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("a bug in combo ended this call: %v", cause)
			}
		}()
		result, err = handle(ctx, call, in)
		return result, nil, err
	})
}
