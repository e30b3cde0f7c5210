package needs_test

import (
	"testing"

	"github.com/combo-flows/combo/check/checktest"
	"github.com/combo-flows/combo/check/cond"
	"github.com/combo-flows/combo/dryrun/internal/needs"
	"github.com/combo-flows/combo/runner/sites"
)

func TestAnUnknownOperatorIsADoubt(t *testing.T) {
	const want = "it uses `new`, which the search does not know"
	// The checker knows `size`, which then stands in for a function that only the checker has learnt.
	for when, place := range map[string]func(root *cond.Expr) *cond.Expr{
		`size(input) > 1`:              func(root *cond.Expr) *cond.Expr { return root },
		`size(input) == 1`:             func(root *cond.Expr) *cond.Expr { return root.Args[0] },
		`input.all(x, size(x) in [1])`: func(root *cond.Expr) *cond.Expr { return root.Args[1].Args[0] },
	} {
		tree := sites.Of(checktest.Text(t, `---
name: f
description: d
input: [string]
nodes:
  - { id: gate, choice: [{ when: "`+when+`", do: [{ id: test, check: a.sh }] }], default: [] }
---
`))
		gate := tree.Node("gate")
		if doubts := needs.Of(tree, false).Doubts; len(doubts) > 0 {
			t.Fatalf("%s is already doubted: %v", when, doubts)
		}
		place(gate.Conditions()[0].Tree).Op = "new"
		if got := needs.Of(tree, false).Doubts[gate]; got != want {
			t.Errorf("%s: got the doubt %q, want %q", when, got, want)
		}
	}
}
