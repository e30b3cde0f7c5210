package answers_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/combo-flows/combo/check/checktest"
	"github.com/combo-flows/combo/dryrun/answers"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/sites"
)

func TestAnyValueIsReadBackAsItWasWritten(t *testing.T) {
	tree := sites.Of(checktest.Text(t, `---
name: f
description: A test
input: string
nodes: [{ id: "yes", agent: reader, output: { no?: [string], numbers: [number] } }]
---
## yes
Answer.
`))
	texts := []any{
		"", " ", " lead", "trail ", "true", "no", "null", "~", "1e3", "0x1F", "2027-01-02", "a: b", "a #b", "a, b",
		"[a]", "{a}", "what?", "? a", "- a",
		"*a", "&a", "!a", "|", ">", "%a", "@a", "`a`", `"a"`, "it's", `a\b`, "a\nb\r\n", "\t", "\x00\x1b\x7f",
		"\u0085\u00a0\u2028\ufeff", "é😀", "\ue000?",
		"\"\u0085", "\\\u0092", "\"\u202e", "\"\ufffe", "\uffff", "\"\ufeff", "\U00100000\x7f", "---", strings.Repeat("long ", 500),
	}
	want := map[string]any{"no": texts, "numbers": []any{0.0, -1.5, 1e21, 1e-7, 9007199254740992.0}}
	written := answers.Of([]answers.Use{{Site: tree.Roots[0], Path: "yes", Answer: answers.Give(want)}})
	asJSON, err := json.Marshal(written)
	if err != nil {
		t.Fatal(err)
	}
	// Another program's JSON leaves raw what YAML would escape.
	raw, err := json.Marshal(map[string]any{"yes": want})
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{styled.Escape(written.YAML("")), string(asJSON), string(raw)} {
		read, found := answers.Parse(tree, source.NewFile("answers", text))
		if found != nil {
			t.Fatalf("%s in %q", found[0].Message, text)
		}
		if diff := cmp.Diff(any(want), read.Entries[0].Answers[0].Value); diff != "" {
			t.Error(diff)
		}
	}
}
