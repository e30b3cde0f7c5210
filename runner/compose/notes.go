package compose

import (
	"encoding/json"
	"fmt"

	"github.com/combo-flows/combo/runner/agent"
)

// Notebook is a backend that can resume: it hands back finished turns, and keeps facts from one life for the next.
type Notebook interface {
	// Recall returns the facts that earlier lives kept under a name, in order.
	Recall(name string) []json.RawMessage
	// Keep adds a fact, which is durable before any later turn starts.
	Keep(name string, fact any) error
	// AsksAgain reports whether the turn at a visit failed in an earlier life, and will be asked again.
	AsksAgain(visit string) bool
}

// Notes are the facts of one part of a workflow, such as a swarm's board. Without a [Notebook] they keep nothing.
type Notes[Fact any] struct {
	// Earlier are those of the earlier lives.
	Earlier []Fact

	notebook Notebook
	name     string
}

// NotesOf returns the notes of the scope's next part of that kind. A later life
// gets them back if that part is in the same place, and is given the same.
func NotesOf[Fact any](scope *Scope, kind string, given ...string) (*Notes[Fact], error) {
	// No agent's name has a space in it, so these are counted apart from subagents.
	notes := &Notes[Fact]{name: agent.Name(kind, scope.places.next("notes of "+kind)) + " " + agent.Digest(given...)}
	notes.notebook, _ = scope.backend.(Notebook)
	if notes.notebook == nil {
		return notes, nil
	}
	for _, kept := range notes.notebook.Recall(notes.name) {
		var fact Fact
		if err := json.Unmarshal(kept, &fact); err != nil {
			return nil, fmt.Errorf("the journal's notes on %s are damaged: %w", notes.name, err)
		}
		notes.Earlier = append(notes.Earlier, fact)
	}
	return notes, nil
}

// Add keeps a fact.
func (n *Notes[Fact]) Add(fact Fact) error {
	if n.notebook == nil {
		return nil
	}
	return n.notebook.Keep(n.name, fact)
}

// AsksAgain is as in [Notebook].
func (n *Notes[Fact]) AsksAgain(visit string) bool {
	return n.notebook != nil && n.notebook.AsksAgain(visit)
}

// Once calls act, unless an earlier life did so at this place with the same given, and then returns what it did then.
// An error is not kept. A resume runs a workflow's code again from its start, so this is for
// whatever has an effect, or may come out differently: running the tests, asking a person, reading the clock.
func (s *Scope) Once(given string, act func() (string, error)) (string, error) {
	notes, err := NotesOf[string](s, "once", given)
	if err != nil {
		return "", err
	}
	if len(notes.Earlier) > 0 {
		return notes.Earlier[0], nil
	}
	text, err := act()
	if err != nil {
		return text, err
	}
	return text, notes.Add(text)
}
