package agent

import (
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"
	"time"
)

// conversation is a transcript, and what its entries add up to.
type conversation struct {
	name       string
	transcript Transcript
	// last is the N of the last entry.
	last     atomic.Int64
	messages []Message
	state    map[string]string
	// pausedTurn is the end of the last turn, when that was a pause.
	pausedTurn *Entry
	// err is the first write that failed. Nothing is written after it.
	err error
}

func openConversation(transcripts Transcripts, spec Spec) (*conversation, error) {
	transcript, entries, err := transcripts.Open(spec.Name)
	if err != nil {
		return nil, fmt.Errorf("cannot open the transcript of %s: %w", spec.Name, err)
	}
	c := &conversation{name: spec.Name, transcript: transcript, state: map[string]string{}}
	from, err := c.replay(entries, spec.Checkpoint)
	if err != nil {
		_ = transcript.Close() // Nothing was written.
		return nil, fmt.Errorf("cannot reopen %s: %w", spec.Name, err)
	}
	c.write(Entry{Type: OpenEntry, Format: TranscriptFormat, Subagent: spec.Name, Agent: spec.Agent.Name, Parent: spec.Parent, From: from})
	return c, nil
}

// replay applies the entries that lead to a checkpoint, and returns its N.
func (c *conversation) replay(entries []Entry, checkpoint Checkpoint) (int, error) {
	if len(entries) > 0 {
		c.last.Store(int64(entries[len(entries)-1].N))
	}
	if checkpoint == "" {
		return 0, nil
	}
	from, err := strconv.Atoi(string(checkpoint))
	if err != nil {
		return 0, fmt.Errorf("%q is not a checkpoint", checkpoint)
	}
	path, err := lineage(entries, from)
	for _, entry := range path {
		c.apply(entry)
	}
	return from, err
}

// LastCheckpoint returns the end of a transcript, even in the middle of a turn that
// was killed. If a power cut has left a gap in that turn, it is the end of the one before.
func LastCheckpoint(entries []Entry) Checkpoint {
	if len(entries) == 0 {
		return ""
	}
	last := entries[len(entries)-1].N
	if _, err := lineage(entries, last); err == nil {
		return Checkpoint(strconv.Itoa(last))
	}
	for _, entry := range slices.Backward(entries) {
		if entry.Type == TurnEndEntry {
			return Checkpoint(strconv.Itoa(entry.N))
		}
	}
	return ""
}

// lineage returns the entries that lead to entry n, without those that a reopening went back over.
func lineage(entries []Entry, n int) ([]Entry, error) {
	var path []Entry
	for _, entry := range slices.Backward(entries) {
		if entry.N != n {
			continue
		}
		if entry.Format > TranscriptFormat {
			return nil, fmt.Errorf("its transcript has format %d, from a newer combo", entry.Format)
		}
		path = append(path, entry)
		n--
		if entry.Type == OpenEntry {
			n = entry.From
		}
	}
	if n != 0 {
		return nil, fmt.Errorf("its transcript lacks entry %d", n)
	}
	slices.Reverse(path)
	return path, nil
}

func (c *conversation) apply(entry Entry) {
	switch {
	case entry.Type == MessageEntry && entry.Message != nil:
		c.messages = append(c.messages, *entry.Message)
	case entry.Type == StateEntry:
		c.state[entry.Key] = entry.Text
	case entry.Type == CompactionEntry:
		c.messages = []Message{{Role: UserRole, Text: entry.Text}}
	case entry.Type == TurnEndEntry && entry.Paused != "":
		c.pausedTurn = &entry
	case entry.Type == TurnEntry:
		c.pausedTurn = nil
	}
}

func (c *conversation) write(entry Entry) {
	entry.N = int(c.last.Add(1))
	entry.At = time.Now().UTC()
	c.apply(entry)
	if c.err == nil {
		c.fail(c.transcript.Append(entry))
	}
}

// checkpoint makes the conversation durable, and names its end.
func (c *conversation) checkpoint() (Checkpoint, error) {
	if c.err == nil {
		c.fail(c.transcript.Sync())
	}
	return Checkpoint(strconv.FormatInt(c.last.Load(), 10)), c.err
}

func (c *conversation) fail(err error) {
	if err != nil {
		c.err = fmt.Errorf("cannot write the transcript of %s: %w", c.name, err)
	}
}
