package check

import (
	"slices"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
)

type askNode struct {
	spec flow.Ask
	// labels is the enum of a literal card's labels. It is nil when the options are faulty.
	labels *types.Type
}

// conflictsWithForm says why the form of an ask does not take a key, or nothing if it does.
func conflictsWithForm(n *node, key string) string {
	switch {
	case key == "options" && n.has("ask-from"):
		return "`ask-from` brings its own options"
	case key == "confirm" && !n.takes(key):
		return "a card cannot also be a yes or no"
	case key == "enough" && !n.takes(key):
		return "`enough` is a label on a card, and this question has no `options`"
	}
	return ""
}

func (a *askNode) read(f *file, n *node) {
	switch {
	case n.has("ask-from") || n.has("options"):
		a.spec.Form = flow.FormCard
	case n.has("confirm"):
		a.spec.Form = flow.FormConfirm
	default:
		a.spec.Form = flow.FormText
	}
	f.readOwn(n, "options", func(options syntax.Pair) { a.readOptions(f, options.Value, n.at("options")) })
	f.readOwn(n, "default", func(answer syntax.Pair) { a.readDefault(f, n, answer) })
}

func (a *askNode) readOptions(f *file, list *syntax.Value, at string) {
	before := len(f.Faults)
	var labels []*syntax.Value
	var texts []string
	for i, item := range list.Items {
		label, description := item, ""
		if item.Kind == syntax.Map {
			values, _ := f.readEntry(item, "an option", Language().Option, indexed(at, i))
			label = values.Get("label")
			description = values.Get("description").Str()
		} else if item.Str() == "" {
			fault := f.Add(faults.KeyType, indexed(at, i), item.Span, "an option is a label or `{ label, description }`, not %s", item.Noun())
			if quoted := findings.QuoteScalar(item); quoted != "" {
				fault.Fix = faults.Replace("Quote the label", item.Span, quoted)
			}
		}
		labels = append(labels, label)
		texts = append(texts, label.Str())
		a.spec.Options = append(a.spec.Options, flow.Option{Label: label.Str(), Description: description})
	}
	if len(f.Faults) > before || slices.Contains(labels, nil) {
		return
	}
	enum := types.Enum(f.File.At(list.Span), texts...)
	for _, label := range labels {
		f.RecordValue(enum, label.Str(), label.StrSpan(f.File))
	}
	if len(labels) < 2 || len(labels) > 4 {
		f.Add(faults.AskOptionsCount, at, list.Span, "a card has two to four options, and this one has %d", len(labels))
		return
	}
	for i, label := range labels {
		if first := slices.Index(texts, label.Str()); first < i {
			fault := f.Add(faults.AskOptionsDuplicate, at, label.Span, "the card offers %q twice", syntax.Clip(label.Str()))
			findings.Relate(fault, f.File.At(labels[first].Span), "first offered here")
			return
		}
	}
	a.labels = enum
}

func (a *askNode) readDefault(f *file, n *node, answer syntax.Pair) {
	var form findings.Form
	a.spec.Default = answer.Value.Str()
	switch {
	case a.spec.Form == flow.FormConfirm:
		a.spec.Default = answer.Value.True()
		form = findings.BoolForm()
	case a.spec.Form == flow.FormText:
		// A free text is kept as it is written, and may be blank.
		a.spec.Default = answer.Value.Text
		form = findings.FormWhere("a string", func(v *syntax.Value) bool { return v.Kind == syntax.String })
		form.Repair = findings.QuoteScalar
	case n.has("ask-from"):
		form = findings.StringForm("a string that is not blank")
	case a.labels != nil:
		form = findings.OneOf(a.labels.Values...)
		if label := answer.Value.Str(); a.labels.Has(label) {
			f.RecordValue(a.labels, label, answer.Value.StrSpan(f.File))
		}
	}
	form.Code = faults.AskDefaultMismatch
	form.Check(f.Report, answer, n.path)
}

func (a *askNode) output(_ *file, n *node) *types.Type {
	switch {
	case a.spec.Form == flow.FormConfirm:
		return types.Confirmation
	case a.spec.Form == flow.FormText:
		return types.String
	case n.has("ask-from"):
		return types.Card(types.FreeString)
	default:
		return types.Card(a.labels)
	}
}

func (a *askNode) resolve(f *file, n *node, _ resolved) (flow.Spec, effects) {
	spec := &a.spec
	spec.Question = n.str("ask")
	spec.Enough = n.str("enough")
	spec.Timeout = n.timeout()
	spec.Reads = f.reads(n)
	spec.From = f.typedAddress(n, "ask-from", "a `Question`", func(t *types.Type) bool { return t.Partial() || types.Same(t, types.Question) })
	return spec, effects{}
}
