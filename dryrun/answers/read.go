package answers

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/review"
	"github.com/combo-flows/combo/runner/sites"
)

// Parse reads a file of answers for a flow. The set is nil when there are faults.
func Parse(tree *sites.Tree, file *source.File) (*Set, []faults.Fault) {
	r := &findings.Report{File: file}
	s := ReadFile(r, tree)
	if found := r.Sorted(); len(found) > 0 {
		return nil, found
	}
	return s, nil
}

// ReadFile reads the whole of the report's file as answers. An empty file answers nothing.
func ReadFile(r *findings.Report, tree *sites.Tree) *Set {
	root, fault := syntax.ParseYAML(r.File)
	switch {
	case fault != nil:
		r.Faults = append(r.Faults, fault)
	case root.Kind == syntax.Map:
		return Read(r, tree, root, "")
	case root.Kind != syntax.Null:
		r.Add(faults.KeyType, "", root.Span, "a script is a mapping from nodes to their answers, not %s", root.Noun())
	}
	return &Set{}
}

// Read reads a mapping of answers, and places each fault at prefix followed by its key.
// The set is of no use when there are any.
func Read(r *findings.Report, tree *sites.Tree, mapping *syntax.Value, prefix string) *Set {
	s := &Set{}
	var written []syntax.Pair
	for _, pair := range mapping.Pairs {
		at := prefix + pair.Key.Text
		if e := readKey(r, tree, pair, at); e != nil {
			readAnswers(r, e, pair.Value, at)
			s.add(e)
			written = append(written, pair)
		}
	}
	checkOverlaps(r, s, written, prefix)
	return s
}

// checkOverlaps reports each key under a call that another key answers whole.
func checkOverlaps(r *findings.Report, s *Set, written []syntax.Pair, prefix string) {
	whole := map[*sites.Site]*syntax.Value{}
	for i, e := range s.Entries {
		if e.Site.Kind() == flow.KindCall {
			whole[e.Site] = written[i].Key
		}
	}
	for i, e := range s.Entries {
		for call := e.Site.Call(); call != nil; call = call.Call() {
			if key := whole[call]; key != nil {
				fault := r.Add(faults.AnswerFlowOverlap, prefix+e.Key, written[i].Key.Span,
					"`%s` is inside the call `%s`, which is answered whole", e.Key, call.Path)
				fault.Hint = "answer the call or the nodes in it, not both"
				findings.Relate(fault, r.File.At(key.Span), "this answers the whole call")
				break
			}
		}
	}
}

func readAnswers(r *findings.Report, e *Entry, v *syntax.Value, at string) {
	e.List = v.Kind == syntax.List
	if !e.List {
		e.Answers = []*Answer{readAnswer(r, e.Site, v, at)}
		return
	}
	if most := mostAnswers(e); len(v.Items) > most {
		fault := r.Add(faults.AnswerPastMax, at, v.Items[most].Span.To(v.Items[len(v.Items)-1].Span),
			"`%s` can take %d of these %d answers", e.Key, most, len(v.Items))
		fault.Hint = listHint(e.Site)
	}
	for i := 0; i < len(v.Items) && r.Limit == nil; i++ {
		e.Answers = append(e.Answers, readAnswer(r, e.Site, v.Items[i], fmt.Sprintf("%s[%d]", at, i)))
	}
}

func listHint(site *sites.Site) string {
	if TypeOf(site).Kind == types.KindList {
		return "a list is one answer for each attempt, so an output that is a list goes inside another: [[…]]"
	}
	return ""
}

// mostAnswers returns how long an entry's list may be.
func mostAnswers(e *Entry) int {
	const plenty = 1 << 30
	most := int64(Attempts(e.Site))
	for around := e.Site.Parent; around != nil && !e.Exact; around = around.Parent {
		if loop, ok := around.Spec.(*flow.Loop); ok {
			most = min(most*int64(loop.Max), plenty)
		}
	}
	return int(most)
}

func readAnswer(r *findings.Report, site *sites.Site, v *syntax.Value, at string) *Answer {
	if kind := v.Get(failKey); kind != nil && len(v.Pairs) == 1 {
		return readFailure(r, site, kind, at)
	}
	if output := v.Get(asIsKey); output != nil && len(v.Pairs) == 1 {
		v = output
	}
	t := TypeOf(site)
	RecordValue(r, v, t)
	data, err := t.Accept(v.Data())
	if err == nil {
		err = beyondType(site, data)
	}
	if err != nil {
		fault := r.Add(faults.AnswerOffSchema, at, Culprit(v, err), "`%s` cannot give this answer: %v", site.Path, err)
		fault.Hint = listHint(site)
		if fault.Hint == "" || v.Kind == syntax.List {
			fault.Hint = "an answer is " + t.Noun()
		}
		findings.Relate(fault, site.Decl, "the node")
		return &Answer{}
	}
	switch {
	case site.Fork() != nil:
		return Refuse(data.(map[string]any)[refusedKey].(string))
	case site.VerdictOn() != nil:
		return judge(data)
	}
	return Give(data)
}

// judge puts a verdict to the real tool, whose refusal fails the attempt as it would a model's.
func judge(data any) *Answer {
	verdict, err := review.Tool().Accept(types.Marshal(data, nil, ""))
	if err != nil {
		return &Answer{Data: data, Err: &agent.Failure{Kind: agent.Schema, Message: "the verdict was refused: " + err.Error()}}
	}
	return &Answer{Data: data, Value: verdict}
}

// beyondType applies the rules that a type cannot state.
func beyondType(site *sites.Site, data any) error {
	object, _ := data.(map[string]any)
	switch spec := site.Spec.(type) {
	case *flow.Parallel, *flow.Map:
		if object[refusedKey] == "" {
			return errors.New("a refusal must say why")
		}
	case *flow.Ask:
		if object["answered"] == false && spec.Enough == "" {
			return errors.New("only a card with `enough` can be left unanswered")
		}
		if object["answered"] == true && object["answer"] == nil {
			return errors.New("a card that is answered needs its `answer`")
		}
	case *flow.Agent, *flow.Check, *flow.Run, *flow.Commit, *flow.Call:
		// Any value of their type will do.
	case *flow.Choice, *flow.Loop, *flow.Require, *flow.Value:
		// They take no answer.
	}
	return nil
}

func readFailure(r *findings.Report, site *sites.Site, kind *syntax.Value, at string) *Answer {
	var kinds []string
	for _, k := range Failures(site) {
		kinds = append(kinds, string(k))
	}
	ref := findings.Ref{Role: findings.Word, Name: kind.Text, Span: kind.Span, Choices: findings.Choices(findings.Word, kinds...)}
	r.Record(ref)
	if kind.Kind != syntax.String || !slices.Contains(kinds, kind.Text) {
		fault := r.Add(faults.AnswerFailKind, at, kind.Span, "`%s` cannot fail with %s", site.Path, kind.Noun())
		if site.Fork() != nil {
			fault.Hint = "a patch is refused with `{ refused: why }`"
		}
		r.Suggest(fault, ref)
		if _, isField := TypeOf(site).Field(failKey); isField {
			fault.Hint = "an output whose only field is `fail` is written `{ as-is: { fail: … } }`"
		}
	}
	return Fail(agent.Kind(kind.Text))
}

// Culprit returns the part of a value that an error of [types.Type.Accept] is first about.
func Culprit(v *syntax.Value, err error) source.Span {
	mismatch, _ := errors.AsType[types.Mismatch](err)
	if len(mismatch) == 0 {
		return v.Span
	}
	for _, step := range mismatch[0].Path {
		if i, err := strconv.Atoi(step); err == nil && i < len(v.Items) {
			v = v.Items[i]
		} else if field := v.Get(step); field != nil {
			v = field
		}
	}
	return v.Span
}

// RecordValue records, for an editor, the fields and the enum values of a value that should be of type t.
func RecordValue(r *findings.Report, v *syntax.Value, t *types.Type) {
	if !r.Recording || t == nil {
		return
	}
	defer r.Mute(true)()
	switch t.Kind {
	case types.KindEnum:
		choices := findings.Choices(findings.EnumValue, t.Values...)
		r.Record(findings.Ref{Role: findings.EnumValue, Name: v.Text, Span: v.StrSpan(r.File), Decl: t.Decl, Type: t, Choices: choices})
	case types.KindBoolean:
		choices := findings.Choices(findings.Word, "true", "false")
		r.Record(findings.Ref{Role: findings.Word, Name: v.Text, Span: v.Span, Type: t, Choices: choices})
	case types.KindList:
		for _, item := range v.Items {
			RecordValue(r, item, t.Elem)
		}
	case types.KindObject:
		for _, pair := range v.Pairs {
			field, _ := r.Select(findings.Selection{Type: t, Name: strings.TrimSpace(pair.Key.Text), Span: pair.Key.StrSpan(r.File)})
			RecordValue(r, pair.Value, field)
		}
	case types.KindText, types.KindString, types.KindNumber:
		// They hold no name that an editor could complete or rename.
	}
}
