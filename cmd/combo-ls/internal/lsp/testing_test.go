package lsp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/combo-flows/combo/cmd/combo-ls/internal/ide"
	"github.com/combo-flows/combo/runner/progress"
)

const (
	gateFile = ".pi/flows/gate.md"
	gateFlow = `---
name: gate
description: d
input: string
nodes:
  - { id: sort, agent: scout, output: { kind: bug | question, files: [string] } }
  - id: act
    choice:
      - when: sort.output.kind == "bug"
        do:
          - { id: fix, agent: coder }
    default:
      - { id: say, agent: scout }
---
## sort
Sort.
## fix
Fix.
## say
Say.
`
	gateTestsFile = ".pi/flows/gate.test.yaml"
	gateTests     = `tests:
  - { name: same, answers: { sort: { kind: bug, files: [] } }, fill: true, expect: { ok: true } }
  - name: same
    answers: { sort: { kind: bug, files: [] } }
    fill: true
    expect:
      output: { case: 1 }
      visits: { act/fix: 2 }
rules:
  - { name: proved, at: act/fix, holds: sort.output.kind == "bug" }
  - { name: same, at: act/fix, holds: size(sort.output.files) > 0 }
  - { name: unproved, at: act/fix, holds: size(sort.output.files) <= size(input) || sort.ok }
`
)

func gateProject(t testing.TB) *editor {
	return start(t, fullClient, map[string]string{gateFile: gateFlow, gateTestsFile: gateTests})
}

func executed[T any](e *editor, command, name string, arg object) T {
	e.Helper()
	return call[T](e, "workspace/executeCommand", execute(command, with(arg, "uri", e.uri(name))))
}

func (e *editor) ranTests(files ...object) []testRun {
	e.Helper()
	return executed[[]testRun](e, runTestsCommand, ".", object{"files": files, "coverage": true})
}

func (e *editor) wantLines(got []string, want ...string) {
	e.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		e.Error(diff)
	}
}

func (e *editor) verdictLines(run testRun) (lines []string) {
	add := func(about string, messages []testMessage) {
		for _, m := range messages {
			line := about
			if m.Location != nil {
				line += fmt.Sprintf(" %s:%d", e.name(m.Location.URI), m.Location.Range.Start.Line+1)
			}
			if m.Sides != nil {
				line += fmt.Sprintf(" %s|%s", m.Sides.Expected, m.Sides.Actual)
			}
			lines = append(lines, line+": "+strings.ReplaceAll(m.Message, e.dir, ""))
		}
	}
	add("errored", run.Obstacles)
	for _, v := range run.Verdicts {
		if v.Misses == nil {
			lines = append(lines, v.ID+" passed")
		}
		add(fmt.Sprintf("%s (breached: %v)", v.ID, v.Breached), v.Misses)
	}
	return lines
}

func TestTestFilesAreThoseOfFlows(t *testing.T) {
	e := start(t, fullClient, map[string]string{
		".pi/flows/build.test.yaml": "", ".pi/flows/orphan.test.yml": "", "ci/build.test.yaml": "", "ci/other.test.yaml": "",
		"flows/gate.md": gateFlow, "flows/gate.test.yaml": "", "sub/.pi/flows/a.test.yaml": "",
		"node_modules/x/.pi/flows/a.test.yaml": "", ".pi/runs/1/.pi/flows/a.test.yaml": "", ".hidden/.pi/flows/a.test.yaml": "",
	})
	found := func(dir string) (names []string) {
		for _, u := range executed[[]uri.URI](e, testFilesCommand, dir, object{}) {
			names = append(names, e.name(u))
		}
		return names
	}
	own := []string{".pi/flows/build.test.yaml", ".pi/flows/orphan.test.yml"}
	e.wantLines(found("."), append(own, "flows/gate.test.yaml", "sub/.pi/flows/a.test.yaml")...)
	e.wantLines(found("ci"), own...)
}

func TestTestsAreListedFromTheirTextAlone(t *testing.T) {
	e := gateProject(t)
	listed := func() (lines []string) {
		list := executed[*testList](e, listTestsCommand, gateTestsFile, object{})
		switch {
		case list == nil:
			return []string{"gone"}
		case list.Unparsed != "":
			return []string{"unparsed"}
		}
		for _, test := range list.Tests {
			lines = append(lines, fmt.Sprintf("%d %s|%s %v", test.Range.Start.Line+1, test.ID, test.Name, test.Rule))
		}
		return lines
	}
	e.set(gateFile, "---\nnodes: [")
	e.wantLines(listed(),
		"2 same|same false", "3 same (2)|same false", "10 proved|proved true", "11 same (3)|same true", "12 unproved|unproved true")
	e.set(gateTestsFile, `tests: [3, {}, { name: a }, { name: a }, { name: a (2) }, { name: "b\nc" }]`)
	e.wantLines(listed(), "1 a|a false", "1 a (2)|a false", "1 a (2) (2)|a (2) false", "1 b\nc|b\\nc false")
	e.set(gateTestsFile, "tests: [")
	e.wantLines(listed(), "unparsed")
	e.must(os.Remove(e.path(gateTestsFile)))
	e.wantLines(listed(), "gone")
}

func TestARunOfTestsGivesEachVerdictAtItsLine(t *testing.T) {
	e := gateProject(t)
	file := e.uri(gateTestsFile)
	runs := e.ranTests(
		object{"uri": file},
		object{"uri": file, "only": []string{"same", "proved"}, "except": []string{"same"}},
		object{"uri": e.uri(".pi/flows/gone.test.yaml")},
	)
	e.wantLines(e.verdictLines(runs[0]),
		"same passed",
		`same (2) (breached: false) .pi/flows/gate.test.yaml:7 1|"1": output.case should be 1; it is "1"`,
		"same (2) (breached: false) .pi/flows/gate.test.yaml:8 2 visits|1 visit: act/fix should have 2 visits; it had 1 visit",
		"proved passed",
		"same (3) (breached: true) .pi/flows/gate.test.yaml:11: act/fix can start when this is false; the answers below lead there",
		"unproved (breached: false) .pi/flows/gate.test.yaml:12: "+
			"the rule is not proved, since the search was not exhaustive; no run that was tried breaks it",
	)
	e.wantLines(runs[0].Reads, "gate.md", "scout.md", "coder.md")
	e.wantLines(e.verdictLines(runs[1]), "proved passed")
	e.wantLines(e.verdictLines(runs[2]), "errored: cannot read /.pi/flows/gone.test.yaml: no such file or directory")

	e.set(gateFile, strings.Replace(gateFlow, "coder", "codr", 1))
	got := e.verdictLines(e.ranTests(object{"uri": file})[0])
	if len(got) != 1 || !strings.HasPrefix(got[0], "errored .pi/flows/gate.md:11: ") {
		t.Errorf("with a fault in the flow: %q", got)
	}
	e.close(gateFile)
	e.set(gateTestsFile, "tests: []")
	got = e.verdictLines(e.ranTests(object{"uri": file})[0])
	if len(got) != 1 || !strings.HasPrefix(got[0], "errored .pi/flows/gate.test.yaml:1: ") {
		t.Errorf("with a fault in the tests: %q", got)
	}
	folder := execute(runTestsCommand, object{"uri": file, "files": []object{{"uri": e.uri(".")}}})
	e.refuses(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), "workspace/executeCommand", folder)
}

func TestACancelledRunOfTestsHasNoVerdict(t *testing.T) {
	e := gateProject(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	snapshot := ide.New(e.server.options.Options)
	runs, err := snapshot.RunTests(ctx, []ide.TestChoice{{Path: e.path(gateTestsFile)}}, false)
	if runs != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", runs, err)
	}
}

func TestCoverageJoinsTheCallsOfACallee(t *testing.T) {
	e := gateProject(t)
	e.write(".pi/flows/twice.md", `---
name: twice
description: d
input: string
nodes:
  - { id: a, flow: gate, input: input }
  - { id: b, flow: gate, input: input }
  - { id: c, flow: explore, input: input }
---
`)
	e.write(".pi/flows/twice.test.yaml", `tests:
  - name: t
    answers: { a/sort: { kind: bug, files: [] }, b/sort: { kind: question, files: [] } }
    fill: true
    expect: { ok: true }`)
	var got []string
	runs := e.ranTests(object{"uri": e.uri(gateTestsFile)}, object{"uri": e.uri(".pi/flows/twice.test.yaml")})
	for _, covered := range slices.Concat(runs[0].Coverage, runs[1].Coverage) {
		marks := []string{e.name(covered.URI)}
		for _, node := range covered.Nodes {
			marks = append(marks, fmt.Sprintf("%d:%v", node.Range.Start.Line+1, node.Reached))
			for _, branch := range node.Branches {
				marks = append(marks, fmt.Sprintf("[%s %d:%v]", branch.Label, branch.Range.Start.Line+1, branch.Reached))
			}
		}
		got = append(got, strings.Join(marks, " "))
	}
	e.wantLines(got,
		".pi/flows/gate.md 6:true 7:true [act (case 1) 9:true] [act (default) 7:false] 11:true 13:false",
		".pi/flows/twice.md 6:true 7:true 8:true",
		".pi/flows/gate.md 6:true 7:true [act (case 1) 9:true] [act (default) 7:true] 11:true 13:true",
	)
	if !strings.Contains(runs[0].Text, "coverage: 3 of 4 nodes, 1 of 2 cases\n") {
		t.Error(runs[0].Text)
	}
}

func TestABrokenRuleIsShownAsADryRun(t *testing.T) {
	e := gateProject(t)
	const replay = "Dry run of gate, on the answers in the counterexample."
	answers := executed[uri.URI](e, breachCommand, gateTestsFile, object{"test": "same (3)"})
	e.wantLines(strings.Split(e.file(e.name(answers)).Text, "\n"), "sort: { kind: bug, files: [] }", "act/fix: made-up answer of fix", "")
	run := executed[preview](e, previewCommand, gateFile, object{}).Run
	if run == nil || run.State != progress.Failed || run.Title != "Rule: same" || !strings.Contains(run.Text, replay) {
		t.Errorf("the preview has %+v", run)
	}
	for id, want := range map[string]int{"": 1, "same (3)": 1, "proved": 0, "unproved": 0} {
		text := executed[outcome](e, testCommand, gateTestsFile, object{"test": id, "show": false}).Text
		if strings.Count(text, replay) != want {
			t.Errorf("%q gives:\n%s", id, text)
		}
	}
	proved := execute(breachCommand, object{"uri": e.uri(gateTestsFile), "test": "proved"})
	_, err := try[protocol.LSPAny](e, "workspace/executeCommand", proved)
	if err == nil || !strings.Contains(err.Error(), "no run is known to break") {
		t.Errorf("the breach of a proved rule: %v", err)
	}
}

// BenchmarkTestingView goes through the wire as VS Code does. Each flow has 2 tests and a rule.
func BenchmarkTestingView(b *testing.B) {
	const filesPerRequest = 25
	for _, count := range []int{10, 1000} {
		texts := map[string]string{}
		for i := range count {
			name := fmt.Sprint("gate", i)
			texts[".pi/flows/"+name+".md"] = strings.Replace(gateFlow, "gate", name, 1)
			texts[".pi/flows/"+name+".test.yaml"], _, _ = strings.Cut(gateTests, "  - { name: same, at")
		}
		e := start(b, fullClient, texts)
		var files []object
		for _, u := range executed[[]string](e, testFilesCommand, ".", object{}) {
			files = append(files, object{"uri": u})
		}
		ask := func(command string, arg object) { e.answered("workspace/executeCommand", execute(command, arg)) }
		size := fmt.Sprint(count, "-flows/")
		measure(b, size+"find-files", nil, func() { ask(testFilesCommand, object{"uri": e.uri(".")}) })
		measure(b, size+"list-a-file", nil, func() { ask(listTestsCommand, files[0]) })
		measure(b, size+"run-a-file", nil, func() { ask(runTestsCommand, object{"uri": e.uri("."), "files": files[:1]}) })
		measure(b, size+"run-all", nil, func() {
			for batch := range slices.Chunk(files, filesPerRequest) {
				ask(runTestsCommand, object{"uri": e.uri("."), "files": batch, "coverage": true})
			}
		})
	}
}
