package runner

import "github.com/combo-flows/combo/runner/journal"

// BoundedJournal is a [Journal] that has limits. The walker winds a life down before it meets one: no visit
// starts, those in flight end and are journaled, and the run returns the error. It can then be resumed.
type BoundedJournal interface {
	Journal
	// Room returns an error when no more work should start or, given the end of a block, when that should not be written.
	Room(block *journal.VisitEnd) error
}

// hasRoom asks the journal for room, and winds the life down when there is none. block may be nil.
// A block's end can be refused with nothing lost, since a resume builds it again from the visits under it.
func (l *life) hasRoom(block *journal.VisitEnd) bool {
	bounded, ok := l.ports.Journal.(BoundedJournal)
	if !ok {
		return true
	}
	err := bounded.Room(block)
	if err == nil {
		return true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.broken == nil {
		l.broken = windDown{err}
	}
	l.halted.Store(true)
	return false
}

// windDown is what breaks a life that has no room. To a visit that was about to act it is a pause, which cuts nothing.
type windDown struct{ error }

func (w windDown) Unwrap() []error { return []error{w.error, errHalted} }
