package ide

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// Action is a change that removes some faults.
type Action struct {
	Title  string
	Faults []faults.Fault
	// Edits change the document. They are sorted, and do not overlap.
	Edits   []faults.Edit
	Creates []faults.NewFile
}

// QuickFixes returns the fixes of the faults on the lines of a span.
func (d *Document) QuickFixes(span source.Span) []Action {
	span = d.File.Line(d.File.LineOf(span.Start)).To(d.File.Line(d.File.LineOf(span.End)))
	var actions []Action
	for _, fault := range d.Faults() {
		if fault.Fix != nil && fault.Span.Start <= span.End && span.Start <= fault.Span.End && !d.isShipped() {
			actions = append(actions, d.quickFix(fault))
		}
	}
	return actions
}

func (d *Document) quickFix(fault faults.Fault) Action {
	action := Action{Title: fault.Fix.Title, Faults: []faults.Fault{fault}}
	newlines := strings.NewReplacer("\r\n", d.File.Newline(), "\n", d.File.Newline())
	for _, edit := range fault.Fix.Edits {
		action.Edits = append(action.Edits, faults.Edit{Span: edit.Span, Text: newlines.Replace(edit.Text)})
	}
	if fault.Fix.Create != nil {
		action.Creates = []faults.NewFile{*fault.Fix.Create}
	}
	return action
}

// CreateMissing writes the file that one of the document's fixes adds, unless it is there.
func (d *Document) CreateMissing(path string) error {
	for _, fault := range d.Faults() {
		if fault.Fix != nil && fault.Fix.Create != nil && fault.Fix.Create.Path == path {
			// The editor may have made it already, as an empty file whose buffer has the text.
			if err := faults.CreateFile(*fault.Fix.Create); !errors.Is(err, fs.ErrExist) {
				return err
			}
		}
	}
	return nil
}
