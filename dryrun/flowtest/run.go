package flowtest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/dryrun"
	"github.com/combo-flows/combo/dryrun/answers"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/render"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/journal"
)

// Outcome is how a test went.
type Outcome struct {
	Test *Test
	// Result is nil for a rule, and when the run could not be made.
	Result *dryrun.Result
	// Breach is the run that breaks a rule, if one does.
	Breach *dryrun.Breach
	Misses []Miss
}

// OK reports whether the test passed.
func (o Outcome) OK() bool { return len(o.Misses) == 0 }

// Miss is one expectation that a run did not meet.
type Miss struct {
	source.Location
	Message string
	// Got is what the run had in its place, on one line, and Detail is more of it, on any number. Either may be empty.
	Got, Detail string
	// Sides is nil unless the test and the run each have a value to compare.
	Sides *Sides
}

// Sides are the two values of a miss, whole, and written alike so that they can be compared line by line.
type Sides struct{ Expected, Actual string }

func sidesOf(want, got any, t *types.Type) *Sides {
	expected, wantsText := want.(string)
	actual, gotText := got.(string)
	if wantsText && gotText {
		return &Sides{expected, actual}
	}
	// Quotes tell a string from the number or the boolean that it spells.
	return &Sides{string(types.Marshal(want, t, "  ")), string(types.Marshal(got, t, "  "))}
}

// AsFaults returns the miss in the form that the renderers of faults take.
func (m Miss) AsFaults() []faults.Fault {
	return []faults.Fault{{Code: faults.TestFailed, Location: m.Location, Message: m.Message, Hint: m.Got}}
}

// Lines draws each miss at its line, with its detail below.
func (o Outcome) Lines() (lines []styled.Line) {
	for _, miss := range o.Misses {
		lines = append(lines, render.Text(miss.AsFaults())...)
		if miss.Detail != "" {
			lines = append(lines, styled.Lines(styled.Plain, "  ", miss.Detail)...)
			lines = append(lines, nil)
		}
	}
	return lines
}

// Run runs the test.
func (t *Test) Run(ctx context.Context) Outcome {
	if t.Rule != nil {
		return t.prove(ctx)
	}
	result, err := dryrun.Run(ctx, t.tree, t.Options)
	o := Outcome{Test: t, Result: result}
	switch {
	case err != nil:
		o.miss(t.Decl.Span, "", "%v", err)
	case result.Unscripted != "":
		o.miss(t.Decl.Span, "add one under `answers`, or set `fill: true`", "%s has no answer", result.Unscripted)
	default:
		o.ending(t.expect)
		for _, pair := range t.expect.visits {
			o.visits(pair.Key.Text, pair.Value)
		}
		for _, pair := range t.expect.prompts {
			o.prompts(pair.Key, textsOf(pair.Value))
		}
	}
	return o
}

func (o *Outcome) miss(span source.Span, got, format string, args ...any) *Miss {
	o.Misses = append(o.Misses, Miss{Location: o.Test.Decl.File.At(span), Message: fmt.Sprintf(format, args...), Got: got})
	return &o.Misses[len(o.Misses)-1]
}

func (o *Outcome) ending(e expectation) {
	end := o.Result.End
	got := "it ended well"
	if !end.OK {
		got = styled.OneLine(fmt.Sprintf("it failed at %s: %v", end.Path, end.Error))
	}
	switch {
	case e.ok != nil && e.ok.True() && !end.OK:
		o.miss(e.ok.Span, got, "the run should end well")
	case e.ok != nil && !e.ok.True() && end.OK:
		o.miss(e.ok.Span, got, "the run should fail")
	case e.kind != nil && (end.OK || string(end.Error.Kind) != e.kind.Str()):
		miss := o.miss(e.kind.Span, got, "the run should fail with %s", e.kind.Str())
		if !end.OK {
			miss.Sides = &Sides{e.kind.Str(), string(end.Error.Kind)}
		}
	case e.path != nil && (end.OK || e.path.Str() != end.Path && e.path.Str() != o.Test.tree.Visit(end.Path).Site.Path):
		miss := o.miss(e.path.Span, got, "the run should fail at %s", e.path.Str())
		if !end.OK {
			miss.Sides = &Sides{e.path.Str(), end.Path}
		}
	case e.output != nil && !end.OK:
		o.miss(e.output.Span, got, "the run should have an output")
	case e.output != nil:
		o.match("output", e.output, end.Output, o.Test.tree.Flow.Output())
	}
}

// match compares a value, of type t if that is not nil, with what is expected of it. Absent is nil.
func (o *Outcome) match(name string, want *syntax.Value, got any, t *types.Type) {
	if t == nil {
		t = &types.Type{}
	}
	object, isObject := got.(map[string]any)
	list, isList := got.([]any)
	switch {
	case want.Kind == syntax.Map && isObject:
		for _, pair := range want.Pairs {
			field, known := t.Field(pair.Key.Text)
			if !known && t.Kind == types.KindObject && object[pair.Key.Text] == nil {
				o.miss(pair.Key.Span, "it is "+brief(got, t), "%s has no field `%s`", name, pair.Key.Text)
				continue
			}
			o.match(name+"."+pair.Key.Text, pair.Value, object[pair.Key.Text], field.Type)
		}
	case want.Kind == syntax.List && isList && len(list) == len(want.Items):
		for i, item := range want.Items {
			o.match(fmt.Sprintf("%s[%d]", name, i), item, list[i], t.Elem)
		}
	case want.Kind == syntax.List && isList:
		miss := o.miss(want.Span, "it holds "+styled.Count(len(list), "item"), "%s should hold %s", name, styled.Count(len(want.Items), "item"))
		miss.Detail = types.Show(got, t)
		miss.Sides = sidesOf(want.Data(), got, t)
	case isObject || isList || want.Kind == syntax.Map || want.Kind == syntax.List || want.Data() != got:
		miss := o.miss(want.Span, "it is "+brief(got, t), "%s should be %s", name, brief(want.Data(), t))
		miss.Sides = sidesOf(want.Data(), got, t)
		if got != nil && brief(got, t) != answers.Inline(got, t) {
			miss.Detail = types.Show(got, t)
		}
	}
}

func brief(value any, t *types.Type) string {
	if value == nil {
		return "absent"
	}
	return syntax.Clip(answers.Inline(value, t))
}

func (o *Outcome) visits(path string, want *syntax.Value) {
	count := 0
	for _, entry := range o.Result.Journal {
		if end, ok := entry.(*journal.VisitEnd); ok && (end.Node == path || end.Path == path) {
			count++
		}
	}
	if float64(count) != want.Float() {
		sides := &Sides{styled.Count(int(want.Float()), "visit"), styled.Count(count, "visit")}
		miss := o.miss(want.Span, "it had "+sides.Actual, "%s should have %s", path, sides.Expected)
		miss.Sides = sides
	}
}

func (o *Outcome) prompts(path *syntax.Value, texts []*syntax.Value) {
	turns := slices.DeleteFunc(slices.Clone(o.Result.Turns), func(t dryrun.Turn) bool { return t.Node != path.Text && t.Path != path.Text })
	if len(turns) == 0 {
		o.miss(path.Span, "it had none", "%s should have a turn", path.Text)
		return
	}
	for _, text := range texts {
		if !slices.ContainsFunc(turns, func(t dryrun.Turn) bool { return strings.Contains(t.Prompt, text.Text) }) {
			miss := o.miss(text.Span, "the turn of "+turns[0].Path+" is below", "no turn of %s holds this text", path.Text)
			miss.Detail = turns[0].Prompt
			miss.Sides = &Sides{text.Text, turns[0].Prompt}
		}
	}
}
