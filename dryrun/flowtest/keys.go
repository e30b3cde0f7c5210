package flowtest

import (
	"slices"
	"sync"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
)

var fileKeys = sync.OnceValue(func() findings.Table {
	return findings.Table{What: "a test file", Keys: []findings.TableKey{
		{
			Name: "tests", Form: findings.ListForm("a list of one or more tests", 1),
			Doc: "The tests of the flow that this file is named after.",
		},
		{
			Name: "rules", Form: findings.ListForm("a list of one or more rules", 1),
			Doc: "What must be true of every run of the flow, whatever the answers.",
		},
	}}
})

var ruleKeys = sync.OnceValue(func() findings.Table {
	return findings.Table{What: "a rule", Keys: []findings.TableKey{
		{Name: "name", Form: findings.StringForm("a name"), Required: true, Doc: "What the rule says."},
		{Name: "at", Form: findings.StringForm("a node path"), Doc: "The node at whose start `holds` is tested."},
		{
			Name: "holds", Form: findings.StringForm("a condition"),
			Doc: "A condition that is true whenever the node under `at` starts. It reads what that node can.",
		},
		{Name: "never", Form: findings.OneOf(types.FailureKind.Values...), Doc: "A kind of failure with which no run ends."},
	}}
})

var testKeys = sync.OnceValue(func() findings.Table {
	text := findings.FormWhere("a string", func(v *syntax.Value) bool { return v.Kind == syntax.String })
	return findings.Table{What: "a test", Keys: []findings.TableKey{
		{Name: "name", Form: findings.StringForm("a name"), Required: true, Doc: "What the test shows."},
		{Name: "input", Form: findings.AnyForm("the flow's input"), Doc: "The flow's input. It is made up when left out."},
		{
			Name: "answers", Form: findings.MappingForm("a mapping from nodes to their answers", 0),
			Doc: "The answers, by node path or visit path.",
		},
		{
			Name: "fill", Form: findings.BoolForm(),
			Doc: "Make up the answers that are left out. Without it, a visit with no answer fails the test.",
		},
		{Name: "diff", Form: text, Doc: "What `diff` reads. It is empty when left out."},
		{
			Name: "expect", Required: true,
			Form: findings.MappingForm("a mapping with at least one of ok, error, output, visits and prompts", 1),
			Doc:  "What must be true of the run.",
		},
	}}
})

var expectKeys = sync.OnceValue(func() findings.Table {
	something := findings.FormWhere("the output, or some of its fields", func(v *syntax.Value) bool {
		return v.Kind != syntax.Null && (v.Kind != syntax.Map || len(v.Pairs) > 0)
	})
	return findings.Table{What: "`expect`", Keys: []findings.TableKey{
		{Name: "ok", Form: findings.BoolForm(), Doc: "Whether the run ends well."},
		{
			Name: "error", Form: findings.MappingForm("a mapping with a kind, a path or both", 1),
			Doc: "The failure that ends the run, at the visit where it began.",
		},
		{
			Name: "output", Form: something,
			Doc: "The run's output. An object matches on the fields given, and `null` says that a field is absent.",
		},
		{
			Name: "visits", Form: findings.MappingForm("a mapping from nodes to counts", 1),
			Doc: "How often each node is visited. Retries do not count.",
		},
		{
			Name: "prompts", Form: findings.MappingForm("a mapping from agent nodes to texts", 1),
			Doc: "Text that a turn of the node or the visit must hold.",
		},
	}}
})

var errorKeys = sync.OnceValue(func() findings.Table {
	return findings.Table{What: "`error`", Keys: []findings.TableKey{
		{Name: "kind", Form: findings.OneOf(types.FailureKind.Values...), Doc: "The kind of the failure."},
		{Name: "path", Form: findings.StringForm("a node path or a visit path"), Doc: "The node, or the visit, at which it began."},
	}}
})

// textsForm takes no blank text, which every turn would hold.
func textsForm() findings.Form {
	return findings.FormWhere("a text, or a list of texts, that is not blank", func(v *syntax.Value) bool {
		return len(textsOf(v)) > 0 && !slices.ContainsFunc(textsOf(v), func(text *syntax.Value) bool { return text.Str() == "" })
	})
}

func textsOf(v *syntax.Value) []*syntax.Value {
	if v.Kind == syntax.List {
		return v.Items
	}
	return []*syntax.Value{v}
}
