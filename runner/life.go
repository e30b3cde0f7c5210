package runner

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
)

// life is what all the visits of one process's share of a run have in common.
type life struct {
	*Walker
	options Options
	ports   *Ports
	started time.Time
	// ctx ends when the run is stopped or broken.
	ctx  context.Context
	stop context.CancelFunc
	// halted is set once the run is paused or broken, after which no visit starts.
	halted atomic.Bool
	// card is held while a question is shown.
	card turnstile

	// mu orders the journal, and guards all below and every ledger.
	mu     sync.Mutex
	past   *history
	tally  tally
	pause  pause
	broken error
	// unwritable is set once the journal has failed.
	unwritable bool
	// declined is the question that stopped the run, if one did.
	declined *origin
}

// pause is the first pause of a life.
type pause struct {
	agent.Pause
	path     string
	question *journal.Question
}

func newLife(ctx context.Context, w *Walker, options Options, past *history) *life {
	l := &life{Walker: w, options: options, past: past, tally: past.tally(), card: newTurnstile()}
	l.ports = &l.options.Ports
	if l.ports.Branches == nil {
		l.ports.Branches = Together
	}
	if l.ports.Now == nil {
		l.ports.Now = time.Now
	}
	l.started = l.ports.Now()
	l.ctx, l.stop = context.WithCancel(ctx)
	return l
}

func (l *life) elapsedMs() float64 {
	return float64(l.ports.Now().Sub(l.started).Microseconds()) / 1000
}

func (l *life) stopped() bool { return l.ctx.Err() != nil }

// write journals entries, then tells the displays.
func (l *life) write(entries ...journal.Entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.writeLocked(entries...)
}

func (l *life) writeLocked(entries ...journal.Entry) {
	// A broken life gets no last entry, so that it resumes as a killed one does.
	_, isEnd := entries[0].(*journal.RunEnd)
	if l.unwritable || isEnd && l.broken != nil {
		return
	}
	if l.ports.Journal != nil {
		if err := l.ports.Journal.Append(entries...); err != nil {
			l.unwritable = true
			l.breakLocked(err)
			return
		}
	}
	if l.ports.Watch != nil {
		for _, entry := range entries {
			l.ports.Watch(entry)
		}
	}
}

// sync makes the journal durable. After an error, which has broken the run, no port may act.
func (l *life) sync() error {
	var err error
	if l.ports.Journal != nil {
		err = l.ports.Journal.Sync()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil {
		l.unwritable = true
		l.breakLocked(err)
	}
	return l.broken
}

// breakOn ends the life as a kill would, if err is not nil: what is in flight is cut, and gets no entry.
func (l *life) breakOn(err error) {
	if err != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.breakLocked(err)
	}
}

func (l *life) breakLocked(err error) {
	if l.broken == nil {
		l.broken = err
	}
	l.halted.Store(true)
	l.stop()
}

func (l *life) isBroken() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.broken != nil
}

func (l *life) pauseAt(p pause) {
	l.mu.Lock()
	defer l.mu.Unlock()
	isFirst := !l.halted.Swap(true)
	// A turn that a question has paused may get here before the question does.
	lacksQuestion := l.pause.Reason == agent.Question && l.pause.question == nil
	if isFirst || lacksQuestion && p.question != nil {
		l.pause = p
	}
}

// once returns the guard of an act that must not be done twice.
func (l *life) once(path, act string) Once {
	return Once{Earlier: l.past.marks[intent{path, act}], Record: func(mark string) error {
		l.write(&journal.Intent{Path: path, Act: act, Mark: mark})
		return l.sync()
	}}
}

// turnstile is a lock whose wait can be cancelled.
type turnstile chan struct{}

func newTurnstile() turnstile { return make(turnstile, 1) }

func (t turnstile) enter(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turnstile) leave() { <-t }
