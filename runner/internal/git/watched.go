package git

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"
)

// watched is one tree of a record.
type watched struct {
	record *Record
	// key is as [note.Tree].
	key string

	// mu guards all below, and is held through each look and each direct change.
	mu sync.Mutex
	history
	// reader is nil until this life has caught up with the tree.
	reader *reader
	// catchingUp is set during a life's first look.
	catchingUp bool
	// beforeCommand holds the paths that no status lists, as they were when the last command began. It is how a move of one is told.
	beforeCommand map[string]fs.FileInfo
	commandBegan  time.Time
	// busy are the commands and checks at work, and stopPulse is set while there is one.
	busy      []*activity
	stopPulse func()
	// broken is why the end of a change could not be noted. A later look in this life would
	// take that change for the person's, so there is none: the next life finishes it, as after a kill.
	broken error
}

// catchUp takes a life's first look at a tree. A killed life may have left a change unfinished.
// first is the author of the uncommitted work in a tree that no life has seen.
func (w *watched) catchUp(ctx context.Context, t tree, first author) error {
	if w.reader != nil {
		return w.broken
	}
	if err := os.MkdirAll(w.record.objects(), 0o700); err != nil {
		return err
	}
	since := cause{activity: activity{By: first}, first: true}
	if w.wasSeen() {
		// After a life that ended in good order nothing is at work, and all that has changed is the person's.
		since = cause{activity: w.doing, killed: true, until: w.watchedUntil()}
		t.clearDraftsOf(w.doing)
	}
	w.reader = newReader(t.in(w.record.objects()))
	w.catchingUp = true
	_, err := w.look(ctx, since, &activity{})
	w.catchingUp = false
	if err != nil {
		w.reader = nil
	}
	return err
}

// writeNote makes a note durable, and only then true.
func (w *watched) writeNote(n note) error {
	n.Tree = w.key
	n.At = time.Now().UTC()
	if err := w.record.log.Append(n.withPaths(quotePath)); err != nil {
		return fmt.Errorf("%w: %w", ErrNotRecorded, err)
	}
	w.apply(n)
	return nil
}
