// Package flowtest reads and runs a flow's test file: dry runs, each with what is expected of it.
//
// [Load] checks a file against its flow and gives a [Suite], whose faults point into the file as a
// flow's do. [Suite.Run] makes one dry run for each [Test], and compares it with the test's
// `expect`. Each expectation that is not met is a [Miss], placed on the line that states it.
// A test that has a [Rule] is about every run, so it takes a search in place of the dry run.
// [Describe] and [JUnit] report on suites, and [Write] makes a first test file from what the search found.
package flowtest

import (
	"fmt"
	"iter"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/dryrun"
	"github.com/combo-flows/combo/dryrun/answers"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/runner/sites"
)

// Test is one test of a file, or one rule.
type Test struct {
	Heading
	// Options are those of its dry run.
	Options dryrun.Options
	// Rule is set for a rule, which has no dry run.
	Rule *Rule

	tree   *sites.Tree
	expect expectation
}

// Parse reads a test file for a flow. There is no test when there are faults.
func Parse(tree *sites.Tree, file *source.File) ([]*Test, []faults.Fault) {
	r := &findings.Report{File: file}
	tests := Read(r, tree)
	if found := r.Sorted(); len(found) > 0 {
		return nil, found
	}
	return tests, nil
}

// Read reads the report's file as tests, with its rules last. They must not be run if the report has a fault.
func Read(r *findings.Report, tree *sites.Tree) (tests []*Test) {
	root, fault := syntax.ParseYAML(r.File)
	if fault != nil {
		r.Faults = append(r.Faults, fault)
		return nil
	}
	if root.Kind != syntax.Map {
		r.Add(faults.KeyType, "", root.Span, "a test file is a mapping that holds `tests` or `rules`, not %s", root.Noun())
		return nil
	}
	values, _ := fileKeys().Read(r, root, "")
	if len(root.Pairs) == 0 {
		// Any key is one of the two, or has a fault of its own.
		r.Add(faults.MissingKey, "tests", root.Span, "a test file needs `tests` or `rules`")
	}
	for at, mapping := range mappings(r, values, "tests", "a test is a mapping with a `name` and an `expect`") {
		tests = append(tests, readTest(r, tree, mapping, at))
	}
	for at, mapping := range mappings(r, values, "rules", "a rule is a mapping with a `name`, and `at` with `holds` or `never`") {
		tests = append(tests, readRule(r, tree, mapping, at))
	}
	taken := ids{}
	for _, test := range tests {
		test.ID = taken.next(test.Name)
	}
	return tests
}

// mappings yields each mapping in the list under a key, with its place. Any other item is a fault that starts with wanted.
func mappings(r *findings.Report, values findings.Values, key, wanted string) iter.Seq2[string, *syntax.Value] {
	return func(yield func(string, *syntax.Value) bool) {
		if values.Get(key) == nil {
			return
		}
		for i, item := range values.Get(key).Items {
			at := fmt.Sprintf("%s[%d]", key, i)
			if item.Kind != syntax.Map {
				r.Add(faults.KeyType, at, item.Span, "%s, not %s", wanted, item.Noun())
			} else if !yield(at, item) {
				return
			}
		}
	}
}

func newTest(r *findings.Report, tree *sites.Tree, mapping *syntax.Value, values findings.Values) *Test {
	t := &Test{Heading: Heading{Name: values.Get("name").Str(), Decl: r.File.At(mapping.Span)}, tree: tree}
	if name := values.Get("name"); name != nil {
		t.Decl.Span = name.Span
	}
	return t
}

func readTest(r *findings.Report, tree *sites.Tree, mapping *syntax.Value, at string) *Test {
	values, _ := testKeys().Read(r, mapping, at)
	t := newTest(r, tree, mapping, values)
	t.Options = dryrun.Options{Answers: &answers.Set{}, Fill: values.Get("fill").True()}
	if diff := values.Get("diff"); diff != nil {
		t.Options.Diff = diff.Text
	}
	if input := values.Get("input"); input != nil {
		answers.RecordValue(r, input, tree.Flow.Input)
		var err error
		if t.Options.Input, err = tree.Flow.Input.Accept(input.Data()); err != nil {
			r.Add(faults.KeyType, findings.At(at, "input"), answers.Culprit(input, err),
				"%s takes %s: %v", tree.Flow.Name, tree.Flow.Input.Noun(), err)
		}
	}
	if given := values.Get("answers"); given != nil {
		t.Options.Answers = answers.Read(r, tree, given, at+".answers.")
	}
	if expect := values.Get("expect"); expect != nil {
		t.expect = readExpectation(r, tree, expect, findings.At(at, "expect"))
		t.Options.Prompts = len(t.expect.prompts) > 0
	}
	return t
}

// expectation is what a test expects. Each value is nil when it is not written.
type expectation struct {
	ok, kind, path, output *syntax.Value
	visits, prompts        []syntax.Pair
}

func readExpectation(r *findings.Report, tree *sites.Tree, mapping *syntax.Value, at string) expectation {
	values, _ := expectKeys().Read(r, mapping, at)
	e := expectation{ok: values.Get("ok"), output: values.Get("output")}
	if e.output != nil {
		answers.RecordValue(r, e.output, tree.Flow.Output())
	}
	if failure := values.Pair("error"); failure.Value != nil {
		parts, _ := errorKeys().Read(r, failure.Value, findings.At(at, "error"))
		e.kind = parts.Get("kind")
		e.path = parts.Get("path")
		if e.path != nil {
			readPath(r, tree, e.path, findings.At(at, "error.path"))
		}
		if e.ok.True() || e.output != nil {
			r.Add(faults.KeyType, findings.At(at, "error"), failure.Key.Span, "a run that fails is not ok, and has no output")
		}
	}
	e.visits = readByPath(r, tree, values.Get("visits"), findings.CountForm(0), findings.At(at, "visits"))
	e.prompts = readByPath(r, tree, values.Get("prompts"), textsForm(), findings.At(at, "prompts"))
	return e
}

// readByPath reads a mapping, which may be nil, from paths to values of one form.
func readByPath(r *findings.Report, tree *sites.Tree, mapping *syntax.Value, form findings.Form, at string) []syntax.Pair {
	if mapping == nil {
		return nil
	}
	for _, pair := range mapping.Pairs {
		readPath(r, tree, pair.Key, findings.At(at, pair.Key.Text))
		form.Check(r, pair, at)
	}
	return mapping.Pairs
}

// readPath checks a node path or a visit path.
func readPath(r *findings.Report, tree *sites.Tree, path *syntax.Value, at string) {
	place, _ := answers.Locate(r, tree, path)
	if place.Site == nil || place.Inside {
		answers.Unknown(r, tree, path, at)
	} else if place.PastMax {
		answers.PastMax(r, path, at)
	}
}
