package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// isIdle reports whether a keyword of JSON Schema changes nothing about what a flow accepts.
func isIdle(pair syntax.Pair) bool {
	switch pair.Key.Text {
	case "$schema", "$id", "$comment", "title", "examples", "deprecated", "readOnly", "writeOnly":
		return true
	case "additionalProperties":
		return pair.Value.Kind == syntax.Bool && !pair.Value.True()
	}
	return false
}

// isConstraint reports whether a keyword of JSON Schema asks for something that a flow does not enforce.
func isConstraint(keyword string) bool {
	switch keyword {
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength", "pattern", "format",
		"minItems", "maxItems", "uniqueItems", "default", "additionalProperties":
		return true
	}
	return false
}

// isBareJSONSchema reports whether a mapping is a JSON Schema. None of these is a valid short schema.
func isBareJSONSchema(v *syntax.Value) bool {
	name := v.Get("type").Str()
	return name == "object" && v.Get("properties") != nil || name == "array" && v.Get("items") != nil || name != "" && v.Get("$schema") != nil
}

// unwrapped reports a JSON Schema that was pasted where a short schema goes.
func (r schemaReader) unwrapped(v *syntax.Value, at string) {
	fault := r.invalid(at, v.Pairs[0].Key.Span, "this is a JSON Schema, which goes under the key `%s`", longKey)
	fault.Hint = "write `{ " + longKey + ": … }` around it"
	span := v.Span
	isBlock := v.Style == syntax.Block && span.Start == v.Pairs[0].Key.Span.Start
	if isBlock {
		span.End = r.File.Line(r.File.LineOf(span.End)).End
	}
	text := splice(r.File.At(span), r.tidy(v))
	if isBlock {
		indent := strings.Repeat(" ", r.File.Position(span.Start).Column-1)
		text = longKey + ":\n  " + indent + strings.ReplaceAll(text, "\n", "\n  ")
	} else {
		text = "{ " + longKey + ": " + text + " }"
	}
	fault.Fix = faults.Replace("Put it under `"+longKey+"`", span, text)
}

// splice returns some text after those of the sorted edits that are inside it.
func splice(at source.Location, edits []faults.Edit) string {
	var out strings.Builder
	done := at.Span.Start
	for _, edit := range edits {
		if done <= edit.Span.Start && edit.Span.End <= at.Span.End {
			out.WriteString(at.File.Text[done:edit.Span.Start] + edit.Text)
			done = edit.Span.End
		}
	}
	return out.String() + at.File.Text[done:at.Span.End]
}

// offerTidying gives the one fault of a long schema a fix for all its like, since a generator writes them in every property.
func (r schemaReader) offerTidying(fault *faults.Fault, schema *syntax.Value) {
	edits := r.tidy(schema)
	repairs := func(edit faults.Edit) bool {
		return edit.Span.Start < fault.Span.End && fault.Span.Start < edit.Span.End
	}
	if slices.ContainsFunc(edits, repairs) {
		fault.Hint = "a flow needs no `$schema`, `title` or `additionalProperties: false`, and writes `number` for `integer`"
		fault.Fix = &faults.Fix{Title: "Keep to the JSON Schema that a flow may use", Edits: edits}
	}
}

// tidy returns the sorted edits that drop a schema's idle keywords and turn each `integer` into `number`, at any depth.
func (r schemaReader) tidy(schema *syntax.Value) []faults.Edit {
	edits := r.appendTidying(nil, schema)
	slices.SortFunc(edits, func(a, b faults.Edit) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	// An alias repeats the edits of its anchor.
	return slices.Compact(edits)
}

func (r schemaReader) appendTidying(edits []faults.Edit, v *syntax.Value) []faults.Edit {
	if v.Get("type") == nil {
		return edits
	}
	edits = append(edits, syntax.RemovePairs(r.File, v, isIdle)...)
	if name := v.Get("type"); name.Str() == "integer" {
		edits = append(edits, faults.Edit{Span: name.StrSpan(r.File), Text: "number"})
	}
	if items := v.Get("items"); items != nil {
		edits = r.appendTidying(edits, items)
	}
	if properties := v.Get("properties"); properties != nil {
		for _, property := range properties.Pairs {
			edits = r.appendTidying(edits, property.Value)
		}
	}
	return edits
}

// offerRemoval gives the fault of a constraint the fix that drops it, which only its author can agree to.
func (r schemaReader) offerRemoval(fault *faults.Fault, schema *syntax.Value, pair syntax.Pair) {
	fault.Hint = "nothing would enforce it: say it in `description`, or test it with a `require` node"
	if len(schema.Pairs) > 1 {
		fault.Fix = syntax.RemovePair(r.File, schema, pair)
		fault.Fix.Manual = true
	}
}
