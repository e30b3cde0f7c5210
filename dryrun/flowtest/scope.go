package flowtest

import (
	"slices"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/runner/sites"
)

// scope is what a rule's condition can read: all that its node can, as it starts. It is worked
// out from the checked flow, since the node may be a callee's and the faults belong to the test file.
type scope struct {
	report *findings.Report
	site   *sites.Site
	// names are the nearest first.
	names []findings.Ref
}

func scopeOf(r *findings.Report, tree *sites.Tree, site *sites.Site) *scope {
	s := &scope{report: r, site: site}
	var item *types.Type
	// A callee sees nothing of its caller but the input.
	for at := site; at != site.Call(); at = at.Parent {
		sequence := tree.Roots
		if at.Parent != nil {
			sequence = at.Parent.Under[at.Sequence]
		}
		for _, earlier := range slices.Backward(sequence[:at.Place]) {
			s.addNode(earlier, types.Ended(earlier.Type))
		}
		if at.Parent == nil {
			break
		}
		if lent := lentBy(at.Parent); len(lent) > 0 {
			s.addNode(at.Parent, types.Object(lent...))
		}
		if item == nil && at.Parent.Kind() == flow.KindMap {
			item = fieldType(at.Parent.Type.Elem, "item")
		}
	}
	if item != nil {
		s.addValue("item", item, "The current item of the nearest map.")
	}
	s.addValue("input", site.Flow.Input, "The value that the flow was started with.")
	s.addValue("diff", types.Text, "The changes in the tree, as text.")
	return s
}

func (s *scope) addNode(node *sites.Site, t *types.Type) {
	s.names = append(s.names, findings.Ref{Role: findings.Node, Name: node.ID, Decl: node.Decl, Type: t})
}

func (s *scope) addValue(name string, t *types.Type, doc string) {
	s.names = append(s.names, findings.Ref{Role: findings.Value, Name: name, Type: t, Doc: doc})
}

// lentBy returns what the nodes inside a block read under its id.
func lentBy(block *sites.Site) (fields []types.Field) {
	hasLedger := false
	if spec, isMap := block.Spec.(*flow.Map); isMap {
		hasLedger = spec.Ledger
	}
	if spec, isLoop := block.Spec.(*flow.Loop); isLoop {
		hasLedger = spec.Ledger
		fields = append(fields, types.Optional("previous", fieldType(block.Type, "last")))
		if spec.Carry != nil {
			fields = append(fields, types.Required("carry", spec.Carry.Type))
		}
	}
	if hasLedger {
		fields = append(fields, types.Required("ledger", types.Ledger))
	}
	return fields
}

func fieldType(object *types.Type, name string) *types.Type {
	field, _ := object.Field(name)
	return field.Type
}

// Quiet reports false, since every name of a checked flow has a meaning.
func (*scope) Quiet(string) bool { return false }

// Resolve returns what a name means. If it means nothing here, it adds a fault that says why.
func (s *scope) Resolve(name string, span source.Span, code faults.Code, at string) (findings.Ref, bool) {
	if i := slices.IndexFunc(s.names, func(ref findings.Ref) bool { return ref.Name == name }); i >= 0 {
		ref := s.names[i]
		ref.Span = span
		ref.Choices = s.choices
		return ref, true
	}
	ref := findings.Ref{Role: findings.Node, Name: name, Span: span, Choices: s.choices}
	hidden := s.site.Named(name)
	if hidden == nil {
		s.report.Suggest(s.report.Add(code, at, span, "nothing at `%s` is called `%s`", s.site.Path, syntax.Clip(name)), ref)
		return ref, false
	}
	ref.Decl = hidden.Decl
	fault := s.report.Add(code, at, span, "`%s` cannot be read as `%s` starts", name, s.site.Path)
	var readable []string
	for _, known := range s.names {
		readable = append(readable, known.Name)
	}
	fault.Hint = "a rule reads what its node can: " + findings.Alternatives(readable, "`")
	findings.Relate(fault, hidden.Decl, "it is here")
	return ref, false
}

func (s *scope) choices() []findings.Choice {
	choices := make([]findings.Choice, len(s.names))
	for i, ref := range s.names {
		choices[i] = findings.Choice{Role: ref.Role, Name: ref.Name, Type: ref.Type, Doc: ref.Doc}
	}
	return choices
}
