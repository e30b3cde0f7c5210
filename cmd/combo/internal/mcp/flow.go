package mcp

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/launch"
	"github.com/combo-flows/combo/runner/rundir"
)

type flowInput struct {
	Flow  string `json:"flow" jsonschema:"A flow's name, or its path."`
	Input any    `json:"input" jsonschema:"A value of the flow's input type: most take a string."`
}

type resumeInput struct {
	Run   string  `json:"run" jsonschema:"The run's name, from an answer or from list_runs."`
	Reply *string `json:"reply,omitempty" jsonschema:"The user's answer to the question that the run paused at: a label, yes, no or text."`
}

func (s *Server) runFlow(ctx context.Context, call *sdk.CallToolRequest, in flowInput) (*sdk.CallToolResult, error) {
	if call.Params.RequestState != "" {
		return s.takeAnswer(ctx, call)
	}
	e := &envelope{TaskType: flowTask, Name: in.Flow}
	run, err := s.startFlow(ctx, call, in)
	if err != nil {
		return e.refuse(err)
	}
	return s.conduct(ctx, call, run, 0)
}

func (s *Server) startFlow(ctx context.Context, call *sdk.CallToolRequest, in flowInput) (*launch.Run, error) {
	p, err := project.Open(s.Project)
	if err != nil {
		return nil, err
	}
	checked, err := p.Flow(in.Flow)
	if err != nil {
		return nil, err
	}
	if checked.Flow == nil {
		return nil, launch.Faults(checked.Faults)
	}
	request := s.Request
	request.Flow, request.Input, request.Person = in.Flow, in.Input, personOf(call)
	// Some clients send any value of an untyped argument as a string.
	if text, ok := in.Input.(string); ok {
		if request.Input, err = runner.ParseInput(checked.Flow, text); err != nil {
			return nil, err
		}
	}
	return launch.Start(ctx, p, request)
}

func (s *Server) resumeFlow(ctx context.Context, call *sdk.CallToolRequest, in resumeInput) (*sdk.CallToolResult, error) {
	if call.Params.RequestState != "" {
		return s.takeAnswer(ctx, call)
	}
	e := &envelope{TaskType: flowTask, Run: in.Run}
	p, dir, err := s.findRun(in.Run)
	if err != nil {
		return e.refuse(err)
	}
	return s.resume(ctx, call, p, dir, in.Reply, 0)
}

// findRun returns one of the project's own runs.
func (s *Server) findRun(name string) (*project.Project, *rundir.Dir, error) {
	p, err := project.Open(s.Project)
	if err != nil {
		return nil, nil, err
	}
	dir, err := rundir.Open(filepath.Join(rundir.Home(p.Root), name))
	if name != filepath.Base(name) || !filepath.IsLocal(name) || errors.Is(err, rundir.ErrNotARun) {
		return nil, nil, fmt.Errorf("there is no run %q here; list_runs names those that there are", name)
	}
	if err != nil {
		return nil, nil, err
	}
	return p, dir, nil
}

func (s *Server) resume(
	ctx context.Context, call *sdk.CallToolRequest, p *project.Project, dir *rundir.Dir, reply *string, round int,
) (*sdk.CallToolResult, error) {
	if err := s.desks.release(ctx, dir.Name()); err != nil {
		return nil, err
	}
	options := s.Request.Options
	options.Person = personOf(call)
	run, err := launch.Resume(ctx, p, dir, reply, options)
	if err != nil {
		return envelopeOf(dir).refuse(err)
	}
	return s.conduct(ctx, call, run, round)
}

func envelopeOf(dir *rundir.Dir) *envelope {
	return &envelope{TaskType: taskTypeOf(dir), Name: dir.Flow, Run: dir.Name()}
}

// conduct walks a life, and answers with its end. round counts the questions that the call has already come back from.
func (s *Server) conduct(ctx context.Context, call *sdk.CallToolRequest, run *launch.Run, round int) (*sdk.CallToolResult, error) {
	e := envelopeOf(run.Dir)
	result, err := s.walk(ctx, call, run)
	if err != nil {
		e.Next = resumeHint
		e.end(journal.SetbackOf(err))
		return e.answer()
	}
	if result.Question != nil && asksByRetry(call) && round < mostRounds {
		return askByRetry(pending{run.Dir.Name(), result.Path, round + 1}, result.Question)
	}
	e.endRun(run.Dir, result)
	switch {
	case result.Script != nil:
		e.endScript(run.Dir, result.Script)
	case run.Dir.Job && result.Work.Text != "":
		e.Content = &result.Work.Text
	case !run.Dir.Job && result.Output != nil:
		e.Result = types.Marshal(result.Output, run.Flow.Output(), "")
	}
	return e.answer()
}
