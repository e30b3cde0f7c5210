package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
)

// The protocol before and after questions became a call's result.
const (
	olderProtocol = "2025-11-25"
	newerProtocol = "2026-07-28"
)

func connect(ctx context.Context, server *exec.Cmd, protocol string, options *sdk.ClientOptions) (*sdk.ClientSession, error) {
	client := sdk.NewClient(&sdk.Implementation{Name: "test"}, options)
	return client.Connect(ctx, &sdk.CommandTransport{Command: server}, &sdk.ClientSessionOptions{ProtocolVersion: protocol})
}

func textOf(result *sdk.CallToolResult) string {
	var text strings.Builder
	for _, content := range result.Content {
		text.WriteString(content.(*sdk.TextContent).Text + "\n")
	}
	return text.String()
}

// serve starts `combo mcp` in place of any earlier one, for a client that shows no forms: `serve --trust-project`.
func serve(ts *testscript.TestScript, _ bool, args []string) {
	session := ts.Value("session").(**sdk.ClientSession)
	if *session != nil {
		ts.Check((*session).Close())
	}
	server := exec.Command("combo", append([]string{"mcp"}, args...)...)
	server.Dir, server.Stderr = ts.MkAbs("."), os.Stderr
	for _, name := range []string{"PATH", "SYSTEMROOT", "TMPDIR", "HOME", "USERPROFILE", "LAB_KEY", "GIT_CONFIG_NOSYSTEM",
		"GIT_CEILING_DIRECTORIES"} {
		server.Env = append(server.Env, name+"="+ts.Getenv(name))
	}
	opened, err := connect(context.Background(), server, "", nil)
	ts.Check(err)
	*session = opened
	ts.Defer(func() { _ = opened.Close() })
}

// call calls a tool, prints its answer, and sets $KEY and $RUN from that: `call run_agent label=a prompt=@file args:=[1]`.
// With !, the answer must be an error.
func call(ts *testscript.TestScript, negated bool, args []string) {
	arguments := map[string]any{}
	for _, argument := range args[1:] {
		name, value, _ := strings.Cut(argument, "=")
		if file, ok := strings.CutPrefix(value, "@"); ok {
			value = ts.ReadFile(file)
		}
		if name, isJSON := strings.CutSuffix(name, ":"); isJSON {
			arguments[name] = json.RawMessage(value)
		} else {
			arguments[name] = value
		}
	}
	result, err := (*ts.Value("session").(**sdk.ClientSession)).CallTool(
		context.Background(),
		&sdk.CallToolParams{Name: args[0], Arguments: arguments},
	)
	ts.Check(err)
	_, _ = ts.Stdout().Write([]byte(textOf(result)))
	if result.IsError != negated {
		ts.Fatalf("isError is %v: %s", result.IsError, textOf(result))
	}
	fields, _ := result.StructuredContent.(map[string]any)
	for variable, field := range map[string]string{"KEY": "session_key", "RUN": "run"} {
		if value, ok := fields[field].(string); ok {
			ts.Setenv(variable, value)
		}
	}
}

// TestMCPScripts runs transcripts of `combo mcp` and `combo script`, on the model of [TestRunScripts].
func TestMCPScripts(t *testing.T) {
	params := runParams("testdata/mcp")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Values["session"] = new(*sdk.ClientSession)
		// This makes the work folder the project's root, whatever lies above it.
		return errors.Join(setup(env), os.MkdirAll(filepath.Join(env.WorkDir, ".pi"), 0o700))
	}
	params.Cmds["serve"], params.Cmds["call"] = serve, call
	testscript.Run(t, params)
}
