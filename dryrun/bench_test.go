package dryrun_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/combo-flows/combo/check/checktest"
	"github.com/combo-flows/combo/dryrun"
	"github.com/combo-flows/combo/dryrun/answers"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/runner/sites"
)

// Each iteration is four visits: a text, a typed answer, a choice and a check.
const loopFlow = `---
name: f
description: Many visits
input: string
nodes:
  - id: rounds
    loop: "!rate.output.again"
    max: %d
    on-fail: continue
    do:
      - { id: write, agent: scribe, reads: [input, rounds.previous.rate] }
      - { id: rate, agent: judge, reads: [write], output: { again: boolean, score: number } }
      - { id: gate, choice: [{ when: rate.output.score > 3, do: [{ id: lint, check: lint.sh }] }], default: [] }
---
## write
Write.
## rate
Rate.
`

const loopAnswers = `
rounds/write: words
rounds/rate: { again: true, score: 5 }
rounds/gate/lint: { passed: true, report: "" }
`

func BenchmarkDryRun(b *testing.B) {
	for _, visits := range []int{1000, 100_000} {
		for _, prompts := range []bool{false, true} {
			b.Run(fmt.Sprintf("visits=%d/prompts=%v", visits, prompts), func(b *testing.B) {
				tree := sites.Of(checktest.Text(b, fmt.Sprintf(loopFlow, visits/4)))
				given, _ := answers.Parse(tree, source.NewFile("answers.yaml", loopAnswers))
				for b.Loop() {
					result := must(dryrun.Run(b.Context(), tree, dryrun.Options{Input: "go", Answers: given, Prompts: prompts}))
					if result.End.Usage.Turns != visits/2 {
						b.Fatal(result.End)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*visits), "µs/visit")
			})
		}
	}
}

// pairs returns a flow of that many nodes, in which each answer decides a choice.
func pairs(nodes int) string {
	var front, body strings.Builder
	for i := range nodes / 3 {
		fmt.Fprintf(&front, "  - { id: a%d, agent: reader, output: { n: number }, on-fail: continue }\n", i)
		fmt.Fprintf(&front, "  - { id: c%d, choice: [{ when: a%[1]d.output.n > a%d.output.n, do: [{ id: k%[1]d, check: k.sh }] }], "+
			"default: [] }\n", i, max(i-1, 0))
		fmt.Fprintf(&body, "## a%d\nAnswer.\n", i)
	}
	return "---\nname: f\ndescription: Wide\ninput: string\nnodes:\n" + front.String() + "---\n" + body.String()
}

// stages returns a flow of that many stages, of five nodes each, that read nothing of one another.
func stages(count int) string {
	var front, body strings.Builder
	for i := range count {
		fmt.Fprintf(&front, `  - { id: sort%d, agent: reader, output: { kind: bug | question } }
  - { id: act%[1]d, default: [], choice: [{ when: sort%[1]d.output.kind == "bug", do: [{ id: each%[1]d, map: [a, b], do: [
      { id: fix%[1]d, loop: review%[1]d.output.approved, max: 2, ledger: fix%[1]d, on-fail: continue,
        do: [{ id: review%[1]d, agent: judge, verdict: fix%[1]d }] }] }] }] }
`, i)
		fmt.Fprintf(&body, "## sort%d\nSort.\n## review%[1]d\nReview.\n", i)
	}
	return "---\nname: f\ndescription: Long\ninput: string\nnodes:\n" + front.String() + "---\n" + body.String()
}

// builds returns a flow of about that many nodes, which calls the shipped build again and again.
func builds(nodes int) string {
	var calls strings.Builder
	for i := range nodes / 11 {
		fmt.Fprintf(&calls, "  - { id: b%d, flow: build, input: input }\n", i)
	}
	return "---\nname: f\ndescription: Deep\ninput: string\nnodes:\n" + calls.String() + "---\n"
}

func BenchmarkPaths(b *testing.B) {
	for _, c := range []struct {
		name, flow string
		files      checktest.Files
	}{
		{"build-attended", "build-attended", nil},
		{"200 nodes in a row", "f", checktest.Files{".pi/flows/f.md": pairs(200)}},
		{"200 nodes of builds", "f", checktest.Files{".pi/flows/f.md": builds(200)}},
		{"1500 nodes in stages", "f", checktest.Files{".pi/flows/f.md": stages(300)}},
		{"past the budget", "f", checktest.Files{".pi/flows/f.md": fmt.Sprintf(loopFlow, 5000)}},
	} {
		b.Run(c.name, func(b *testing.B) {
			tree := sites.Of(checktest.Flow(b, c.files, c.flow))
			var report *dryrun.Report
			for b.Loop() {
				report = must(dryrun.Paths(b.Context(), tree))
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys>>20), "MB-held")
			b.ReportMetric(float64(report.States), "states")
			b.ReportMetric(float64(report.Steps), "visits")
		})
	}
}
