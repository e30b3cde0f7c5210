package rundir

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/gofrs/flock"

	"github.com/combo-flows/combo/faults/durable"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
)

// Writer is a run directory that this process holds. It is safe for concurrent use.
type Writer struct {
	*Dir
	// Earlier is the journal as it was when the lock was taken.
	Earlier []journal.Entry

	lock            *flock.Flock
	journal, events *log
	// keeping guards the manifest's sources.
	keeping sync.Mutex
	// transcriptNames makes the names of new transcripts durable.
	transcriptNames flusher
}

// Lock takes the run for this process, and changes nothing in it. Its error may wrap [ErrLive].
func (d *Dir) Lock() (*Writer, error) {
	lock, err := d.acquire()
	if err != nil {
		return nil, err
	}
	w := &Writer{Dir: d, lock: lock}
	if err := w.openLogs(); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

func (w *Writer) openLogs() error {
	read, err := w.readJournal()
	if err != nil {
		return err
	}
	w.Earlier, w.transcriptNames.flush = read.Entries, func() error { return durable.SyncDir(w.join(transcriptsDir)) }
	if w.journal, err = openLogAt(w.join(journalFile), read.Whole); err != nil {
		return err
	}
	w.journal.gauge, w.journal.limit = read.Gauge, journal.FileLimit
	// Nothing reads the events back, so they have no limit.
	ended, err := endedLength(w.join(eventsFile))
	if err != nil {
		return err
	}
	w.events, err = openLogAt(w.join(eventsFile), ended)
	return err
}

// Append adds entries to the journal, where they outlive the process. It refuses those that would make
// the journal too large to read. Once it or [Writer.Sync] has failed, both fail for ever.
func (w *Writer) Append(entries ...journal.Entry) error {
	emit := func(to io.Writer) error {
		for _, entry := range entries {
			if err := journal.WriteLine(to, entry); err != nil {
				return err
			}
		}
		return nil
	}
	if slices.ContainsFunc(entries, journal.IsLong) {
		return journalError(w.journal.stream(emit))
	}
	var lines bytes.Buffer
	if err := emit(&lines); err != nil {
		return err
	}
	return journalError(w.journal.write(lines.Bytes()))
}

// Sync returns once the journal so far would outlive the machine. Callers that come together share a flush.
func (w *Writer) Sync() error { return journalError(w.journal.Sync()) }

// Flushes returns how many times [Writer.Sync] has gone to the disk.
func (w *Writer) Flushes() int64 {
	w.journal.mu.Lock()
	defer w.journal.mu.Unlock()
	return w.journal.flushes
}

func journalError(err error) error {
	if err != nil {
		return fmt.Errorf("cannot write the journal: %w", err)
	}
	return nil
}

// Event adds an event to events.jsonl, unless it is a piece of text that a transcript holds whole.
func (w *Writer) Event(event agent.Event) error {
	if event.IsDelta() {
		return nil
	}
	return w.events.writeJSON(event)
}

// SaveUsage replaces usage.json.
func (w *Writer) SaveUsage(summary any) error { return replaceJSON(w.join(usageFile), summary) }

// Close lets go of the run.
func (w *Writer) Close() error {
	err := errors.Join(w.journal.Close(), w.events.Close())
	if w.lock != nil {
		err = errors.Join(err, w.lock.Unlock())
	}
	return err
}

// Remove deletes the run, in place of [Writer.Close].
func (w *Writer) Remove() error {
	// Without its manifest it is no run, so nobody takes it once the lock is gone.
	if err := errors.Join(os.Remove(w.join(manifestFile)), w.Close()); err != nil {
		return err
	}
	return os.RemoveAll(w.Path)
}
