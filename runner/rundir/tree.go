package rundir

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/combo-flows/combo/faults/durable"
)

// The record of the tree has a folder of its own.
const (
	treeDir    = "tree"
	notesFile  = "notes.jsonl"
	undoneFile = "undone.patch"
)

// WorkDir returns the folder that the run works in: the project root, or that in the run's own copy.
func (d *Dir) WorkDir() string {
	if d.Copy != nil {
		return d.Copy.Dir
	}
	return d.Tree()
}

// RecordDir returns the folder of the record of the tree.
func (d *Dir) RecordDir() string { return d.join(treeDir) }

// RecordNotes returns the whole lines of the record's log. A run with no record has none.
func (d *Dir) RecordNotes() ([]byte, error) { return endedLines(d.join(treeDir, notesFile)) }

// RecordedAt returns when the record was last added to. It is zero for a run with no record.
func (d *Dir) RecordedAt() time.Time {
	info, err := os.Stat(d.join(treeDir, notesFile))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// UndonePatch returns the file in which an undo saves what it takes back.
func (d *Dir) UndonePatch() string { return d.join(treeDir, undoneFile) }

// Undone reports whether the run's changes have been taken back.
func (d *Dir) Undone() bool {
	_, err := os.Stat(d.UndonePatch())
	return err == nil
}

// RecordLog is the log of the record, which is made by its first line. It is safe for concurrent use.
type RecordLog struct {
	open   func() (*log, error)
	opened atomic.Pointer[log]
}

// RecordLog returns the log whose lines so far are those of [Dir.RecordNotes]. The caller closes it.
func (w *Writer) RecordLog(notes []byte) *RecordLog {
	r := &RecordLog{}
	r.open = sync.OnceValues(func() (*log, error) {
		if err := os.MkdirAll(w.RecordDir(), 0o700); err != nil {
			return nil, err
		}
		lines, err := openLog(w.join(treeDir, notesFile), notes)
		if err != nil {
			return nil, err
		}
		r.opened.Store(lines)
		return lines, errors.Join(durable.SyncDir(w.RecordDir()), durable.SyncDir(w.Path))
	})
	return r
}

// Append adds a value as one line, and returns once that is durable.
func (r *RecordLog) Append(note any) error {
	lines, err := r.open()
	if err != nil {
		return err
	}
	if err := lines.writeJSON(note); err != nil {
		return err
	}
	return lines.Sync()
}

// Close closes the file.
func (r *RecordLog) Close() error { return r.opened.Load().Close() }
