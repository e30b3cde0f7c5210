package html_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/combo-flows/combo/check/checktest"
	"github.com/combo-flows/combo/plan/html"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/progress"
)

func page(t *testing.T, run html.Run) string {
	t.Helper()
	var out strings.Builder
	if err := html.Write(&out, run); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTextStaysText(t *testing.T) {
	const text = "\"'></pre></title><script>x()</script><img src=//h>\u202e\x1b"
	failure := &agent.Failure{Kind: agent.Provider, Message: text}
	visit := "scouts[1]/find"
	written := page(t, html.Run{
		Name: text, Input: text,
		Progress: progress.New(checktest.Flow(t, nil, "explore"),
			&journal.LifeStart{},
			&journal.Request{Path: visit, Subagent: text, Model: text},
			&journal.VisitEnd{Visit: journal.Visit{Path: visit}, Error: failure, Agent: text, StartMs: 100, WallMs: 200},
			&journal.RunEnd{
				Setback: journal.Setback{Error: failure, Path: text}, Unlanded: []journal.Copy{{Path: text, Branch: text}},
				Usage: agent.Usage{WallMs: 400},
			},
		),
		Transcripts: [][]agent.Entry{nil, {
			{N: 1, Type: agent.OpenEntry, Subagent: text, Parent: text},
			{Type: agent.TurnEntry, Visit: visit, Model: text},
			{Type: agent.StateEntry, Key: agent.SystemPrompt, Text: "system " + text},
			{Type: agent.MessageEntry, Message: &agent.Message{Role: agent.UserRole, Text: "prompt " + text}},
			{Type: agent.MessageEntry, Message: &agent.Message{
				Role: agent.AssistantRole, Text: "reply " + text, Thinking: "thought " + text,
				Calls: []agent.Call{{Tool: text, Arguments: "arguments " + text}},
			}},
			{Type: agent.MessageEntry, Message: &agent.Message{Role: agent.ToolRole, Tool: text, Text: "result " + text}},
			{Type: agent.CompactionEntry, Text: "summary " + text},
			{Type: agent.TurnEndEntry, Error: failure},
		}},
	})
	if found := regexp.MustCompile("<script|<img|<link|\u202e|\x1b|ZgotmplZ|href=\"[^#]").FindString(written); found != "" {
		t.Errorf("the page holds %q", found)
	}
	wanted := []string{`in full</summary><pre>&#34;`, `style="left: 25%; width: 50%"`, `href="#turn-1-1"`, `id="turn-1-1"`}
	for _, part := range []string{"system", "prompt", "reply", "thought", "arguments", "result", "summary"} {
		wanted = append(wanted, "<pre>"+part+" &#34;&#39;&gt;&lt;/pre&gt;")
	}
	for _, want := range wanted {
		if !strings.Contains(written, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
}

func TestARunThatNeverStartedShowsItsPlan(t *testing.T) {
	written := page(t, html.Run{Progress: progress.New(checktest.Flow(t, nil, "build-attended"))})
	if !strings.Contains(written, "<b>review</b>") || strings.Contains(written, "NaN") {
		t.Error(written)
	}
}
