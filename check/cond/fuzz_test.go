package cond_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/combo-flows/combo/check/cond"
	"github.com/combo-flows/combo/faults/source"
)

// Any text has faults inside itself, or is a condition that only an absent value can keep from a result.
func FuzzCondition(f *testing.F) {
	var scope map[string]any
	if err := json.Unmarshal([]byte(values), &scope); err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{
		`n == 2.0 && n > -1 || !(n < 1e1) && n in [1, 2,]`, `size(s) <= size(list) != (s >= 'é\n')`, `hue in ["green", s] || !!good.ok`,
		`list.all(a, list.exists(n, has(n.n) && a.n == 1))`, `has(bad.output.yes) || bad.error.kind == "child"`, `list[0].n ? {1: .5} : r"a`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, found := cond.Compile(source.NewFile("test", text), names...)
		if (c == nil) == (found == nil) {
			t.Fatalf("got the condition %v and the faults %v", c, found)
		}
		for _, fault := range found {
			if span := fault.Span; span.Start < 0 || span.End < span.Start || len(text) < span.End {
				t.Errorf("%s is at %v", fault.Message, span)
			}
		}
		if c == nil {
			return
		}
		_, err := c.Eval(func(name string) (any, bool) {
			v, ok := scope[name]
			return v, ok
		})
		if err != nil && !strings.HasSuffix(err.Error(), "is absent") {
			t.Error(err)
		}
	})
}
