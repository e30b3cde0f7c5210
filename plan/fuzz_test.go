package plan_test

import (
	"io"
	"os"
	"testing"

	"github.com/combo-flows/combo/check/checktest"
	"github.com/combo-flows/combo/dryrun"
	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/plan/html"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/progress"
	"github.com/combo-flows/combo/runner/sites"
)

// Any bytes are refused as a journal, or can be drawn, and resumed or refused, without a panic.
func FuzzJournal(f *testing.F) {
	build := checktest.Flow(f, nil, "build")
	tree := sites.Of(build)
	whole, err := dryrun.Run(f.Context(), tree, dryrun.Options{Input: "x"})
	must(f, err)
	var written []byte
	for i, entry := range whole.Journal {
		written, err = journal.AppendLine(written, entry)
		must(f, err)
		if i%8 == 0 {
			f.Add(string(written) + `{"type":"visit_e`)
		}
	}
	everyType, err := os.ReadFile("../runner/journal/testdata/format1.jsonl")
	must(f, err)
	f.Add(string(everyType))
	f.Add(`{"type":"map_items","path":"deliver#1/work","items":[null,1]}` + "\n" + `{"type":"carry","path":"deliver#2","value":3}`)
	f.Add(`{"type":"visit_end","path":"plan","ok":true,"output":[],"wallMs":-1e300}` + "\n" + `{"type":"run_end"}`)

	f.Fuzz(func(t *testing.T, data string) {
		entries, kept, err := journal.Parse([]byte(data))
		if err != nil {
			return
		}
		if again, _, err := journal.Parse([]byte(data[:kept] + "\n" + `{"type":"life_start"}`)); err != nil || len(again) != len(entries)+1 {
			t.Fatalf("%d entries and one more were read as %d: %v", len(entries), len(again), err)
		}
		run := progress.New(build, entries...)
		fits(t, plan.RunLines(run, plan.View{Width: 40, Height: 10}), 40, 10)
		must(t, html.Write(io.Discard, html.Run{Progress: run}))
		_, _ = dryrun.Run(t.Context(), tree, dryrun.Options{Input: "x", From: entries})
	})
}
