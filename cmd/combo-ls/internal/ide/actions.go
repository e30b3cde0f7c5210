package ide

import (
	"slices"
	"strings"

	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// Action is a change that removes some faults.
type Action struct {
	Title  string
	Faults []faults.Fault
	Change
}

// QuickFixes returns the fixes of the faults on the lines of a span.
func (d *Document) QuickFixes(span source.Span) []Action {
	span = d.File.Line(d.File.LineOf(span.Start)).To(d.File.Line(d.File.LineOf(span.End)))
	var actions []Action
	for _, fault := range d.Faults() {
		if fault.Fix != nil && fault.Span.Start <= span.End && span.Start <= fault.Span.End && !d.isShipped() {
			actions = append(actions, d.action(fault.Fix.Title, fault))
		}
	}
	return actions
}

// FixAll returns the change that makes every fix that leaves nothing to finish, if there is one.
func (d *Document) FixAll() (Action, bool) {
	uncertain := func(fault faults.Fault) bool { return fault.Fix == nil || fault.Fix.Draft || fault.Fix.Manual }
	certain := slices.DeleteFunc(slices.Clone(d.Faults()), uncertain)
	_, fixed := faults.Apply(d.File, certain)
	return d.action("Fix every fault whose repair is certain", fixed...), len(fixed) > 0 && !d.isShipped()
}

func (d *Document) action(title string, fixed ...faults.Fault) Action {
	action := Action{Title: title, Faults: fixed}
	newlines := strings.NewReplacer("\r\n", d.File.Newline(), "\n", d.File.Newline())
	var edits []faults.Edit
	for _, fault := range fixed {
		action.Create = fault.Fix.Create
		for _, edit := range fault.Fix.Edits {
			edits = append(edits, faults.Edit{Span: edit.Span, Text: newlines.Replace(edit.Text)})
		}
	}
	if edits != nil {
		slices.SortStableFunc(edits, func(a, b faults.Edit) int { return a.Span.Start - b.Span.Start })
		action.Files = []FileEdits{{d.File, edits}}
	}
	return action
}

// CreateMissing writes the file that one of the document's fixes adds, for an editor that cannot.
func (d *Document) CreateMissing(path string) error {
	for _, fault := range d.Faults() {
		if fault.Fix != nil && fault.Fix.Create != nil && fault.Fix.Create.Path == path {
			return faults.CreateFile(*fault.Fix.Create)
		}
	}
	return nil
}
