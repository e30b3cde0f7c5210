package ide

import (
	"slices"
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

	among   []candidate
	dir     *rundir.Dir
	journal stamp
	undone  bool
	// rested is when it may be read again, so that a huge live run does not keep the server busy.
	rested time.Time
}

// lastPolled returns the reading of a flow's last run, which may be as old as the last poll.
func (h *History) lastPolled(generated *Generated, root, flow string) *realReading {
	return h.watchOf(generated, watchKey{root, resolved(flow)}).read()
}

// lastNow is lastPolled as the disk has it now.
func (h *History) lastNow(generated *Generated, root, flow string) *realReading {
	key := watchKey{root, resolved(flow)}
	w := h.watchOf(generated, key)
	among := w.archive.candidates(key.flow)
	if w.read().holds(among) {
		return w.read()
	}
	// The watch keeps its old reading, so that the next poll sees the change and has the client's hints and lenses refreshed.
	return readLatest(among)
}

func (h *History) watchOf(generated *Generated, key watchKey) *watch {
	home := rundir.Home(key.root)
	known, _ := h.archives.LoadOrStore(home, &archive{home: home, generated: generated})
	w := &watch{}
	w.archive, _ = known.(*archive)
	w.read = sync.OnceValue(func() *realReading {
		reading := readLatest(w.archive.candidates(key.flow))
		w.done.Store(reading)
		return reading
	})
	known, _ = h.watches.LoadOrStore(key, w)
	first, _ := known.(*watch)
	return first
}

// readLatest reads the first run that is the flow's own, or is a caller's that has reached the flow.
func readLatest(among []candidate) *realReading {
	began := time.Now()
	r := &realReading{}
	for _, c := range among {
		r = readCandidate(c)
		// A caller that is live is followed, since it may yet get there.
		if !c.calls || r.run != nil && (r.run.Live || len(r.run.visits) > 0) {
			break
		}
	}
	r.among = among
	r.rested = time.Now().Add(4 * time.Since(began))
	return r
}

func readCandidate(c candidate) *realReading {
	r := &realReading{}
	r.dir, r.err = rundir.Open(c.run)
	if r.err != nil {
		return r
	}
	// These come first, so that what changes during the reading shows at the next poll.
	r.journal = stamp{statResult: statNow(r.dir.JournalPath())}
	r.undone = r.dir.Undone()
	r.run, r.err = readRealRun(r.dir, c.kept, r.journal.info)
	return r
}

// holds reports whether a reading among these candidates would be the same now.
func (r *realReading) holds(among []candidate) bool {
	switch {
	case !slices.Equal(among, r.among):
		return false
	case r.dir == nil:
		return true
	case r.run != nil && r.run.Live && !r.dir.Live():
		return false // It was killed, which leaves the journal as it was.
	}
	return r.journal.holds(content, stamp{statResult: statNow(r.dir.JournalPath())}) && r.undone == r.dir.Undone()
}

// Poll reports whether the last run of any flow has changed. It forgets such a flow, until that is asked about again.
func (h *History) Poll() (changed bool) {
	for known, value := range h.watches.Range {
		key, _ := known.(watchKey)
		w, _ := value.(*watch)
		reading := w.done.Load()
		if reading == nil || time.Now().Before(reading.rested) || reading.holds(w.archive.candidates(key.flow)) {
			continue
		}
		h.watches.Delete(key)
		changed = true
	}
	return changed
}
