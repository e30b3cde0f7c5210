package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// The benchmarks' inputs are stages, each of which reads the one before it. Names
// and conditions are drawn from a seed, so that no two files are alike.

const benchStage = `  - id: sort<n>
    agent: scout
    reads: [input, <before>]
    output: { kind: bug | <word>, files: [string], score: number, hint?: string }
  - id: act<n>
    choice:
      - when: <condition>
        do:
          - id: each<n>
            map: [<word>, rest]
            concurrency: 2
            do:
              - id: fix<n>
                loop: review<n>.output.approved
                max: 2
                ledger: fix<n>
                on-fail: continue
                do:
                  - id: review<n>
                    agent: reviewer
                    verdict: fix<n>
                    reads: [item, sort<n>.output.files, fix<n>.ledger]
    default: []
`

const benchSections = "\n## sort<n>\n\nDecide what kind of report the part on <word> is, and list the files that it concerns.\n" +
	"Say how sure you are, from 0 to 1, and add a hint when the cause is plain.\n" +
	"> call submit {\"kind\": \"bug\", \"files\": [\"a\"], \"score\": 1}\n" +
	"\n## review<n>\n\nReview `item` in the files under `sort<n>.output.files`. Raise each thing that must change,\n" +
	"and close what has been dealt with since the last round.\n> call verdict {\"approved\": true}\n"

const benchJob = `  part<n>:
    name: Build and test <word>
    needs: [<before>]
    if: needs.<before>.outputs.kind == '<word>' && github.event_name == 'pull_request'
    runs-on: ${{ matrix.os }}
    timeout-minutes: 10
    strategy:
      matrix:
        os: [ubuntu-latest, macos-latest]
    outputs:
      kind: ${{ steps.sort.outputs.kind }}
    steps:
      - uses: actions/checkout@v5
      - name: Sort the change
        id: sort
        run: |
          git diff --name-only origin/main > changed.txt
          echo "kind=$(./sort.sh changed.txt)" >> "$GITHUB_OUTPUT"
      - name: Test
        if: steps.sort.outputs.kind == 'bug'
        working-directory: parts/<word>
        env:
          REF: ${{ github.ref }}
        run: |
          make test
          make coverage
`

// Each test holds on the scripted answer.
var benchTests = []string{
	`<s>.kind == "bug"`, `<s>.kind != "<word>"`, `size(<s>.files) > 0`, `<s>.score >= 0.5`, `(<s>.score > 0 || has(<s>.hint))`,
	`<s>.files.all(f, f != "<word>")`, `<s>.kind in ["bug", "<word>"]`, `sort<n>.ok`,
}

// stages repeats a template. first is what the first stage reads, and prefix names the others.
func stages(template string, count int, seed uint64, first, prefix string) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var out strings.Builder
	for n, before := 1, first; n <= count; n, before = n+1, fmt.Sprint(prefix, n) {
		var tests []string
		for range 1 + random.IntN(3) {
			tests = append(tests, benchTests[random.IntN(len(benchTests))])
		}
		text := strings.ReplaceAll(strings.ReplaceAll(template, "<condition>", strings.Join(tests, " && ")), "<s>", "sort<n>.output")
		out.WriteString(
			strings.NewReplacer("<n>", fmt.Sprint(n), "<before>", before, "<word>", fmt.Sprintf("w%x", random.Uint32())).Replace(text),
		)
	}
	return out.String()
}

// benchFlow has three stages for each unit of size, which is about 3.7 kB.
func benchFlow(name string, size int, seed uint64) string {
	return "---\nname: " + name + "\ndescription: Sort each part of a report, and review it\ninput: string\nnodes:\n" +
		stages(benchStage, 3*size, seed, "diff", "sort") + "---\n" + stages(benchSections, 3*size, seed, "", "")
}

// benchWorkflow is a GitHub Actions workflow of exactly so many bytes.
func benchWorkflow(bytes int, seed uint64) string {
	const head = "on: pull_request\njobs:\n  part0:\n    runs-on: ubuntu-latest\n" +
		"    outputs:\n      kind: bug\n    steps:\n      - run: make\n"
	text := head + stages(benchJob, (bytes-len(head))/(len(benchJob)+16), seed, "part0", "part")
	return text + "#" + strings.Repeat("-", bytes-len(text)-len("#\n")) + "\n"
}
