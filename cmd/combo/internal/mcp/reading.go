package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// The tools that only read are the commands of the same purpose, so both always say the same.
// Each has a process of its own, which a cancel can end, and which leaves the runs in this one alone.

// printed returns what a command prints. Faults that it was asked to find are no error of the tool's.
func (s *Server) printed(ctx context.Context, findsFaults bool, stdin string, args ...string) (*sdk.CallToolResult, error) {
	command := exec.CommandContext(ctx, s.Program, args...)
	command.Dir, command.Stdin = s.Project.Dir, strings.NewReader(stdin)
	text, err := command.CombinedOutput()
	if ctx.Err() != nil || command.ProcessState == nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	code := command.ProcessState.ExitCode()
	isError := code != 0 && (code != 1 || !findsFaults)
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(text)}}, IsError: isError}, nil
}

func (s *Server) list(command string) handler[struct{}] {
	return func(ctx context.Context, _ *sdk.CallToolRequest, _ struct{}) (*sdk.CallToolResult, error) {
		result, err := s.printed(ctx, true, "", command)
		if err == nil && !s.Request.TrustProject {
			result.Content = append(result.Content, &sdk.TextContent{Text: "Any that is from the project cannot be run here: " + needsTrust + "."})
		}
		return result, err
	}
}

func (s *Server) listRuns(ctx context.Context, _ *sdk.CallToolRequest, _ struct{}) (*sdk.CallToolResult, error) {
	return s.printed(ctx, true, "", "runs")
}

type checkInput struct {
	Flow string `json:"flow,omitempty" jsonschema:"A flow's name, or the path of a flow, an agent or a folder. The default is all."`
}

func (s *Server) checkFlow(ctx context.Context, _ *sdk.CallToolRequest, in checkInput) (*sdk.CallToolResult, error) {
	return s.printed(ctx, true, "", withOptional([]string{"check", "--scripts", "--"}, in.Flow)...)
}

type planInput struct {
	Flow   string `json:"flow" jsonschema:"A flow's name, or its path."`
	Format string `json:"format,omitempty" jsonschema:"text (the default), json or mermaid."`
}

func (s *Server) planFlow(ctx context.Context, _ *sdk.CallToolRequest, in planInput) (*sdk.CallToolResult, error) {
	return s.printed(ctx, false, "", "plan", "--format="+cmp.Or(in.Format, "text"), "--", in.Flow)
}

type explainInput struct {
	Code string `json:"code,omitempty" jsonschema:"A fault's code, such as copies-needed."`
}

func (s *Server) explainFault(ctx context.Context, _ *sdk.CallToolRequest, in explainInput) (*sdk.CallToolResult, error) {
	return s.printed(ctx, false, "", withOptional([]string{"explain", "--"}, in.Code)...)
}

type dryRunInput struct {
	Flow    string         `json:"flow" jsonschema:"A flow's name, or its path."`
	Input   any            `json:"input,omitempty" jsonschema:"A value of the flow's input type. Without it, one is made up."`
	Answers map[string]any `json:"answers,omitempty" jsonschema:"By node path, an answer, or a list by attempt. The rest are made up."`
	Prompts bool           `json:"prompts,omitempty" jsonschema:"Also show each turn as the model would get it."`
}

func (s *Server) dryRunFlow(ctx context.Context, _ *sdk.CallToolRequest, in dryRunInput) (*sdk.CallToolResult, error) {
	args := []string{"dry-run", "--prompts=" + strconv.FormatBool(in.Prompts)}
	if in.Answers != nil {
		path, err := temporaryJSON(in.Answers)
		if err != nil {
			return nil, err
		}
		defer os.Remove(path)
		args = append(args, "--fill", "--answers="+path)
	}
	args = append(args, "--", in.Flow)
	if in.Input != nil {
		args = append(args, "-")
	}
	return s.printed(ctx, true, inputText(in.Input), args...)
}

func temporaryJSON(value any) (string, error) {
	file, err := os.CreateTemp("", "answers-*.json")
	if err != nil {
		return "", err
	}
	encoder := json.NewEncoder(file)
	encoder.SetIndent("", "  ")
	if err := errors.Join(encoder.Encode(value), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

func withOptional(args []string, last string) []string {
	if last == "" {
		return args
	}
	return append(args, last)
}

// inputText returns a flow's input as the command line has it: a string bare, and anything else as JSON.
func inputText(input any) string {
	if text, ok := input.(string); ok {
		return text
	}
	data, _ := json.Marshal(input) // It came from JSON.
	return string(data)
}
