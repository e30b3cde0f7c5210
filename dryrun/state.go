package dryrun

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/dryrun/internal/needs"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/review"
	"github.com/combo-flows/combo/runner/sites"
)

// state follows a run through its entries, and keeps what later decisions could read.
// It decides nothing: the walker does.
type state struct {
	menu  *menu
	input any
	// open holds the visits that have started and not ended, outermost first, after one for the run itself.
	open    []frame
	ledgers map[string]*review.Ledger
}

// frame is an open visit.
type frame struct {
	site *sites.Site
	path string
	// inside is the path of the iteration, item or branch that runs now.
	inside string
	// ended holds the nodes of that sequence that anything still reads, and previous those of the iteration before.
	ended, previous []ending
	last            ending
	carry           any
	items           []any
	// entries holds the branches that have ended, and landings their patches.
	entries  []needs.Digest
	landings needs.Digest
	// failure is the first that has reached the visit, by kind, node and culprit.
	failure Way
}

type ending struct {
	site *sites.Site
	end  *journal.VisitEnd
	need *needs.Need
}

// value returns its Ended.
func (e ending) value() map[string]any {
	value := map[string]any{"ok": e.end.OK, "output": e.end.Output}
	if !e.end.OK {
		value["error"] = map[string]any{"kind": string(e.end.Error.Kind), "message": e.end.Error.Message}
	}
	return value
}

func newState(m *menu, from []journal.Entry) *state {
	s := &state{menu: m, open: make([]frame, 1, 8), ledgers: map[string]*review.Ledger{}}
	for _, entry := range from {
		s.seeLedger(entry)
	}
	return s
}

func (s *state) top() *frame { return &s.open[len(s.open)-1] }

// see takes an entry. site is that of the last visit to start.
func (s *state) see(entry journal.Entry, site *sites.Site) {
	switch e := entry.(type) {
	case *journal.VisitStart:
		s.enter(s.top(), journal.Parent(e.Path))
		s.open = append(s.open, frame{site: site, path: e.Path})
	case *journal.VisitEnd:
		s.end(e)
	case *journal.Carry:
		s.top().carry = e.Value
	case *journal.MapItems:
		s.top().items = e.Items
	case *journal.CopyLanded:
		s.top().landings = needs.With(s.top().landings, *e)
	default:
		s.seeLedger(entry)
	}
}

func (s *state) seeLedger(entry journal.Entry) {
	var path string
	switch e := entry.(type) {
	case *journal.ObligationRaised:
		path = e.Ledger
	case *journal.ObligationClosed:
		path = e.Ledger
	default:
		return
	}
	if s.ledgers[path] == nil {
		s.ledgers[path] = &review.Ledger{}
	}
	s.ledgers[path].Restore(entry)
}

// enter moves a visit on to the sequence at path, if it is not there already.
func (s *state) enter(f *frame, path string) {
	if f.inside == path {
		return
	}
	if f.last.site != nil && f.site.Fork() != nil {
		f.entries = append(f.entries, s.entry(f))
	}
	f.inside, f.previous, f.ended, f.last = path, f.ended, nil, ending{}
}

// entry returns what can be told of the branch that has just ended.
func (s *state) entry(f *frame) needs.Digest {
	entry := f.last.value()
	if !f.last.end.OK && !f.last.end.Absorbed {
		entry["error"] = map[string]any{"kind": string(journal.Child)}
	}
	if i := itemIndex(f); i < len(f.items) {
		entry["item"] = f.items[i]
	}
	d := s.menu.entry(f.site, f.last.site.Sequence).Digest(entry, 0)
	if f.site.Fork().LandOK && s.menu.readsLandings(f.site) {
		d = needs.With(d, f.last.end.OK)
	}
	return d
}

// itemIndex returns which item a map is in, from 0.
func itemIndex(f *frame) int {
	n, _ := strconv.Atoi(strings.Trim(strings.TrimPrefix(f.inside, f.path), "[]"))
	return max(n-1, 0)
}

func (s *state) end(e *journal.VisitEnd) {
	ended := *s.top()
	s.open = s.open[:len(s.open)-1]
	f := s.top()
	f.last = ending{ended.site, e, s.menu.needs.Need(needs.Ended, ended.site)}
	f.ended = slices.DeleteFunc(append(f.ended, f.last), func(e ending) bool { return !e.need.LiveAt(ended.site.Index) })
	if e.OK || e.Absorbed || f.failure != (Way{}) {
		return
	}
	if f.failure = ended.failure; f.failure == (Way{}) {
		f.failure = wayOf(ended.site, e.Error)
	}
}

// firstFailure returns the failure that the open blocks will report unless they absorb it, or the zero Way.
func (s *state) firstFailure() (first Way) {
	for i := range s.open {
		first = cmp.Or(first, s.open[i].failure)
	}
	return first
}

// own returns the open obligations that the verdict at path can close.
func (s *state) own(site *sites.Site, path, agentName string) []journal.Obligation {
	ledger := s.ledgers[site.Scope(path, site.Spec.(*flow.Agent).Verdict)]
	if ledger == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(ledger.Open()), func(o journal.Obligation) bool { return o.OpenedBy != agentName })
}

// digest returns all that decisions can still tell, as the visit or the patch of site at path is about to be answered.
func (s *state) digest(site *sites.Site, path string) needs.Digest {
	now := site.Index
	if site.Fork() != nil {
		s.enter(s.top(), "")
		now = site.End - 1
	}
	d := needs.With(s.menu.needs.Need(needs.Input, nil).Digest(s.input, now), path)
	absorbed := false
	for i := range s.open {
		f := &s.open[i]
		for _, e := range f.ended {
			if e.need.LiveAt(now) {
				d = needs.With(needs.With(d, e.site.Index), e.need.Digest(e.value(), now))
			}
		}
		if f.site == nil {
			continue
		}
		// A failure that will be absorbed reads as `child`, wherever it began.
		if absorbed = absorbed || f.site.Continue; !absorbed {
			d = needs.With(d, f.failure)
		} else if !f.site.Continue {
			d = needs.With(d, f.failure != Way{})
		}
		d = needs.With(d, s.digestBlock(f, now))
	}
	return d
}

func (s *state) digestBlock(f *frame, now int) (d needs.Digest) {
	need := func(slot needs.Slot) *needs.Need { return s.menu.needs.Need(slot, f.site) }
	switch f.site.Kind() {
	case flow.KindLoop:
		for _, e := range f.previous {
			if previous := need(needs.Previous).Field(e.site.ID); previous.LiveAt(now) {
				d = needs.With(d, previous.Digest(e.value(), now))
			}
		}
		return needs.With(needs.With(d, need(needs.Carry).Digest(f.carry, now)), s.digestLedger(f.path, need(needs.Ledger)))
	case flow.KindMap:
		d = needs.With(d, len(f.items))
		if elem := need(needs.Items).Elem(); elem != nil {
			for _, item := range f.items[min(itemIndex(f), len(f.items)):] {
				d = needs.With(d, elem.Digest(item, now))
			}
		}
		d = needs.With(d, s.digestLedger(f.inside, need(needs.Ledger)))
		if !s.menu.output(f.site).Ordered() && !s.menu.readsLandings(f.site) {
			return needs.WithSet(d, f.entries)
		}
	default:
	}
	for _, entry := range f.entries {
		d = needs.With(d, entry)
	}
	return needs.With(d, f.landings)
}

// digestLedger tells who has how many obligations open, and whatever else of them is read.
func (s *state) digestLedger(path string, need *needs.Need) (d needs.Digest) {
	ledger := s.ledgers[path]
	if ledger == nil || len(ledger.Open()) == 0 {
		return 0
	}
	for _, o := range ledger.Open() {
		d += needs.With(0, o.OpenedBy)
	}
	if need.Elem() != nil {
		d = needs.With(d, need.Digest(ledger.Value(), 0))
	}
	return d
}
