package attach

import (
	"bufio"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
)

// feed holds what the watchers have yet to be sent.
type feed struct {
	mu sync.Mutex
	// entries only grows, and each watcher has its place in it.
	entries []journal.Entry
	// drafts holds the reply that each subagent is writing, for a watcher who comes in the middle.
	drafts   map[string]*draft
	watchers map[*watcher]bool
}

// draft is the deltas of one type since the last other event.
type draft struct {
	first agent.Event
	text  strings.Builder
}

// watcher is guarded by [feed.mu].
type watcher struct {
	// subagent is empty for one who watches the whole run. closed is set once that subagent is.
	subagent string
	closed   bool
	// sent counts the entries that it has been given.
	sent   int
	events *agent.Backlog[agent.Event]
}

func newFeed(earlier []journal.Entry) feed {
	return feed{entries: slices.Clip(earlier), drafts: map[string]*draft{}, watchers: map[*watcher]bool{}}
}

// Add takes in an entry of this life, or the start of a visit. It does not block.
func (f *feed) Add(entry journal.Entry) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.entries = append(f.entries, entry)
	for w := range f.watchers {
		w.events.Wake()
	}
}

// See takes in an event. It does not block.
func (f *feed) See(event agent.Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.keepDraft(event)
	for w := range f.watchers {
		if w.subagent != "" && w.subagent != event.Subagent {
			continue
		}
		if w.subagent != "" && event.Type == agent.SubagentClosed {
			w.closed = true
		}
		// Another process may stay stopped for as long as the run lasts, so it may lose any event, and not only a delta.
		w.events.Push(event, true)
	}
}

// keepDraft adds a delta to its subagent's draft. Any other event ends the reply, but for a steer, which may come in its middle.
func (f *feed) keepDraft(event agent.Event) {
	if !event.IsDelta() {
		if event.Type != agent.Steered {
			delete(f.drafts, event.Subagent)
		}
		return
	}
	d := f.drafts[event.Subagent]
	if d == nil || d.first.Type != event.Type || d.first.After != event.After {
		d = &draft{first: event}
		f.drafts[event.Subagent] = d
	}
	d.text.WriteString(event.Text)
}

func (f *feed) join(subagent string) *watcher {
	f.mu.Lock()
	defer f.mu.Unlock()
	w := &watcher{subagent: subagent, events: agent.NewBacklog[agent.Event]()}
	for name, d := range f.drafts {
		if subagent == "" || subagent == name {
			event := d.first
			event.Text = d.text.String()
			w.events.Push(event, false)
		}
	}
	f.watchers[w] = true
	return w
}

func (f *feed) leave(w *watcher) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.watchers, w)
}

// take returns what a watcher has yet to be sent, and whether that is the last.
func (f *feed) take(w *watcher) (entries []journal.Entry, events []agent.Event, last bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if w.subagent == "" {
		entries = f.entries[w.sent:]
		w.sent = len(f.entries)
	}
	return entries, w.events.Take(), w.closed
}

// stream sends a watcher its frames until the life has ended, its subagent is closed, or it has gone.
func (f *feed) stream(life context.Context, w *watcher, out *bufio.Writer) error {
	for first := true; ; first = false {
		// This is read before the take, so that the last take has all that the life did.
		ended := life.Err() != nil
		entries, events, closed := f.take(w)
		if err := send(out, entries, first, events); err != nil || ended || closed {
			return err
		}
		select {
		case <-w.events.Ready():
		case <-life.Done():
		}
	}
}

func send(out *bufio.Writer, entries []journal.Entry, first bool, events []agent.Event) error {
	encoder := json.NewEncoder(out)
	for _, entry := range entries {
		line, err := journal.AppendLine(nil, entry)
		if err == nil {
			err = encoder.Encode(frame{Entry: line})
		}
		if err != nil {
			return err
		}
	}
	// A write that fails makes the flush fail too.
	if first {
		_ = encoder.Encode(frame{Present: true})
	}
	for _, event := range events {
		_ = encoder.Encode(frame{Event: &event})
	}
	return out.Flush()
}
