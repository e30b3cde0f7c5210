package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/launch"
	"github.com/combo-flows/combo/runner/rundir"
	"github.com/combo-flows/combo/runner/script"
)

// What an envelope shows of a script, beside its result. The run directory has all of it.
const (
	mostLogs          = 20
	mostFinished      = 100
	mostFinishedBytes = 40_000
)

type workflowInput struct {
	Name       string `json:"name" jsonschema:"The name in the script's meta."`
	Script     string `json:"script,omitempty" jsonschema:"The JavaScript itself."`
	ScriptPath string `json:"script_path,omitempty" jsonschema:"In place of script, a file in the user's or the project's workflows folder."`
	Args       any    `json:"args,omitempty" jsonschema:"The script's args: any JSON value."`
}

// answer is what one call of a script gave.
type answer struct {
	Label   string `json:"label"`
	Content string `json:"content"`
}

func (s *Server) runWorkflow(ctx context.Context, call *sdk.CallToolRequest, in workflowInput) (*sdk.CallToolResult, error) {
	run, err := s.startScript(ctx, call, in)
	if err != nil {
		return (&envelope{TaskType: workflowTask, Name: in.Name}).refuse(err)
	}
	return s.conduct(ctx, call, run, 0)
}

func (s *Server) startScript(ctx context.Context, call *sdk.CallToolRequest, in workflowInput) (*launch.Run, error) {
	p, err := project.Open(s.Project)
	if err != nil {
		return nil, err
	}
	found, recipe, err := findScript(p, in)
	if err != nil {
		return nil, err
	}
	if found.Name != in.Name {
		return nil, fmt.Errorf("the name is %q, but the script's meta says %q", in.Name, found.Name)
	}
	job := launch.Job{Recipe: &launch.Recipe{Script: recipe}, Input: string(rawArgs(call))}
	return launch.StartJob(ctx, p, job, s.Request)
}

// endScript adds what only a script has to the end of its life.
func (e *envelope) endScript(dir *rundir.Dir, result *script.Result) {
	e.Result = result.Output
	e.Logs = result.Logs[max(len(result.Logs)-mostLogs, 0):]
	if e.Status == completed {
		e.Warnings = append(e.Warnings, result.Absorbed()...)
	}
	// A script that returns nothing has often only forgotten to.
	if e.Result == nil {
		e.Finished = finished(result.Calls)
	}
	if e.Finished != nil && e.Next == "" {
		path := faults.ShortPath(dir.Path) + "/journal.jsonl"
		e.Next = "Use the finished answers, and do not ask for them again. They are whole in " + path + "."
	}
}

// rawArgs returns `args` as the client wrote it, with its keys in their order.
func rawArgs(call *sdk.CallToolRequest) json.RawMessage {
	var arguments struct{ Args json.RawMessage }
	_ = json.Unmarshal(call.Params.Arguments, &arguments) // They have been held against the tool's schema.
	// Some clients send any value of an untyped argument as a string.
	var text string
	if json.Unmarshal(arguments.Args, &text) == nil && strings.IndexAny(strings.TrimSpace(text), "{[") == 0 && json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	return arguments.Args
}

func findScript(p *project.Project, in workflowInput) (*script.Script, *launch.ScriptRecipe, error) {
	var saved script.Saved
	var err error
	switch {
	case in.Script != "" && in.ScriptPath != "":
		err = errors.New("give script or script_path, not both")
	case in.Script != "":
		written, err := script.Parse(source.NewFile("script", in.Script))
		if err != nil {
			return nil, nil, err
		}
		return written, launch.RecipeOf(written), nil
	case in.ScriptPath != "":
		saved, err = script.StoreOf(p).At(in.ScriptPath)
	default:
		saved, err = script.StoreOf(p).Named(in.Name)
	}
	if err != nil {
		return nil, nil, err
	}
	return saved.Script, launch.RecipeOfSaved(saved), nil
}

// finished returns the answers that a script has paid for.
func finished(calls []script.Ended) (answers []answer) {
	for _, call := range calls {
		if call.Err == nil && len(answers) < mostFinished {
			answers = append(answers, answer{call.Label, call.Text})
		}
	}
	for i := range answers {
		answers[i].Content = styled.Clip(answers[i].Content, mostFinishedBytes/len(answers))
	}
	return answers
}
