package ide

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/combo-flows/combo/runner/rundir"
)

// History holds the last real run of each flow that has been asked about. A keystroke never waits for
// it to look at the disk again: [History.Poll] does that. It is safe for concurrent use.
type History struct {
	// archives holds an *archive by its folder, and watches a *watch by its watchKey.
	archives, watches sync.Map
}

// watchKey is a flow in a project. One of the user's own flows has a last run in each.
type watchKey struct{ root, flow string }

// watch is one reading of a flow's last run.
type watch struct {
	archive *archive
	read    func() *realReading
	// done is set once read has returned.
	done atomic.Pointer[realReading]
}

// realReading is what was read, and what it was read from.
type realReading struct {
	// run is nil when there is none, or when err says why it cannot be read.
	run *RealRun
	err error

	of      archivedFlow
	dir     *rundir.Dir
	journal stamp
	undone  bool
	// rests is when it may be read again, so that a huge live run does not keep the server busy.
	rests time.Time
}

// last returns the reading of a flow's last run. With fresh, it is as the disk has it now, and else as of the last poll.
func (h *History) last(s *Snapshot, root, flow string, fresh bool) *realReading {
	key := watchKey{root, resolved(flow)}
	known, found := h.watches.Load(key)
	old, _ := known.(*watch)
	if found && (!fresh || old.read().holds(s, old.archive.newestOf(s, key.flow))) {
		return old.read()
	}
	home := rundir.Home(root)
	known, _ = h.archives.LoadOrStore(home, &archive{home: home})
	w := &watch{}
	w.archive, _ = known.(*archive)
	w.read = sync.OnceValue(func() *realReading {
		reading := readReal(s.Refreshed(), w.archive, key.flow)
		w.done.Store(reading)
		return reading
	})
	// An outdated watch is left for the poll, which tells the client's other views.
	if !found {
		h.watches.Store(key, w)
	}
	return w.read()
}

func readReal(s *Snapshot, a *archive, flow string) *realReading {
	r := &realReading{of: a.newestOf(s, flow)}
	if r.of.run == "" {
		return r
	}
	began := time.Now()
	r.dir, r.err = rundir.Open(r.of.run)
	if r.err != nil {
		return r
	}
	// These come first, so that what changes during the reading shows at the next poll.
	r.journal = stamp{statResult: s.stat(r.dir.JournalPath())}
	r.undone = r.dir.Undone()
	r.run, r.err = readRealRun(r.dir, r.of.kept, r.journal.info)
	r.rests = time.Now().Add(4 * time.Since(began))
	return r
}

// holds reports whether a reading would be the same now that newest is the flow's last run.
func (r *realReading) holds(s *Snapshot, newest archivedFlow) bool {
	switch {
	case newest != r.of:
		return false
	case r.dir == nil:
		return true
	case r.run != nil && r.run.Live && !r.dir.Live():
		return false // It was killed, which leaves the journal as it was.
	}
	return r.journal.holds(content, stamp{statResult: s.stat(r.dir.JournalPath())}) && r.undone == r.dir.Undone()
}

// Poll reports whether the last run of any flow has changed. It forgets such a flow, until that is asked about again.
func (h *History) Poll(s *Snapshot) (changed bool) {
	s = s.Refreshed()
	for known, value := range h.watches.Range {
		key, _ := known.(watchKey)
		w, _ := value.(*watch)
		reading := w.done.Load()
		if reading == nil || time.Now().Before(reading.rests) || reading.holds(s, w.archive.newestOf(s, key.flow)) {
			continue
		}
		h.watches.Delete(key)
		changed = true
	}
	return changed
}
