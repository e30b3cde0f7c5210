package html_test

import (
	"fmt"
	"io"
	"regexp"
	"slices"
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
	for _, link := range regexp.MustCompile(`href="#(.*?)"`).FindAllStringSubmatch(out.String(), -1) {
		if link[1] != "top" && strings.Count(out.String(), `id="`+link[1]+`"`) != 1 {
			t.Errorf("%s does not lead to one place", link[0])
		}
	}
	return out.String()
}

func TestTextStaysText(t *testing.T) {
	const text = "\"'></pre></title><script>x()</script><img src=//h>\u202e\x1b"
	failure := &agent.Failure{Kind: agent.Provider, Message: text}
	visit := "scouts[1]/find"
	written := page(t, html.Run{
		Name: text, RerunOf: text, Input: text, Shortfall: text, ChangeNotes: []string{text},
		Diffs: []html.FileDiff{
			{Path: text, Note: text, Hunks: "@@ " + text + "\n+" + text + "\n"},
			{Visit: visit, Path: text, Hunks: "-" + text},
		},
		Progress: progress.New(checktest.Flow(t, nil, "explore"),
			&journal.LifeStart{},
			&journal.Request{Path: visit, Subagent: text, Model: text},
			&journal.VisitEnd{Visit: journal.Visit{Path: visit}, Error: failure, Agent: text, StartMs: 100, WallMs: 200},
			&journal.RunEnd{
				Setback: journal.Setback{Error: failure, Path: text}, Unlanded: []journal.Copy{{Path: text, Branch: text}},
				Usage: agent.Usage{WallMs: 400},
			},
		),
		Transcripts: [][]agent.Entry{nil, {{Type: agent.OpenEntry, Subagent: text, Parent: text}}, {
			{N: 1, Type: agent.OpenEntry, Subagent: text},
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
	wanted := []string{`<pre>provider: &#34;`, `class="removed">-&#34;`, `style="left: 25%; width: 50%"`, `href="#turn-2-1"`, `id="turn-2-1"`}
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

// manyItems returns a run with a check for each item, of which only that of the number bad did not pass.
func manyItems(t testing.TB, items, bad int) html.Run {
	run := progress.New(checktest.Text(t, "---\nname: f\ndescription: d\ninput: [string]\n"+
		"nodes: [{id: each, map-from: input, max: 10000, do: [{id: test, check: t.sh}]}]\n---\n"))
	for i := 1; i <= items; i++ {
		result := map[string]any{"passed": i != bad, "report": fmt.Sprint("report ", i)}
		run.Add(&journal.VisitEnd{Visit: journal.Visit{Path: fmt.Sprintf("each[%d]/test", i)}, OK: true, Output: result})
	}
	run.Add(&journal.VisitEnd{Visit: journal.Visit{Path: "each"}, OK: true})
	run.Add(&journal.RunEnd{OK: true})
	return html.Run{Progress: run}
}

func TestALongRunShowsItsTroubleAndFoldsTheRest(t *testing.T) {
	written := page(t, manyItems(t, 200, 137))
	top, timeline, _ := strings.Cut(written, `id="timeline"`)
	for _, want := range []string{"! ended with bad news", "<b>each[137]/test</b></a>", "<pre>report 137</pre>", `"box bad"`, "! 1 of 200"} {
		if !strings.Contains(top, want) {
			t.Errorf("the top of the page lacks %s", want)
		}
	}
	var open []string
	for _, row := range regexp.MustCompile(`<details open><summary.*? title="(.*?)"`).FindAllStringSubmatch(timeline, -1) {
		open = append(open, row[1])
	}
	if !slices.Equal(open, []string{"each", "each[137]"}) {
		t.Errorf("these rows are open: %q", open)
	}
	if !strings.Contains(timeline, "[1]…[136]") || !strings.Contains(timeline, "[138]…[200]") {
		t.Error("the good items are not in two rows")
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, items := range []int{200, 2000} {
		run := manyItems(b, items, 137)
		b.Run(fmt.Sprint(items), func(b *testing.B) {
			for b.Loop() {
				if err := html.Write(io.Discard, run); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
