package lsp

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/dryrun"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/rundir"
	"github.com/combo-flows/combo/runner/sites"
)

const watchedFlow = `---
name: f
description: Asks, calls and decides
input: string
nodes:
  - id: look
    agent: scout
  - { id: call, flow: g, input: look }
  - { id: sure, ask: "Go on?", confirm: true }
  - id: act
    choice:
      - when: input == "never"
        do: [{ id: test, check: make test }]
    default: []
---
## look
Look.
`

// pastRun makes a run directory of a flow, held as by a live process. It returns the journal that the run is to have,
// which is a dry run's with one dollar spent on each turn.
func (e *editor) pastRun(name string) (*rundir.Writer, []journal.Entry) {
	e.Helper()
	p, err := project.Open(project.Options{Dir: e.dir, Home: e.path("home"), UserDir: e.path("home/user")})
	e.must(err)
	checked := p.Checker.Flow(name)
	if checked.Flow == nil {
		e.Fatal(checked.Faults)
	}
	ran, err := dryrun.Run(context.Background(), sites.Of(checked.Flow), dryrun.Options{Input: "a task"})
	e.must(err)
	for _, entry := range ran.Journal {
		switch entry := entry.(type) {
		case *journal.LifeStart:
			entry.StartedAt = time.Now()
		case *journal.VisitEnd:
			entry.Usage = agent.Usage{Input: 100, Cost: 1}
		}
	}
	w, err := rundir.Create("", rundir.Manifest{Flow: name, Root: e.dir, Reusable: true}, &rundir.Snapshot{Flow: checked.Flow})
	e.must(err)
	e.Cleanup(func() { _ = w.Close() })
	return w, ran.Journal
}

func (e *editor) previewOf(name string) preview {
	return call[preview](e, "workspace/executeCommand", execute(previewCommand, object{"uri": e.uri(name)}))
}

// previewBecomes asks again each time that the server says to, as a client does, until the preview is as wanted.
func (e *editor) previewBecomes(name, want string) preview {
	e.Helper()
	for {
		var heard int
		e.await("lock", func() bool {
			heard = len(e.heard[previewChangedMethod])
			return true
		})
		p := e.previewOf(name)
		got := describeStates(p)
		if got == want {
			return p
		}
		e.await(fmt.Sprintf("change from %q to %q", got, want), func() bool { return len(e.heard[previewChangedMethod]) > heard })
	}
}

func describeStates(p preview) string {
	if p.Run == nil {
		return "no run"
	}
	words := []string{string(p.Run.State) + ":"}
	for _, n := range p.Nodes {
		if n.State != "unreached" {
			words = append(words, n.Path+"="+string(n.State))
		}
	}
	return strings.Join(slices.Compact(words), " ")
}

func endOf(entries []journal.Entry, path string) int {
	return 1 + slices.IndexFunc(entries, func(entry journal.Entry) bool {
		end, isEnd := entry.(*journal.VisitEnd)
		return isEnd && end.Path == path
	})
}

func TestARealRunIsFollowed(t *testing.T) {
	t.Parallel()
	const whole = "ok: look=ok call=ok call/a=ok sure=ok act=ok"
	e := start(t, fullClient, map[string]string{flowFile: watchedFlow, calleeFile: oneNode("g", "agent: scout")})
	e.set(flowFile, watchedFlow)
	e.previewBecomes(flowFile, "no run")

	w, entries := e.pastRun("f")
	first, second := endOf(entries, "look"), endOf(entries, "call")
	e.must(w.Append(entries[:first]...))
	e.previewBecomes(flowFile, "running: look=ok")

	// A kill changes no file.
	e.must(w.Close())
	if p := e.previewBecomes(flowFile, "stopped: look=ok"); !p.Run.Real.Resumable || p.Run.Real.Root != e.dir {
		t.Errorf("after a kill: %+v", p.Run.Real)
	}

	w, err := w.Lock()
	e.must(err)
	defer w.Close()
	asked := journal.Setback{Paused: "question", Path: "sure", Question: &journal.Question{Form: journal.YesOrNo, Text: "Go on?"}}
	e.must(w.Append(slices.Concat(entries[:1], entries[first:second], []journal.Entry{&journal.RunEnd{Setback: asked}})...))
	p := e.previewBecomes(flowFile, "paused: look=ok call=ok call/a=ok sure=paused")
	if q := p.Run.Real.Question; q == nil || q.Visit != "sure" || q.Text != "Go on?" {
		t.Errorf("the question is %+v", q)
	}

	e.write(calleeFile, oneNode("g", "agent: coder"))
	e.set(flowFile, watchedFlow+"Unsaved.\n")
	run := call[lastRun](e, "workspace/executeCommand", execute(lastRunCommand, object{"uri": e.uri(flowFile)}))
	if edited := slices.Sorted(maps.Keys(run.Edits)); !slices.Equal(edited, []string{flowFile, calleeFile}) {
		t.Errorf("a resume would run these as they were: %v", edited)
	}

	e.must(w.Append(slices.Concat(entries[:1], entries[second:])...))
	p = e.previewBecomes(flowFile, whole)
	for line := range strings.Lines(p.Mermaid) {
		_, id, isEdge := strings.Cut(strings.Split(line, "@")[0], " e")
		untaken := strings.Contains(line, "never") || strings.HasPrefix(line, "  "+p.Nodes[len(p.Nodes)-1].ID+" ")
		if isEdge && strings.Contains(line, "@") && slices.Contains(p.TakenEdges, "e"+id) == untaken {
			t.Errorf("of the edges, %v are taken, which is wrong of %s", p.TakenEdges, line)
		}
	}

	// The callee shows its share, and the run outlasts an edit, even one with a fault.
	e.previewBecomes(calleeFile, "ok: a=ok")
	e.set(flowFile, strings.Replace(watchedFlow, "Look.", "Look harder.\n\n## stray", 1))
	e.previewBecomes(flowFile, whole)
	q := query{e, flowFile, strings.Index(watchedFlow, "look")}
	if hint := q.hints("")[0]; !strings.HasSuffix(hint, "«✓ 1 ok · $1.00»") {
		t.Errorf("the hint is %s", hint)
	}
	if hover := q.hover("")[1]; !strings.Contains(hover, "Its prompt has changed since.\n\n`look` ended with:\n\n```text\n") {
		t.Errorf("the hover is %s", hover)
	}

	e.must(os.RemoveAll(w.Path))
	e.previewBecomes(flowFile, "no run")
}

func TestTheNewestRunIsShown(t *testing.T) {
	t.Parallel()
	e := start(t, fullClient, map[string]string{flowFile: oneNode("f", "agent: scout"), calleeFile: oneNode("g", "agent: scout")})
	about := object{"uri": e.uri(flowFile), "node": "a"}
	var last *rundir.Writer
	for _, name := range []string{"f", "f", "explore", "g"} {
		w, entries := e.pastRun(name)
		e.must(w.Append(entries...))
		if name == "f" {
			last = w
		}
	}
	e.write(".pi/runs/damaged/run.json", "{")
	e.write(".pi/runs/notes.txt", "")
	run := call[lastRun](e, "workspace/executeCommand", execute(lastRunCommand, about))
	if run.Dir != last.Path || len(run.Visits) != 1 || !run.Visits[0].Triable || run.Visits[0].Writes {
		t.Errorf("the last run is %+v, not %s", run, last.Path)
	}

	call[outcome](e, "workspace/executeCommand", execute(dryRunCommand, object{"uri": e.uri(flowFile), "show": false}))
	if p := e.previewOf(flowFile); p.Run.Real != nil {
		t.Errorf("after a dry run, the preview has %s", p.Run.Title)
	}
	call[lastRun](e, "workspace/executeCommand", execute(lastRunCommand, with(about, "dropDryRun", true)))
	if p := e.previewOf(flowFile); p.Run.Real == nil {
		t.Errorf("after the real run was asked for, the preview has %s", p.Run.Title)
	}

	e.must(os.WriteFile(last.JournalPath(), []byte("nonsense\n{}\n"), 0o600))
	_, err := try[lastRun](e, "workspace/executeCommand", execute(lastRunCommand, about))
	if err == nil || !strings.Contains(err.Error(), "line 1 of the journal") {
		t.Errorf("a damaged journal gives %v", err)
	}
}

func TestWhichRunIsTheLast(t *testing.T) {
	t.Parallel()
	caller := strings.Replace(watchedFlow, "{ id: test, check: make test }", "{ id: never, flow: h, input: input }", 1)
	const unreached = ".pi/flows/h.md"
	e := start(t, fullClient, map[string]string{
		flowFile: caller, calleeFile: oneNode("g", "agent: scout"), unreached: oneNode("h", "agent: scout"),
	})
	finished := func(name string) *rundir.Writer {
		w, entries := e.pastRun(name)
		e.must(w.Append(entries...))
		return w
	}
	older, entries := e.pastRun("h")
	e.must(older.Append(entries[0]))
	own, calling := finished("h"), finished("f")
	if p := e.previewBecomes(unreached, "ok: a=ok"); p.Run.Real.Dir != own.Path {
		t.Errorf("a flow that its caller never reached shows %s", p.Run.Title)
	}

	// A life makes files in the run's folder as it starts.
	later := time.Now().Add(time.Second)
	e.must(os.Chtimes(older.Path, later, later))
	e.previewBecomes(unreached, "running:")

	// Another run takes the name of a folder.
	e.previewBecomes(calleeFile, "ok: a=ok")
	replacement, _ := e.pastRun("h")
	e.must(os.RemoveAll(calling.Path))
	e.must(os.Rename(replacement.Path, calling.Path))
	e.previewBecomes(calleeFile, "no run")
}

func TestAnEditedFlowTakesOnlyWhatIsItsOwn(t *testing.T) {
	t.Parallel()
	e := start(t, fullClient, map[string]string{flowFile: watchedFlow, calleeFile: oneNode("g", "agent: scout")})
	w, entries := e.pastRun("f")
	e.must(w.Append(entries...))
	edited := strings.NewReplacer(`ask: "Go on?", confirm: true`, "check: make", "    default:", `      - when: input == "new"
        do: [{ id: new, check: make }]
    default:`).Replace(watchedFlow)
	e.set(flowFile, edited)
	p := e.previewBecomes(flowFile, "ok: look=ok call=ok call/a=ok act=ok")
	if !slices.ContainsFunc(p.TakenEdges, func(id string) bool { return strings.Contains(p.Mermaid, " "+id+`@-->|"default"|`) }) {
		t.Errorf("the default is not among %v, in\n%s", p.TakenEdges, p.Mermaid)
	}
}

func TestBadNewsInAFlowThatIsCalledTwice(t *testing.T) {
	t.Parallel()
	const answersFile = ".pi/flows/f.answers.yaml"
	head := "---\ndescription: d\ninput: string\n"
	e := start(t, fullClient, map[string]string{
		flowFile:    head + "name: f\nnodes: [{ id: one, flow: g, input: input }, { id: two, flow: g, input: input }]\n---\n",
		calleeFile:  head + "name: g\nnodes: [{ id: a, check: make test }]\n---\n",
		answersFile: "one/a: { passed: true, report: x }\ntwo/a: { passed: false, report: x }\n",
	})
	call[outcome](e, "workspace/executeCommand", execute(dryRunCommand, object{"uri": e.uri(answersFile), "show": false}))
	e.previewBecomes(flowFile, "bad: one=ok one/a=ok two=bad")
}

func TestADryRunEndsWithWhatItRead(t *testing.T) {
	t.Parallel()
	const red = "{ passed: false, report: no }"
	for _, script := range []struct{ name, text, command, state string }{
		{".pi/flows/f.answers.yaml", "a: " + red + "\n", dryRunCommand, "bad"},
		{".pi/flows/f.test.yaml", "tests:\n  - name: red\n    answers: { a: " + red + " }\n    expect: { ok: true }\n", testCommand, "ok"},
	} {
		text := "---\nname: f\ndescription: Checks\ninput: string\nnodes:\n  - { id: a, check: make test }\n---\n"
		e := start(t, fullClient, map[string]string{flowFile: text, script.name: script.text})
		e.set(flowFile, text)
		call[outcome](e, "workspace/executeCommand", execute(script.command, object{"uri": e.uri(script.name), "test": "red", "show": false}))
		e.set(script.name, script.text)
		e.previewBecomes(flowFile, script.state+": a=bad")
		if hints := (query{editor: e, name: flowFile}).hints(""); !strings.HasSuffix(hints[0], "«! 1 did not pass»") {
			t.Errorf("%s gives the hints %q", script.name, hints)
		}
		e.set(script.name, strings.Replace(script.text, "false", "true", 1))
		e.previewBecomes(flowFile, "no run")
	}
}

func TestAFlowWithFaultsIsDrawnAsTyped(t *testing.T) {
	t.Parallel()
	e := start(t, fullClient, map[string]string{calleeFile: oneNode("g", "agent: scout"), ".pi/flows/f.test.yaml": "tests: []\n"})
	for typed, want := range map[string]string{
		"  - id: new\n    agent: scout\n":                        "look new! call call call/a sure act act/test",
		"  - id: new\n":                                          "look new! call call call/a sure act act/test",
		"  - id: new\n    loop: x\n    do: []\n":                 "look new! call call call/a sure act act/test",
		"  - id: new\n    loop: x\n    doo: [{ id: in }]\n":      "look new! new/in new! call call call/a sure act act/test",
		"  - id: new\n    parallel: { p: [], q: [{ id: i }] }\n": "look new! new! new/i! call call call/a sure act act/test",
		"  - id: new\n    reads: [input\n":                       "look new! call call call/a sure act act/test",
	} {
		e.set(flowFile, strings.Replace(watchedFlow, "  - { id: call", typed+"  - { id: call", 1))
		for _, name := range []string{flowFile, ".pi/flows/f.test.yaml"} {
			var shapes []string
			for _, n := range e.previewOf(name).Nodes {
				at := e.file(e.name(n.Location.URI))
				if id := at.At(e.span(at, n.Location.Range)).Text(); !strings.HasSuffix(n.Path, id) {
					t.Errorf("a click on %s selects %q", n.Path, id)
				}
				shapes = append(shapes, n.Path+strings.Repeat("!", min(len(n.Faults), 1)))
			}
			if diff := cmp.Diff(want, strings.Join(shapes, " ")); diff != "" {
				t.Errorf("%s, from %s (-want +got)\n%s", typed, name, diff)
			}
		}
	}
}

func TestEveryPrefixOfAFlowIsDrawn(t *testing.T) {
	t.Parallel()
	e := start(t, fullClient, map[string]string{calleeFile: oneNode("g", "agent: scout")})
	for end := strings.Index(watchedFlow, "nodes:"); end < strings.LastIndex(watchedFlow, "---"); end++ {
		e.set(flowFile, watchedFlow[:end]+"\n---\n")
		p := e.previewOf(flowFile)
		malformed := strings.Contains(p.Mermaid, "-> \n") || strings.Contains(p.Mermaid, `[""]`)
		if malformed || end > strings.Index(watchedFlow, "agent") && p.Mermaid == "" {
			t.Errorf("%s\nis drawn as\n%s", watchedFlow[:end], p.Mermaid)
		}
	}
}
