package agent

import (
	"slices"
	"sync"
	"time"
)

// maxBacklog is how far a display may fall behind before it loses anything.
const maxBacklog = 4096

// Backlog is a queue from a run, which never waits, to a display, which may be slow. It is safe for concurrent use.
type Backlog[T any] struct {
	mu    sync.Mutex
	items []T
	ready chan struct{}
}

// NewBacklog returns an empty backlog.
func NewBacklog[T any]() *Backlog[T] { return &Backlog[T]{ready: make(chan struct{}, 1)} }

// Push adds an item, unless it is one that may be lost and the display is far behind.
func (b *Backlog[T]) Push(item T, mayBeLost bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !mayBeLost || len(b.items) < maxBacklog {
		b.items = append(b.items, item)
	}
	b.Wake()
}

// Wake makes [Backlog.Ready] fire, for a display that has something else to look at too.
func (b *Backlog[T]) Wake() {
	select {
	case b.ready <- struct{}{}:
	default: // It has yet to take the last wake, which serves for this one too.
	}
}

// Ready fires after one or more calls of Push or Wake.
func (b *Backlog[T]) Ready() <-chan struct{} { return b.ready }

// Take empties the backlog, and returns what it held, in order.
func (b *Backlog[T]) Take() []T {
	b.mu.Lock()
	defer b.mu.Unlock()
	items := b.items
	b.items = nil
	return items
}

// Events hands events to displays, and never waits for one. Its zero value is
// ready to use, and a nil one drops everything.
type Events struct {
	// mu also gives every watcher the events in one order, which is that of their times.
	mu       sync.Mutex
	watchers []*Backlog[Event]
}

// Watch calls see with each later event, in order, from a goroutine of its own.
// A watcher that falls far behind loses deltas, and nothing else. Stop returns
// once see has had every event up to that moment.
func (e *Events) Watch(see func(Event)) (stop func()) {
	backlog := NewBacklog[Event]()
	e.mu.Lock()
	e.watchers = append(e.watchers, backlog)
	e.mu.Unlock()

	stopped := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for last := false; !last; {
			select {
			case <-backlog.Ready():
			case <-stopped:
				last = true
			}
			for _, event := range backlog.Take() {
				see(event)
			}
		}
	})
	return sync.OnceFunc(func() {
		e.mu.Lock()
		e.watchers = slices.DeleteFunc(e.watchers, func(other *Backlog[Event]) bool { return other == backlog })
		e.mu.Unlock()
		close(stopped)
		running.Wait()
	})
}

// Emit stamps an event with the time, and queues it for every watcher.
func (e *Events) Emit(event Event) {
	if e == nil {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	event.At = time.Now().UTC()
	for _, backlog := range e.watchers {
		backlog.Push(event, event.IsDelta())
	}
}
