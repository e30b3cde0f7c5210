package git

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// author is who made a change, as far as a commit and an undo need to know.
// The person has none: their changes are only what lies between the steps.
type author string

const (
	// byRun is a file tool, a landing, a command, or a check in a file that the run had changed.
	byRun author = "run"
	// byNobody is a change to any other file during a check. It is committed, and never taken back.
	byNobody author = "nobody"
	// byLaunch is uncommitted work that the person gave the run to commit.
	byLaunch author = "launch"
)

// step is a change with an author.
type step struct {
	change
	By    author `json:"by"`
	Visit string `json:"visit,omitempty"`
	// Direct is set when a file tool or a landing made it.
	Direct bool `json:"direct,omitempty"`
}

// activity is what a run is doing in a tree. The zero value is nothing.
type activity struct {
	Visit string `json:"visit,omitempty"`
	// By is byRun for a command, and byNobody for a check.
	By author `json:"by,omitempty"`
	// Command is the text of a command, where there is one.
	Command string `json:"command,omitempty"`
	// Expected holds the blob that a file tool or a landing is about to give each path. It is empty for a deletion.
	Expected map[string]string `json:"expected,omitempty"`
}

// move is a private file or folder that a command has moved. The record has none of its content.
type move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// note is one line of a record's log: what a look at one tree found, or what was done with its steps.
// As in the journal, a field is never renamed, and a reader skips those that it does not know.
type note struct {
	// Tree is the name of a copy's folder, and empty for the run's own tree.
	Tree string    `json:"tree,omitempty"`
	At   time.Time `json:"at"`
	// Heads are the commits that have moved, by the top of their repository. The first note has the outermost.
	Heads map[string]string `json:"heads,omitempty"`
	// Sighted is as in [sieve].
	Sighted map[string]sighting `json:"sighted,omitempty"`
	Moved   []move              `json:"moved,omitempty"`
	// Kept gives the content of files that until now had only a stamp.
	Kept map[string]version `json:"kept,omitempty"`
	// Files are those that were found changed, or for the first time, and are not as a step left them.
	Files map[string]version `json:"files,omitempty"`
	// Settled counts the steps that are no longer left to commit.
	Settled int    `json:"settled,omitempty"`
	Steps   []step `json:"steps,omitempty"`
	// Doing is what is at work from here on.
	Doing  *activity `json:"doing,omitempty"`
	Commit *Commit   `json:"commit,omitempty"`
	// Undo is what an undo is about to change, and Undone says that it has.
	Undo   []change `json:"undo,omitempty"`
	Undone bool     `json:"undone,omitempty"`
}

// escaped returns the note with each path in a form that JSON keeps, or with convert, back from it.
func (n note) escaped(convert func(string) string) note {
	n.Heads, n.Sighted = convertKeys(n.Heads, convert), convertKeys(n.Sighted, convert)
	n.Kept, n.Files = convertKeys(n.Kept, convert), convertKeys(n.Files, convert)
	n.Steps, n.Undo = slices.Clone(n.Steps), slices.Clone(n.Undo)
	for i := range n.Steps {
		n.Steps[i].Path = convert(n.Steps[i].Path)
	}
	for i := range n.Undo {
		n.Undo[i].Path = convert(n.Undo[i].Path)
	}
	if n.Doing != nil {
		n.Doing = new(*n.Doing)
		n.Doing.Expected = convertKeys(n.Doing.Expected, convert)
	}
	n.Moved = slices.Clone(n.Moved)
	for i, m := range n.Moved {
		n.Moved[i] = move{From: convert(m.From), To: convert(m.To)}
	}
	return n
}

func convertKeys[V any](m map[string]V, convert func(string) string) map[string]V {
	converted := make(map[string]V, len(m))
	for key, value := range m {
		converted[convert(key)] = value
	}
	return converted
}

// quotePath quotes a path that is not UTF-8, whose bytes JSON would replace.
func quotePath(name string) string {
	if utf8.ValidString(name) && !strings.HasPrefix(name, `"`) {
		return name
	}
	return strconv.Quote(name)
}

func unquotePath(name string) string {
	if unquoted, err := strconv.Unquote(name); err == nil && strings.HasPrefix(name, `"`) {
		return unquoted
	}
	return name
}

// history is what the notes on one tree add up to.
type history struct {
	sieve
	// began is the commit at which HEAD was first seen, and heads is nil until then.
	began string
	heads map[string]string
	// files holds, as it was last seen, every path that has ever differed from its HEAD or been written.
	// Any other path is as its HEAD has it.
	files map[string]version
	steps []step
	moves []move
	// touched holds the paths of the run's steps, and wroteAt is the time of the last.
	touched map[string]bool
	wroteAt time.Time
	// settled counts the steps that are not left to commit.
	settled int
	doing   activity
	commits []Commit
	undo    []change
	undone  bool
}

func newHistory() history {
	return history{
		sieve: sieve{sighted: map[string]sighting{}, made: map[string]bool{}, written: map[string]bool{}},
		files: map[string]version{}, touched: map[string]bool{},
	}
}

func (h *history) apply(n note) {
	if h.heads == nil {
		h.began, h.heads = n.Heads[""], map[string]string{}
	}
	maps.Copy(h.heads, n.Heads)
	maps.Copy(h.sighted, n.Sighted)
	h.fillIn(n.Kept)
	h.moves = append(h.moves, n.Moved...)
	h.settled = max(h.settled, n.Settled)
	for _, s := range n.Steps {
		h.add(s, n.At)
	}
	maps.Copy(h.files, n.Files)
	if n.Doing != nil {
		h.doing = *n.Doing
	}
	if n.Commit != nil {
		h.commits = append(h.commits, *n.Commit)
	}
	h.undo = append(h.undo, n.Undo...)
	h.undone = h.undone || n.Undone
}

func (h *history) add(s step, at time.Time) {
	h.steps = append(h.steps, s)
	h.files[s.Path] = s.After
	if s.By != byRun {
		return
	}
	h.touched[s.Path], h.wroteAt = true, at
	if !s.Before.exists() {
		h.made[s.Path] = true
	}
	if s.Direct && h.made[s.Path] {
		h.written[s.Path] = true
	}
}

// fillIn puts the content of files in the place of their stamps.
func (h *history) fillIn(kept map[string]version) {
	if len(kept) == 0 {
		return
	}
	for i, s := range h.steps {
		if content, ok := kept[s.Path]; ok && s.After == h.files[s.Path] {
			h.steps[i].After = content
		}
	}
	maps.Copy(h.files, kept)
}

// byPath groups the changes of the steps that pass a test, each path's in order.
func byPath(steps []step, wanted func(step) bool) map[string][]change {
	changes := map[string][]change{}
	for _, s := range steps {
		if wanted(s) {
			changes[s.Path] = append(changes[s.Path], s.change)
		}
	}
	return changes
}

func isRuns(s step) bool { return s.By == byRun }
