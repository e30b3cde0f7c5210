package ide

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// conflict says how a new name inside a flow would clash with, or hide, another.
func (h *search) conflict(ref findings.Ref, name string, change Change) error {
	for _, r := range h.readers {
		own := h.snapshot.canonical(r.entry.Path) == h.snapshot.canonical(ref.Decl.File.Path)
		if err := r.takes(ref, name); own && err != nil {
			return err
		}
	}
	if ref.Role == findings.Field || ref.Role == findings.EnumValue {
		// Types are compared field by field, so only a check can tell.
		return h.newFault(change)
	}
	return nil
}

func (r reading) takes(ref findings.Ref, name string) error {
	if ref.Role == findings.Node && name == flow.FlowScope {
		return errors.New("`memory: flow` would mean the whole flow, and not this node")
	}
	condition, _ := r.conditionAt(ref.Span.Start)
	for _, other := range r.refs {
		var clashes bool
		switch {
		case other.Name != name:
		case ref.Role == findings.Node:
			clashes = other.Role == findings.Variable || other.Role == findings.Node && (resolves(other) || r.isHeading(other.Span))
		case ref.Role == findings.Variable:
			clashes = condition.Touches(other.Span.Start) && other.Role != findings.Field && other.Role != findings.EnumValue
		}
		if at := other.Span; clashes {
			if ref.Role == findings.Node && other.Decl.File == r.entry.File() {
				at = other.Decl.Span
			}
			return fmt.Errorf("the name `%s` is taken, on line %d", name, r.entry.File().LineOf(at.Start))
		}
	}
	return nil
}

func (r reading) isHeading(name source.Span) bool {
	return r.info != nil && slices.ContainsFunc(r.info.Sections, func(s syntax.Section) bool { return s.NameSpan == name })
}

// newFault checks each flow that could read the name as it would be after a change.
func (h *search) newFault(change Change) error {
	after := h.snapshot
	var flows []*source.File
	for _, file := range change.Files {
		text, _ := faults.Apply(file.File, []faults.Fault{{Location: file.File.At(source.Span{}), Fix: &faults.Fix{Edits: file.Edits}}})
		b := NewBuffer(h.snapshot.canonical(file.File.Path), text, "", 0)
		after = after.With(b)
		if strings.HasSuffix(b.File.Path, ".md") {
			flows = append(flows, b.File)
		}
	}
	views := map[*view]*view{}
	for _, r := range h.readers {
		if r.kind != flowFile || isShipped(r.entry.Path) {
			continue
		}
		var now []faults.Fault
		var err error
		if len(flows) == 1 && flows[0].Path == r.entry.Path {
			// Nothing that it calls has changed, so its own view will do.
			now = r.view.read(flowFile, r.view.edited(r.entry, flows[0].Text)).faults
		} else if now, err = after.faultsOf(r, views); err != nil {
			return err
		}
		if fault := firstNew(r.faults, now); fault != nil {
			return fmt.Errorf("that would break %s, on line %d: %s", filepath.Base(r.entry.Path), fault.File.LineOf(fault.Span.Start), fault.Message)
		}
	}
	return nil
}

// faultsOf checks a flow of another snapshot in this one. views remembers what has taken the place of each of that one's.
func (s *Snapshot) faultsOf(r reader, views map[*view]*view) (found []faults.Fault, err error) {
	if views[r.view] == nil {
		if views[r.view], err = s.locatedView(r.view.files.own); err != nil {
			return nil, err
		}
	}
	checker, entry, err := views[r.view].project.Locate(r.entry.Path)
	if err != nil {
		return nil, err
	}
	return checker.Entry(entry).Faults, nil
}

// firstNew returns the first fault of a code that after has more of than before, or nil.
func firstNew(before, after []faults.Fault) *faults.Fault {
	spare := map[faults.Code]int{}
	for _, fault := range before {
		spare[fault.Code]++
	}
	for i, fault := range after {
		spare[fault.Code]--
		if spare[fault.Code] < 0 {
			return &after[i]
		}
	}
	return nil
}
