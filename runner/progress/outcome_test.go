package progress_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/combo-flows/combo/check/checktest"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/progress"
)

func TestANodeShowsHowTheRunLeftIt(t *testing.T) {
	f := checktest.Text(t, "---\nname: f\ndescription: d\ninput: string\n"+
		"nodes: [{id: each, map: [a, b], do: [{id: fix, loop: test.output.passed, max: 3, do: [{id: test, check: t.sh}]}]}]\n---\n")
	// A case has each item's checks in turn: + passed, and - did not.
	for checks, want := range map[string]progress.State{
		"": "", "+": progress.OK, "--+": progress.OK, "-+ --+": progress.OK,
		"---": progress.BadNews, "--- +": progress.BadNews, "-+ ---": progress.BadNews,
	} {
		run := progress.New(f)
		for item, signs := range strings.Fields(checks) {
			for iteration, sign := range signs {
				path := fmt.Sprintf("each[%d]/fix#%d/test", item+1, iteration+1)
				run.Add(&journal.VisitEnd{Visit: journal.Visit{Path: path}, OK: true, Output: map[string]any{"passed": sign == '+'}})
			}
		}
		if got := run.NodeStates()["each/fix/test"]; got != want {
			t.Errorf("%q: got %q, want %q", checks, got, want)
		}
	}
}
