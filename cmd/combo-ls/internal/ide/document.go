package ide

import (
	"path/filepath"
	"strings"
	"sync"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/faults/source"
)

// Document is a flow, an agent, or a flow's tests or answers, checked against one snapshot. It is safe for concurrent use.
type Document struct {
	*analysis
	Buffer   *Buffer
	snapshot *Snapshot
}

// analysis is one text of a file, in one view.
type analysis struct {
	// File is the text that every span of the document is in.
	File  *source.File
	kind  kind
	entry *catalog.Entry
	view  *view

	// reading is set by the first call of check.
	reading
	check func()
	// names is the reading of the text once any lines that do not parse are blanked.
	// It keeps hover, colours and the outline alive while a line is half typed.
	names func() reading
}

// slot holds the last work done on one open file.
type slot struct {
	mu   sync.Mutex
	view *view
	last *Document
}

// Document returns the open file at a path, checked. It is nil, with no error,
// when the file is not open, is outdated or is none of ours.
func (s *Snapshot) Document(path string) (*Document, error) {
	d, err := s.unchecked(path)
	if d != nil {
		d.check()
	}
	return d, err
}

// Completer returns the open file at a path, or nil, without waiting for its check:
// completion comes with a keystroke, and checks a text of its own.
func (s *Snapshot) Completer(path string) (*Completer, error) {
	s = s.Showing(path)
	d, err := s.unchecked(path)
	if d == nil && err == nil {
		d, err = s.newFlow(path)
	}
	if d == nil {
		return nil, err
	}
	return &Completer{d.File, d}, nil
}

// newFlow takes a file of one word at most, in any folder called flows, for the flow that it may become.
func (s *Snapshot) newFlow(path string) (*Document, error) {
	b := s.Buffer(path)
	inFlows := filepath.Ext(path) == ".md" && filepath.Base(filepath.Dir(path)) == "flows"
	if b == nil || !inFlows || strings.ContainsAny(strings.TrimSpace(b.File.Text), " \n") {
		return nil, nil
	}
	v, err := s.locatedView(b.File.Path)
	if err != nil {
		return nil, err
	}
	return &Document{v.analyse(flowFile, v.entry.WithText(b.File.Text)), b, s}, nil
}

func (s *Snapshot) unchecked(path string) (*Document, error) {
	b := s.Buffer(path)
	if b == nil || !mayBeOurs(path) || s.Outdated(path) {
		return nil, nil
	}
	known, _ := s.slots.LoadOrStore(b.File.Path, &slot{})
	held, _ := known.(*slot)
	held.mu.Lock()
	defer held.mu.Unlock()
	if held.last != nil && held.last.snapshot == s {
		return held.last, nil
	}
	a, err := held.analyse(s, b)
	held.last = nil
	if a != nil {
		held.last = &Document{a, b, s}
	}
	return held.last, err
}

// Load is Document for a file that need not be open.
func (s *Snapshot) Load(path string) (*Document, error) {
	if s.Buffer(path) != nil || !mayBeOurs(path) {
		return s.Showing(path).Document(path)
	}
	return new(slot).check(s, &Buffer{File: readDisk(path)})
}

// check is Document for a slot that is not shared.
func (held *slot) check(s *Snapshot, b *Buffer) (*Document, error) {
	a, err := held.analyse(s, b)
	if a == nil {
		return nil, err
	}
	a.check()
	return &Document{a, b, s}, nil
}

// Unchanged reports whether all that is known of the document was known of an earlier one, which may be nil.
func (d *Document) Unchanged(earlier *Document) bool {
	return earlier != nil && d.analysis == earlier.analysis && d.snapshot.Settings.Scripts == earlier.snapshot.Settings.Scripts
}

func (held *slot) analyse(s *Snapshot, b *Buffer) (*analysis, error) {
	path := b.File.Path
	if held.view == nil || !held.view.current(s) {
		v, err := s.newView(path, true)
		if err != nil {
			return nil, err
		}
		held.view = v
	} else if held.last != nil && held.last.Buffer == b {
		return held.last.analysis, nil
	}
	kind := held.view.kindOf(path)
	if kind == otherFile {
		return nil, nil
	}
	if err := held.view.locate(path); err != nil {
		return nil, err
	}
	if held.last != nil && held.last.Buffer == b {
		return held.view.analyse(kind, held.view.entry.WithTextOf(held.last.entry)), nil
	}
	return held.view.analyse(kind, held.view.edited(held.view.entry, b.File.Text)), nil
}

func (v *view) analyse(kind kind, entry *catalog.Entry) *analysis {
	a := &analysis{File: entry.File(), kind: kind, entry: entry, view: v}
	a.check = sync.OnceFunc(func() { a.reading = v.read(kind, entry) })
	a.names = sync.OnceValue(func() reading {
		a.check()
		return v.mend(a.reading, 0)
	})
	return a
}

// isShipped reports whether the document is the read-only copy of a shipped file.
func (a *analysis) isShipped() bool { return isShipped(a.File.Path) }

func isShipped(path string) bool { return strings.HasPrefix(path, project.ShippedPrefix) }
