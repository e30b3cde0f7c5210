package swarm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/combo-flows/combo/runner/compose"
)

// Ending is why a swarm ended.
type Ending string

// The endings. Only the first two are what a swarm with keys or a vote was asked for.
const (
	Covered Ending = "covered"
	Agreed  Ending = "agreed"
	// OutOfRounds is the cap.
	OutOfRounds Ending = "rounds"
	// Quiet is a round that gave no member anything to go on with, in a swarm with no keys and no vote.
	Quiet Ending = "quiet"
	// Deserted is a swarm that every member has dropped out of.
	Deserted Ending = "members"
	// Interrupted is a stop or a pause.
	Interrupted Ending = "interrupted"
)

// Outcome is the Value of a swarm's result, whose Parts are every turn in order.
type Outcome struct {
	StoppedBy Ending `json:"stoppedBy"`
	Converged bool   `json:"converged"`
	Rounds    int    `json:"rounds"`
	// Vote is the one that all agreed on, and Uncovered the keys that have no result.
	Vote      string   `json:"vote,omitempty"`
	Uncovered []string `json:"uncovered,omitempty"`
	Members   []Member `json:"members"`
	Posts     []Post   `json:"posts"`
}

// Member is how one member ended.
type Member struct {
	Name string `json:"name"`
	// Text is its last word, and Earlier holds those with which it ended its turns before that.
	Text    string   `json:"text"`
	Earlier []string `json:"earlier,omitempty"`
	// Error is why its last turn failed.
	Error string `json:"error,omitempty"`
	// Dropped is set when it failed twice in a row, or was stopped.
	Dropped bool `json:"dropped,omitempty"`
	// Released are the keys that it still held when it went.
	Released []string `json:"released,omitempty"`
}

// said takes in the text that ended a turn. Silence, or the same again, replaces nothing.
func (m *Member) said(text string) {
	if strings.TrimSpace(text) == "" || text == m.Text {
		return
	}
	if m.Text != "" {
		m.Earlier = append(m.Earlier, m.Text)
	}
	m.Text = text
}

// String returns the whole board and all that each member said, for a person or for the next step.
func (o *Outcome) String() string {
	var parts, posts []string
	if o.Vote != "" {
		parts = append(parts, "Agreed: "+o.Vote)
	}
	if len(o.Uncovered) > 0 {
		parts = append(parts, fmt.Sprintf("No result on %q.", o.Uncovered))
	}
	for _, post := range o.Posts {
		posts = append(posts, post.String())
	}
	if len(posts) > 0 {
		parts = append(parts, compose.Section("the board", strings.Join(posts, "\n")))
	}
	for _, m := range o.Members {
		m.Text = strings.Join(append(slices.Clip(m.Earlier), m.Text), "\n\n")
		if m.Error != "" {
			m.Name, m.Text = m.Name+" (failed)", m.Error+"\n\n"+m.Text
		}
		parts = append(parts, compose.Section(m.Name, cmp.Or(m.Text, "(no output)")))
	}
	return strings.Join(parts, "\n\n")
}
