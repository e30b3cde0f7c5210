package ide

import (
	"slices"
	"strings"

	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// FixAll returns the change that `combo check --fix` makes for the document, if there is one,
// but with only the fixes that pass a test.
func (d *Document) FixAll(allowed func(*faults.Fix) bool) (Action, bool) {
	if d.isShipped() {
		return Action{}, false
	}
	f := &fixer{snapshot: d.snapshot, document: d, allowed: allowed}
	if err := faults.FixInRounds(f.check, f.fix); err != nil {
		// The project can no longer be read, which the diagnostics say.
		return Action{}, false
	}
	action := Action{Title: "Fix all", Faults: f.fixable(d.Faults()), Creates: f.created}
	if text := f.snapshot.Buffer(d.Buffer.File.Path).File.Text; text != d.File.Text {
		action.Edits = []faults.Edit{changedLines(d.File.Text, text)}
	}
	return action, action.Edits != nil || action.Creates != nil
}

// fixer makes fixes in buffers of its own, which the editor never sees.
type fixer struct {
	snapshot *Snapshot
	slot     slot
	// document is the one that was last checked.
	document *Document
	allowed  func(*faults.Fix) bool
	created  []faults.NewFile
}

func (f *fixer) check() ([]faults.Fault, error) {
	d, err := f.slot.check(f.snapshot, f.snapshot.Buffer(f.document.Buffer.File.Path))
	if d == nil {
		return nil, err
	}
	f.document = d
	return f.fixable(d.Faults()), nil
}

// fixable puts the warnings last, as `combo check` does, since of two fixes that clash the first is made.
func (f *fixer) fixable(list []faults.Fault) []faults.Fault {
	var own, warnings []faults.Fault
	for _, fault := range list {
		switch {
		case !faults.Fixable(fault) || !f.allowed(fault.Fix):
		case fault.Code.IsWarning():
			warnings = append(warnings, fault)
		default:
			own = append(own, fault)
		}
	}
	return append(own, warnings...)
}

func (f *fixer) fix(list []faults.Fault) ([]faults.Fault, error) {
	text, fixed := faults.Apply(f.document.File, list)
	if len(fixed) > 0 {
		f.write(f.document.Buffer.File.Path, text)
	}
	for _, fault := range list {
		// Several faults may ask for one file. And an editor cannot create one that it has open.
		if file := fault.Fix.Create; file != nil && !f.snapshot.exists(file.Path) && f.snapshot.Buffer(file.Path) == nil {
			f.write(file.Path, file.Text)
			f.created = append(f.created, *file)
			fixed = append(fixed, fault)
		}
	}
	return fixed, nil
}

func (f *fixer) write(path, text string) {
	f.snapshot = f.snapshot.With(NewBuffer(path, text, "", 0)).WithModified(path, true)
}

// changedLines returns the one edit that turns a text into another, without the lines that both start and end with.
func changedLines(before, after string) faults.Edit {
	old, lines := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	span := source.Span{End: len(before)}
	for len(old) > 0 && len(lines) > 0 && old[0] == lines[0] {
		span.Start += len(old[0])
		old, lines = old[1:], lines[1:]
	}
	for len(old) > 0 && len(lines) > 0 && old[len(old)-1] == lines[len(lines)-1] {
		span.End -= len(old[len(old)-1])
		old, lines = old[:len(old)-1], lines[:len(lines)-1]
	}
	return faults.Edit{Span: span, Text: strings.Join(lines, "")}
}
