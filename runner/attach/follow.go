package attach

import (
	"cmp"
	"context"
	"time"

	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/rundir"
)

// pollInterval bounds how late an entry is shown when no event follows it, as none does a prompt.
const pollInterval = 100 * time.Millisecond

// Follow gives record each entry of a subagent's transcript from its start, and
// see each of its events from now on, until it is closed or the life ends.
//
// The two are called in turn. The deltas of a reply come before its entry, but
// some or all may be missing, and the entry is then the only whole account.
func (c Client) Follow(ctx context.Context, subagent string, record func(agent.Entry), see func(agent.Event)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	events := make(chan agent.Event)
	ended := make(chan error, 1)
	go func() {
		defer close(events)
		_, err := c.ask(ctx, request{Op: opFollow, Subagent: subagent}, func(f frame) error {
			if f.Event != nil {
				events <- *f.Event
			}
			return nil
		})
		ended <- err
	}()
	t := &tail{dir: c.Dir, subagent: subagent, record: record}
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	t.read()
	for {
		select {
		case <-poll.C:
			t.read()
		case event, more := <-events:
			if !more {
				t.read()
				askErr := <-ended
				return cmp.Or(t.err, askErr)
			}
			t.readUpTo(event)
			if t.isNews(event) {
				see(event)
			}
		}
		if t.err != nil {
			// That closes events, which ends the loop.
			cancel()
		}
	}
}

// tail reads a transcript as it grows.
type tail struct {
	dir      *rundir.Dir
	subagent string
	record   func(agent.Entry)

	offset int64
	// last is the N of the last entry, and lastMessage that of the last message.
	last, lastMessage int
	err               error
}

func (t *tail) read() {
	entries, offset, err := t.dir.TranscriptFrom(t.subagent, t.offset)
	t.offset = offset
	t.err = cmp.Or(t.err, err)
	for _, entry := range entries {
		t.last = entry.N
		if entry.Type == agent.MessageEntry {
			t.lastMessage = entry.N
		}
		t.record(entry)
	}
}

// readUpTo reads the entries that came before a delta, so that they are shown before it.
func (t *tail) readUpTo(event agent.Event) {
	if event.IsDelta() && event.After > t.last {
		t.read()
	}
}

// isNews reports whether an event is anything but a piece of a message that has already been read whole.
func (t *tail) isNews(event agent.Event) bool {
	return !event.IsDelta() || event.After >= t.lastMessage
}
