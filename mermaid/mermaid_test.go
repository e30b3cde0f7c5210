package mermaid_test

import (
	"flag"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/combo-flows/combo/check/checktest"
	"github.com/combo-flows/combo/mermaid"
	"github.com/combo-flows/combo/plan"
)

var update = flag.Bool("update", false, "rewrite the golden diagram; then render it with Mermaid, and look at it")

func TestAwkwardIdsAndLabels(t *testing.T) {
	text, err := os.ReadFile("testdata/awkward.md")
	if err != nil {
		t.Fatal(err)
	}
	p := plan.New(checktest.Text(t, string(text)))
	diagram := mermaid.New(p)
	got := diagram.Text
	if *update {
		if err := os.WriteFile("testdata/awkward.mmd", []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, _ := os.ReadFile("testdata/awkward.mmd")
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}

	drawn := map[string]bool{}
	for _, shape := range diagram.Shapes {
		drawn[shape.Path] = true
	}
	for row := range p.All() {
		if !drawn[row.Path] {
			t.Errorf("no shape leads to %s", row.Path)
		}
	}
}
