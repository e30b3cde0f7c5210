package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/model/modeltest"
)

// TestReplyScripts runs transcripts of real runs on a [wayward] model, which is
// lab/m, responses/m or messages/m by its wire format. The first is the default.
func TestReplyScripts(t *testing.T) {
	params := runParams("testdata/run/replies")
	params.Setup = func(env *testscript.Env) error {
		server := modeltest.Start(wayward)
		env.Defer(server.Close)
		env.Values["server"] = server
		if err := isolate(env); err != nil {
			return err
		}
		dir := filepath.Join(env.Getenv("HOME"), ".pi", "agent")
		if err := configureLab(env.Getenv("HOME"), server.URL); err != nil {
			return err
		}
		models := fmt.Sprintf(`{"providers": {"lab": {"baseUrl": %[1]q}, "responses": {"baseUrl": %[1]q, "api": "openai-responses"},
			"messages": {"baseUrl": %[1]q, "api": "anthropic-messages"}}}`, server.URL)
		return os.WriteFile(filepath.Join(dir, "models.json"), []byte(models), 0o600)
	}
	testscript.Run(t, params)
}

// wayward gives the replies that its first prompt lists between « and », with | between them, and then the last for ever:
//
//	say TEXT, think TEXT    in which \n is a new line
//	stop REASON[=TEXT]      ends for that reason
//	call TOOL ARGUMENTS
//	echo                    says the last message
//	grep                    looks for something new
func wayward(r modeltest.Request) modeltest.Reply {
	_, script, _ := strings.Cut(r.Messages[0].Text, "«")
	steps := strings.Split(script[:max(strings.LastIndex(script, "»"), 0)], "|")
	replies := 0
	for _, m := range r.Messages {
		if m.Role == agent.AssistantRole {
			replies++
		}
	}
	verb, rest, _ := strings.Cut(steps[min(replies, len(steps)-1)], " ")
	text := strings.ReplaceAll(rest, `\n`, "\n")
	switch verb {
	case "think":
		return modeltest.Reply{Thinking: text}
	case "stop":
		reason, said, _ := strings.Cut(text, "=")
		return modeltest.Reply{Stop: reason, Text: said}
	case "call":
		tool, arguments, _ := strings.Cut(rest, " ")
		return modeltest.Call(tool, arguments)
	case "echo":
		return modeltest.Text(r.Messages[len(r.Messages)-1].Text)
	case "grep":
		return modeltest.Call("grep", map[string]string{"pattern": fmt.Sprint("needle", r.N), "path": "hay"})
	}
	return modeltest.Text(text)
}
