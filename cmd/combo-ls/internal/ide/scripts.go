package ide

import (
	"fmt"
	"slices"
	"strings"

	"github.com/combo-flows/combo/check"
	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/dryrun/answers"
	"github.com/combo-flows/combo/dryrun/flowtest"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/runner/sites"
)

// readScript reads tests or answers against their flow. While that has faults, it
// finds their names if it can, and no fault of their own.
func (r *reading) readScript(checker *check.Checker) {
	found := &findings.Report{File: r.entry.File(), Recording: true}
	switch {
	case r.result.Entry == nil:
		r.faults = flowtest.Load(project.TestFile{File: found.File, Flow: r.result}).Faults
	case r.result.Flow != nil:
		r.readAgainst(found, r.result.Flow)
		r.faults = found.Sorted()
	default:
		if info := checker.Inspect(r.result.Entry).Info; info != nil && info.Draft != nil {
			r.readAgainst(found, info.Draft)
		}
		fault := found.Add(faults.BrokenFlow, "", found.File.Line(1),
			"this file cannot be checked until the flow `%s` has no fault", r.result.Name)
		findings.Relate(fault, r.result.Faults[0].Location, r.result.Faults[0].Message)
		r.faults = []faults.Fault{*fault}
	}
}

func (r *reading) readAgainst(found *findings.Report, f *flow.Flow) {
	r.tree = sites.Of(f)
	if r.kind == testsFile {
		r.tests = flowtest.Read(found, r.tree)
	} else {
		r.answers = answers.ReadFile(found, r.tree)
	}
	r.refs = found.SortedRefs()
}

func (d *Document) completeScript(line source.Span, cursor int) Completions {
	if strings.TrimSpace(d.File.Text) == "" && d.kind == testsFile {
		snippet := Completion{Role: Snippet, Label: "tests", Text: "tests:\n  - " + newTest.indented(4)}
		return Completions{source.Span{Start: line.Start, End: cursor}, []Completion{snippet}}
	}
	before := d.File.Text[line.Start:cursor]
	if strings.HasSuffix(d.File.Path, ".json") && strings.Count(before, `"`)%2 == 0 {
		// Outside a string, each offer would be written as YAML.
		return Completions{}
	}
	if key, found := strings.CutSuffix(before, ": "); found && cursor == line.End {
		if items := d.wholeValues(line.Start + len(strings.TrimRight(key, `"'`))); items != nil {
			return Completions{source.Span{Start: cursor, End: cursor}, items}
		}
	}
	return d.completeAt(cursor, syntax.Repairs(d.File, cursor)...)
}

const newTest Template = "name: ${1:what it shows}\nanswers:\n  $0\nfill: true\nexpect:\n  ok: ${2:true}"

// wholeValues offers all of a value that has parts, and each failure, after the key that ends at offset.
func (d *Document) wholeValues(offset int) []Completion {
	r := d.names()
	ref, _ := findings.RefAt(r.refs, offset)
	if ref.Type == nil || ref.Role == findings.Node && r.keyBefore(offset) != "answers" {
		return nil
	}
	var items []Completion
	site := r.siteOf(ref)
	switch {
	case site != nil && ref.Type.Kind == types.KindEnum:
		for _, value := range ref.Type.Values {
			items = append(items, Completion{Role: findings.EnumValue, Label: value, Text: literal(syntax.Scalar(value))})
		}
	case site != nil:
		items = append(items, Completion{Role: Snippet, Label: sketch(ref.Type), Detail: "an answer", Text: answerText(ref.Type)})
	case ref.Type.Kind == types.KindObject || ref.Type.Kind == types.KindList:
		return []Completion{{Role: Snippet, Label: sketch(ref.Type), Text: new(sampler).sample(ref.Type)}}
	default:
		return nil
	}
	for _, kind := range answers.Failures(site) {
		failure := "{ fail: " + string(kind) + " }"
		items = append(items, Completion{Role: Snippet, Label: failure, Detail: "a failure", Text: literal(failure)})
	}
	return items
}

// siteOf returns the node that a step of a script's path names, or nil.
func (r reading) siteOf(ref findings.Ref) *sites.Site {
	if ref.Role == findings.Node && r.tree != nil {
		if i := slices.IndexFunc(r.tree.All, func(s *sites.Site) bool { return s.Decl == ref.Decl }); i >= 0 {
			return r.tree.All[i]
		}
	}
	return nil
}

// keyBefore returns the last key of a test before offset, which says what is written there.
func (r reading) keyBefore(offset int) string {
	for _, ref := range slices.Backward(r.refs) {
		if ref.Role == findings.Key && ref.Span.End <= offset {
			return ref.Name
		}
	}
	return "answers"
}

// pathOffers offers the next step of a path. As its first step, it offers the whole path of every node too.
func (at site) pathOffers() []Completion {
	var items []Completion
	answering := at.keyBefore(at.repair.At) == "answers"
	offer := func(path string, t *types.Type) {
		item := Completion{Role: findings.Node, Label: path, Text: literal(path)}
		switch {
		case !answering:
		case t == nil:
			item.Label, item.Text = path+"/", literal(path+"/")
		case strings.TrimSpace(at.after) == "" && !strings.ContainsAny(at.before, `"'`):
			item.Text += ": " + answerText(t)
			fallthrough
		default:
			item.Detail = t.Brief(60)
		}
		items = append(items, item)
	}
	for _, choice := range at.ref.Choices() {
		offer(choice.Name, choice.Type)
	}
	for _, s := range at.tree.All {
		// A node that can be made to fail is one that takes an answer.
		if s.Parent != nil && !strings.HasSuffix(at.before, "/") && len(answers.Failures(s)) > 0 {
			offer(s.Path, answers.TypeOf(s))
		}
	}
	return items
}

// answerText writes a node's answer. A list is one answer for each attempt, so one that is a list goes inside another.
func answerText(t *types.Type) Template {
	if t.Kind == types.KindList {
		return "[" + new(sampler).sample(t) + "]"
	}
	return new(sampler).sample(t)
}

// sampler counts the places of a template.
type sampler struct{ places int }

// sample writes a value of a type, with a place to fill in for each scalar and with no optional field.
func (s *sampler) sample(t *types.Type) Template {
	const mostPlaces = 40
	place := func(text string) Template {
		s.places++
		return Template(fmt.Sprintf("${%d:%s}", s.places, literal(text)))
	}
	switch {
	case s.places >= mostPlaces:
		return "null"
	case t.Kind == types.KindList:
		return "[" + s.sample(t.Elem) + "]"
	case t.Kind == types.KindEnum:
		return place(syntax.Scalar(t.Values[0]))
	case t.Kind == types.KindBoolean:
		return place("true")
	case t.Kind == types.KindNumber:
		return place("1")
	case t.IsString():
		return `"` + place("text") + `"`
	}
	var fields []string
	for _, field := range t.Fields {
		// A card that is answered needs its answer.
		if !field.Optional || field.Name == "answer" && field.Decl.File == nil {
			fields = append(fields, field.Name+": "+string(s.sample(field.Type)))
		}
	}
	return Template("{ " + strings.Join(fields, ", ") + " }")
}
