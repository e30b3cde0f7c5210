package reuse

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/internal/git"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/rundir"
)

// Earlier is the run that a rerun reuses.
type Earlier struct {
	Dir *rundir.Dir
	// Record is empty outside git.
	Record *git.Record
	// Before, unless nil, is the run that this one was a rerun of. It has the visits that this one ended too soon to reach.
	Before *Earlier

	byPath map[string]*visit
	byKey  map[key][]*visit
	// inTree holds the visits of each tree that ended well, and writers those of them that changed it.
	inTree, writers map[string][]*visit
	// copies are by the path of their branch, and starts by their name.
	copies, starts map[string]*journal.CopyGiven
	refused        map[string]string
	// diffs holds the files of those under each key, in the order in which they were read.
	diffs map[string][]string
	items map[string][]any
	// committed holds the short ids of its commits, and their branch.
	committed []string
	endedAt   time.Time
	// transcripts holds each subagent's entries, once they have been read.
	transcripts sync.Map
}

// key is what two visits must share for one to stand for the other.
type key struct {
	parts   agent.Given
	tree    git.Sum
	scratch string
}

func keyOf(given *journal.Given) key { return key{given.Parts, given.Tree, given.Scratch} }

// visit is one of an earlier run.
type visit struct {
	*journal.Given
	of *Earlier
	// end is nil unless it ended well. began and ended are its places in the journal.
	end          *journal.VisitEnd
	began, ended int
	failure      *agent.Failure
	verdict      json.RawMessage
	// origin says when it really ran, and what it left.
	origin journal.Reused
	work   git.Work
	unseen git.Sum
	// scratch is what it changed in that folder, unless scratchUnkept.
	scratch       scratchFiles
	scratchUnkept bool

	// taken is set once a visit of the rerun has its result. It is guarded by [Run.mu].
	taken bool
	// asked comes when the rerun has looked for it, and done when its change is in the tree or will not come.
	asked, done signal
}

// ReadEarlier indexes a run's journal.
func ReadEarlier(dir *rundir.Dir, entries []journal.Entry, record *git.Record) *Earlier {
	e := &Earlier{
		Dir: dir, Record: record, byPath: map[string]*visit{}, byKey: map[key][]*visit{},
		inTree: map[string][]*visit{}, writers: map[string][]*visit{},
		copies: map[string]*journal.CopyGiven{}, starts: map[string]*journal.CopyGiven{},
		refused: map[string]string{}, diffs: map[string][]string{}, items: map[string][]any{},
	}
	var lifeBegan time.Time
	var all []*visit
	for place, entry := range entries {
		switch entry := entry.(type) {
		case *journal.LifeStart:
			lifeBegan = entry.StartedAt
		case *journal.Given:
			e.byPath[entry.Path] = &visit{Given: entry, of: e, began: place, asked: newSignal(), done: newSignal()}
			all = append(all, e.byPath[entry.Path])
		case *journal.Verdict:
			e.at(entry.Path).verdict = entry.Value
		case *journal.Request:
			e.at(entry.Path).origin.Fallbacks.Add(entry)
		case *journal.Reused:
			e.at(entry.Path).noteReused(entry)
		case *journal.Unseen:
			v := e.at(entry.Path)
			v.unseen, v.origin.Ignored = entry.Mark, entry.Ignored
		case *journal.Scratched:
			e.at(entry.Path).noteScratched(entry)
		case *journal.MapItems:
			e.items[entry.Path] = entry.Items
		case *journal.VisitEnd:
			e.endedAt = lifeBegan.Add(time.Duration((entry.StartMs + entry.WallMs) * float64(time.Millisecond)))
			e.at(entry.Path).noteEnd(entry, place, e.endedAt, dir.ID)
			e.noteCommit(entry)
		case *journal.CopyGiven:
			e.copies[entry.Path], e.starts[entry.Copy] = entry, entry
		case *journal.CopyLanded:
			e.refused[entry.Path] = entry.Refused
		case *journal.Diff:
			e.diffs[entry.Key] = append(e.diffs[entry.Key], entry.File)
		}
	}
	for _, v := range all {
		if v.end != nil && e.byPath[v.Path] == v {
			e.index(v)
		}
	}
	return e
}

// at returns the visit at a path, or one that nothing reads when that was given nothing, as a block is.
func (e *Earlier) at(path string) *visit { return cmp.Or(e.byPath[path], &visit{}) }

// latest is [Earlier.at] for the newest run that reached the path. e may be nil.
func (e *Earlier) latest(path string) *visit {
	for ; e != nil; e = e.Before {
		if v := e.byPath[path]; v != nil {
			return v
		}
	}
	return &visit{}
}

func (e *Earlier) hasLanded(path string) bool {
	_, ok := e.refused[path]
	return ok
}

// kept returns what [Run.keep] gave a name in that run.
func (e *Earlier) kept(name string) ([]byte, error) {
	return os.ReadFile(filepath.Join(e.Dir.ValuesDir(), filepath.Base(name)))
}

// transcript returns a subagent's entries. One that cannot be read has none, and carrying it over then fails.
func (e *Earlier) transcript(subagent string) []agent.Entry {
	cached, _ := e.transcripts.Load(subagent)
	entries, ok := cached.([]agent.Entry)
	if !ok {
		entries, _, _ = e.Dir.TranscriptFrom(subagent, 0)
		e.transcripts.Store(subagent, entries)
	}
	return entries
}

func (e *Earlier) noteCommit(end *journal.VisitEnd) {
	output, _ := end.Output.(map[string]any)
	sha, _ := output["sha"].(string)
	branch, _ := output["branch"].(string)
	const shortID = 7
	if end.Kind == string(flow.KindCommit) && len(sha) >= shortID {
		e.committed = append(e.committed, sha[:shortID], branch)
	}
}

func (v *visit) noteReused(entry *journal.Reused) {
	v.origin = *entry
	if entry.Answers != nil && v.Given != nil {
		v.Given = new(*v.Given)
		v.Parts = *entry.Answers
	}
}

func (v *visit) noteScratched(entry *journal.Scratched) {
	if v.scratch == nil {
		v.scratch = scratchFiles{}
	}
	maps.Copy(v.scratch, entry.Files)
	v.scratchUnkept = v.scratchUnkept || entry.Unkept
}

func (v *visit) noteEnd(end *journal.VisitEnd, place int, at time.Time, runID string) {
	v.end, v.failure = nil, end.Error
	if !end.OK {
		return
	}
	v.end, v.ended = end, place
	if v.origin.At.IsZero() {
		v.origin.At = at
		v.origin.Cost = end.Usage
		v.origin.Conversation = conversationOf(runID, end.Subagent, end.Checkpoint)
	}
}

// conversationOf stands for a conversation by the place at which it was really had. A rerun that carries it over keeps that.
func conversationOf(runID, subagent string, checkpoint agent.Checkpoint) string {
	if checkpoint == "" {
		return ""
	}
	return agent.Digest(runID, subagent, string(checkpoint))
}

func (e *Earlier) index(v *visit) {
	v.work = e.Record.Work(v.Path, v.Moment)
	v.origin.Ignored = append(v.origin.Ignored, v.work.Ignored...)
	e.byKey[keyOf(v.Given)] = append(e.byKey[keyOf(v.Given)], v)
	e.inTree[v.Copy] = append(e.inTree[v.Copy], v)
	if v.work.Changes {
		e.writers[v.Copy] = append(e.writers[v.Copy], v)
	}
}

// Began returns the paths of the visits that were given anything, in the order in which they began.
func (e *Earlier) Began() []string {
	return slices.SortedFunc(maps.Keys(e.byPath), func(a, b string) int { return e.byPath[a].began - e.byPath[b].began })
}

// Moments returns those that [git.Record.PinAt] needs for the tree that a visit began in. It is nil when there was no such visit.
func (e *Earlier) Moments(path string) []journal.Moment {
	v := e.byPath[path]
	if v == nil {
		return nil
	}
	moments := []journal.Moment{v.Moment}
	for e.starts[moments[0].Copy] != nil {
		moments = slices.Insert(moments, 0, e.starts[moments[0].Copy].From)
	}
	return moments
}

// whyNot says why the visit at the same path is not one that a new visit can stand on.
func (v *visit) whyNot(given *journal.Given, kind flow.Kind) string {
	switch {
	case v.Given == nil:
		return "it did not run then"
	case v.end == nil && kind == flow.KindAsk:
		return "it was not answered then"
	case v.end == nil:
		return "it did not end well then"
	case v.Tree != given.Tree:
		return "its tree has changed"
	case v.Scratch != given.Scratch:
		return "the scratch folder has changed"
	case v.Parts == given.Parts:
		return "another visit has taken its result"
	case kind == flow.KindAgent:
		return "its " + given.Parts.Difference(v.Parts) + " has changed"
	case kind == flow.KindAsk:
		return "its question, or what is shown with it, has changed"
	case v.Parts.System != given.Parts.System:
		return "its command or script has changed"
	case v.Parts.Tools != given.Parts.Tools:
		return "its sandbox has changed"
	case v.Parts.Conversation != given.Parts.Conversation:
		return "a commit before it has changed"
	case v.Parts.Schema != given.Parts.Schema:
		return "its output's type has changed"
	}
	return "its variables have changed"
}
