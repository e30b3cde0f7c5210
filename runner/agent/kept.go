package agent

import (
	"context"
	"errors"
	"sync"
)

// Kept holds conversations that outlast a turn, each under a key: those of a flow's memory scope, a
// workflow's lifetime, a script's session keys and a project's sessions. Each takes one turn at a time,
// in the order in which places in its line were taken. The zero value is ready, and it is safe for concurrent use.
type Kept[K comparable, C any] struct {
	mu    sync.Mutex
	lines map[K]*line[C]
	// order lists the lines as they began, so that they are always closed in the same order.
	order []*line[C]
}

type line[C any] struct {
	conversation C
	// last is closed once the last place so far has been left.
	last chan struct{}
}

// Place is one turn's place in the line for a conversation.
type Place[C any] struct {
	line         *line[C]
	before, left chan struct{}
}

// Join takes the next place in the line for a key, without waiting. The caller must call [Place.Wait].
func (k *Kept[K, C]) Join(key K) *Place[C] {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.lines == nil {
		k.lines = map[K]*line[C]{}
	}
	l := k.lines[key]
	if l == nil {
		l = &line[C]{last: make(chan struct{})}
		close(l.last)
		k.lines[key], k.order = l, append(k.order, l)
	}
	place := &Place[C]{line: l, before: l.last, left: make(chan struct{})}
	l.last = place.left
	return place
}

// Wait returns the conversation once every earlier place has been left. It is the zero value
// until a holder has opened it. Unless there is an error, the caller must call [Place.Leave].
func (p *Place[C]) Wait(ctx context.Context) (*C, error) {
	select {
	case <-p.before:
		return &p.line.conversation, nil
	default:
	}
	select {
	case <-p.before:
		return &p.line.conversation, nil
	case <-ctx.Done():
		// Those behind still wait for those ahead.
		go func() {
			<-p.before
			p.Leave()
		}()
		return nil, ctx.Err()
	}
}

// Leave lets the next in line have the conversation.
func (p *Place[C]) Leave() { close(p.left) }

// Close forgets every conversation, and calls end with each. No turn may still hold one.
func (k *Kept[K, C]) Close(end func(*C) error) (err error) {
	k.mu.Lock()
	lines := k.order
	k.lines, k.order = nil, nil
	k.mu.Unlock()
	for _, l := range lines {
		err = errors.Join(err, end(&l.conversation))
	}
	return err
}
