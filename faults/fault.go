package faults

import (
	"cmp"
	"slices"

	"github.com/combo-flows/combo/faults/source"
)

// Fault is one mistake, or a warning of a likely one: see [Code.IsWarning].
type Fault struct {
	Code Code
	// At is the logical place, such as "fix/code.agent". It is empty for a whole file.
	At string
	// Message is one line that names the likely mistake. It quotes the user's
	// text as it is, so a renderer must escape it.
	Message string
	// Hint says what to do, such as `did you mean "approved"?`. It may be empty.
	Hint string
	// Location is the offending text. Its File is nil when there is no file to point at.
	source.Location
	Related []Related
	Fix     *Fix
}

// Related is another place that explains a fault, possibly in another file.
type Related struct {
	Message string
	source.Location
}

// Fix is a change that removes a fault.
type Fix struct {
	Title string
	// Edits change the fault's own file. They are sorted and do not overlap.
	Edits []Edit
	// Create is a file to add, or nil.
	Create *NewFile
	// Draft is set when the fix writes a placeholder, which the user must finish.
	Draft bool
	// Manual is set when the fix is right only if its user says so. An editor offers it, and nothing applies it in bulk.
	Manual bool
}

// Edit replaces a span with Text.
type Edit struct {
	Span source.Span
	Text string
}

// NewFile is a file that a fix adds. It never replaces one.
type NewFile struct {
	Path       string
	Text       string
	Executable bool
}

// Replace returns the fix that makes one edit.
func Replace(title string, span source.Span, text string) *Fix {
	return &Fix{Title: title, Edits: []Edit{{span, text}}}
}

// ChangeTo returns the fix that writes text in place of a span, and is titled after it.
func ChangeTo(span source.Span, text string) *Fix { return Replace("Change to `"+text+"`", span, text) }

// Sort orders the faults of one file by position, keeping the order of ties.
func Sort(list []Fault) {
	slices.SortStableFunc(list, func(a, b Fault) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
}
