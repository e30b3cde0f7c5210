package findings

import (
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
)

// OwnField is the one field of `diff`. No other text has any.
const OwnField = "own"

const ownDoc = "The changes that the run has made so far, without anyone else's. In a copy and in a dry run it is the whole diff."

// OfDiff reports whether the step starts from `diff`, and not from a condition's variable of that name.
func (s Selection) OfDiff() bool { return s.Of == "diff" && s.Type.Kind == types.KindText }

func (r *Report) selectOfDiff(s Selection) (*types.Type, bool) {
	ref := Ref{Role: Field, Name: s.Name, Span: s.Span, Choices: diffChoices}
	if s.Name == OwnField {
		ref.Type, ref.Doc = types.Text, ownDoc
		r.Record(ref)
		return types.Text, true
	}
	r.Record(ref)
	fault := r.Add(s.NotObject, s.At, s.Span, "`diff` is text, and its only field is `own`")
	fault.Hint = "read `diff` for all the changes in the tree, or `diff.own` for the run's"
	if _, near := faults.Nearest(s.Name, []string{OwnField}); near {
		r.Suggest(fault, ref)
	}
	return nil, false
}

func diffChoices() []Choice {
	return []Choice{{Role: Field, Name: OwnField, Type: types.Text, Doc: ownDoc, Builtin: true}}
}
