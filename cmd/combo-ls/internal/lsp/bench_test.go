package lsp

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

const stageNodes = `  - id: planN
    agent: planner
    reads: [input]
    output: { kind: bug | feature, tasks: [{ text: string }] }
  - id: roundsN
    loop: testsN.output.passed && planN.output.kind != "bug" || size(planN.output.tasks) > N
    max: 3
    do:
      - id: eachN
        map-from: planN.output.tasks
        max: 4
        do:
          - id: codeN
            agent: mine
            reads: [input, item.text, roundsN.previous.testsN]
      - id: testsN
        check: .pi/checks/test.sh
  - id: sumN
    flow: helper
    input: roundsN.output.last.eachN
`

const stageSections = "## planN\nPlan what `input` asks for.\n\n## codeN\nDo `item.text`.\n"

// generated returns a sound flow of about that many lines.
func generated(name string, lines int) string {
	var nodes, sections strings.Builder
	for i := range lines / strings.Count(stageNodes+stageSections, "\n") {
		nodes.WriteString(strings.ReplaceAll(stageNodes, "N", fmt.Sprint(i)))
		sections.WriteString(strings.ReplaceAll(stageSections, "N", fmt.Sprint(i)))
	}
	return "---\nname: " + name + "\ndescription: Generated\ninput: string\nnodes:\n" + nodes.String() + "---\n" + sections.String()
}

// largeProject returns an editor on a project of 1,000 flows, once that is indexed.
func largeProject(b *testing.B) *editor {
	files := map[string]string{
		agentFile:             agentText("mine", ""),
		".pi/checks/test.sh":  "",
		".pi/flows/helper.md": oneNode("helper", "agent: scout"),
	}
	for i := range 997 {
		name := fmt.Sprint("flow", i)
		files[".pi/flows/"+name+".md"] = generated(name, 50)
	}
	files[".pi/flows/zz.md"] = oneNode("zz", "agent: nobody")
	e := start(b, fullClient, files)
	e.set(flowFile, generated("f", 100))
	e.expect(".pi/flows/zz.md", "unknown-agent")
	return e
}

// measure reports the best, the median and the 95th percentile of work, leaving out prepare, which may be nil.
func measure(b *testing.B, name string, prepare, work func()) {
	b.Run(name, func(b *testing.B) {
		var times []time.Duration
		for b.Loop() {
			if prepare != nil {
				prepare()
			}
			began := time.Now()
			work()
			times = append(times, time.Since(began))
		}
		slices.Sort(times)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(times[0].Seconds()*1000, "ms/best")
		b.ReportMetric(times[len(times)/2].Seconds()*1000, "ms/median")
		b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "ms/p95")
	})
}

// typist returns a function that types or deletes a letter at an offset of an open file, and waits for the diagnostics.
func (e *editor) typist(name string, offset int) func() {
	text, at := e.texts[name], e.position(e.file(name), offset)
	typed := text[:offset] + "x" + text[offset:]
	return func() {
		if len(e.texts[name]) == len(text) {
			e.change(name, typed, object{"range": protocol.Range{Start: at, End: at}, "text": "x"})
		} else {
			e.change(name, text, object{"range": between(int(at.Line), int(at.Character), int(at.Line), int(at.Character)+1), "text": ""})
		}
		e.diagnosticsOf(name)
	}
}

// BenchmarkServer goes through the wire. Each request follows an edit, so none is answered from the one before.
func BenchmarkServer(b *testing.B) {
	e := largeProject(b)
	for _, lines := range []int{100, 2000} {
		text, size := generated("f", lines), fmt.Sprint(lines, "-lines/")
		last := func(word string) int { return strings.LastIndex(text, word) + 2 }
		e.set(flowFile, text)
		e.expect(flowFile, "")
		measure(b, size+"edit", nil, e.typist(flowFile, last("item.text, ")))

		e.set(flowFile, text)
		edit := e.typist(flowFile, len(text)-1)
		for _, request := range []struct {
			name, method string
			params       object
		}{
			{"completion", "completion", e.at(flowFile, last("item.text, "))},
			{"completion-of-a-key", "completion", e.at(flowFile, last("max: 4"))},
			{"completion-of-a-flow", "completion", e.at(flowFile, last("helper"))},
			{"hover", "hover", e.at(flowFile, last(" rounds"))},
			{"definition", "definition", e.at(flowFile, last("mine"))},
			{"highlight", "documentHighlight", e.at(flowFile, last(" rounds"))},
			{"outline", "documentSymbol", e.about(flowFile)},
			{"folds", "foldingRange", e.about(flowFile)},
			{"tokens", "semanticTokens/full", e.about(flowFile)},
			{"hints", "inlayHint", e.whole(flowFile)},
			{"lenses", "codeLens", e.about(flowFile)},
			{"fixes", "codeAction", with(e.whole(flowFile), "context", object{"diagnostics": []any{}})},
			{"references-to-a-node", "references", e.at(flowFile, last(" rounds"))},
			{"rename-a-node", "rename", with(e.at(flowFile, last(" rounds")), "newName", "again")},
			{"rename-a-field", "rename", with(e.at(flowFile, last("kind:")), "newName", "sort")},
			{"references-in-1000-files", "references", e.at(flowFile, last("mine"))},
			{"rename-in-1000-files", "rename", with(e.at(flowFile, last("mine")), "newName", "yours")},
		} {
			measure(b, size+request.name, edit, func() { e.answered("textDocument/"+request.method, request.params) })
		}
		for _, command := range []string{planCommand, previewCommand} {
			params := execute(command, object{"uri": e.uri(flowFile), "show": false})
			measure(b, size+command, edit, func() { e.answered("workspace/executeCommand", params) })
		}
		e.halfTyped(b, size, text)
		e.set(flowFile, text)
		e.editsOfWhatItUses(b, size)
	}
}

// answered waits for an answer without decoding it, which is the client's work.
func (e *editor) answered(method string, params object) { call[jsonrpc2.RawMessage](e, method, params) }

func (e *editor) halfTyped(b *testing.B, size, text string) {
	at := strings.LastIndex(text, "reads: [input]") + len("reads: [in")
	e.set(flowFile, text[:at]+text[at+len("put]"):])
	edit := e.typist(flowFile, at)
	here := e.at(flowFile, at)
	all := e.about(flowFile)
	measure(b, size+"broken/edit", nil, edit)
	measure(b, size+"broken/completion", edit, func() { e.answered("textDocument/completion", here) })
	measure(b, size+"broken/edit-and-completion", func() { e.diagnosticsOf(flowFile) }, func() {
		e.change(flowFile, e.texts[flowFile], object{"range": between(0, 0, 0, 0), "text": ""})
		e.answered("textDocument/completion", here)
	})
	measure(b, size+"broken/tokens", edit, func() { e.answered("textDocument/semanticTokens/full", all) })
}

// editsOfWhatItUses times an edit of another file until the flow shows its effect.
func (e *editor) editsOfWhatItUses(b *testing.B, size string) {
	for _, used := range [][2]string{{"agent", agentFile}, {"callee", ".pi/flows/helper.md"}} {
		name := used[1]
		e.set(name, e.file(name).Text)
		edit, sound := e.typist(name, strings.Index(e.texts[name], "description")), true
		measure(b, size+"edit-of-its-"+used[0], nil, func() {
			edit()
			sound = !sound
			e.await("effect", func() bool {
				return strings.Contains(string(e.published[e.uri(flowFile)]), `"diagnostics":[]`) == sound
			})
		})
		e.close(name)
	}
}
