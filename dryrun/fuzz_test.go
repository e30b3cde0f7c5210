package dryrun_test

import (
	"errors"
	"path/filepath"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/combo-flows/combo/check/checktest"
	"github.com/combo-flows/combo/dryrun"
	"github.com/combo-flows/combo/dryrun/answers"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/sites"
)

// Any script has faults inside itself or runs, and any journal is refused or resumed.
func FuzzScriptAndJournal(f *testing.F) {
	var trees []*sites.Tree
	var inputs []any
	for _, kind := range []string{"resume", "faults", "combined"} {
		for _, path := range must(filepath.Glob("../testdata/conformance/dryrun/" + kind + "-*.txtar")) {
			files := checktest.FromArchive(must(txtar.ParseFile(path)))
			f.Add(uint8(len(trees)), files["answers.json"], files["from.jsonl"])
			trees, inputs = append(trees, sites.Of(checktest.Flow(f, files, "f"))), append(inputs, fromJSON(files["input.json"]))
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, text, lines string) {
		i := int(which) % len(trees)
		given, found := answers.Parse(trees[i], source.NewFile("answers", text))
		for _, fault := range found {
			if span := fault.Span; span.Start < 0 || span.End < span.Start || len(text) < span.End {
				t.Errorf("%s is at %v", fault.Message, span)
			}
		}
		from, _, err := journal.Parse([]byte(lines))
		if found != nil || err != nil {
			return
		}
		_, err = dryrun.Run(t.Context(), trees[i], dryrun.Options{Input: inputs[i], Answers: given, From: from, Prompts: true})
		if err != nil && !errors.As(err, new(*runner.Refusal)) {
			t.Error(err)
		}
	})
}
