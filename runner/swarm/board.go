package swarm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Kind says what a post is for.
type Kind string

// The kinds of post.
const (
	// Tell is a question, an argument or a thought.
	Tell Kind = "tell"
	// Report is a finding or a vote. Only these count towards the end of a swarm.
	Report Kind = "result"
)

// Draft is what a member says. It cannot name its author.
type Draft struct {
	Kind Kind   `json:"kind"`
	Text string `json:"text"`
	// To makes it mail for one member. Re is the id of the post that it answers.
	To string `json:"to,omitempty"`
	Re string `json:"re,omitempty"`
	// Key is the claim that a result reports on, and Vote the answer that it stands for.
	Key  string `json:"key,omitempty"`
	Vote string `json:"vote,omitempty"`
}

// Post is a draft that the board has accepted and stamped.
type Post struct {
	// ID is "p1", "p2" and so on.
	ID   string `json:"id"`
	From string `json:"from"`
	// ReFrom is the author of the post that it answers.
	ReFrom string `json:"reFrom,omitempty"`
	Draft
}

// Caps bound a board. Each that is zero has its default: 200 posts, 50 by one member, of 2,000 characters.
type Caps struct{ Posts, PerMember, Characters int }

// Board is a record that only grows. It is not safe for concurrent use.
type Board struct {
	caps    Caps
	members []string
	posts   []Post
	// cursors hold, for each member, the index of the first post that it has not been through.
	cursors map[string]int
}

// NewBoard returns an empty board for these members.
func NewBoard(caps Caps, members ...string) *Board {
	caps = Caps{cmp.Or(caps.Posts, 200), cmp.Or(caps.PerMember, 50), cmp.Or(caps.Characters, 2000)}
	return &Board{caps: caps, members: members, cursors: map[string]int{}}
}

// Posts returns every post, in order.
func (b *Board) Posts() []Post { return slices.Clone(b.posts) }

// Post adds a member's draft. Its error is for the member to read.
func (b *Board) Post(from string, draft Draft) (Post, error) {
	draft.Text, draft.Vote = strings.TrimSpace(draft.Text), strings.TrimSpace(draft.Vote)
	post := Post{ID: "p" + strconv.Itoa(len(b.posts)+1), From: from, Draft: draft}
	err := b.wellFormed(post)
	if err == nil {
		err = b.roomFor(post)
	}
	if err != nil {
		return Post{}, err
	}
	if draft.Re != "" {
		i := slices.IndexFunc(b.posts, func(p Post) bool { return p.ID == draft.Re && (p.From == from || p.reaches(from)) })
		if i < 0 {
			return Post{}, fmt.Errorf("there is no post %.40q to answer", draft.Re)
		}
		post.ReFrom = b.posts[i].From
	}
	b.posts = append(b.posts, post)
	return post, nil
}

func (b *Board) wellFormed(post Post) error {
	switch length := utf8.RuneCountInString(post.Text + post.Vote); {
	case post.Kind != Tell && post.Kind != Report:
		return fmt.Errorf("a post's `kind` is %s or %s", Tell, Report)
	case post.Text == "":
		return errors.New("a post needs a `text`")
	case length > b.caps.Characters:
		return fmt.Errorf("a post holds %d characters at most, and this one has %d", b.caps.Characters, length)
	case post.To != "" && (post.To == post.From || !slices.Contains(b.members, post.To)):
		return fmt.Errorf("`to` names one other member, or is left out; the members are %s", strings.Join(b.members, ", "))
	case post.To != "" && (post.Re != "" || post.Kind == Report):
		return errors.New("a result or an answer is for everybody: leave `to` out")
	}
	return nil
}

func (b *Board) roomFor(post Post) error {
	own, repeated := 0, ""
	for _, earlier := range b.posts {
		if earlier.From != post.From {
			continue
		}
		own++
		if earlier.Draft == post.Draft {
			repeated = earlier.ID
		} else if post.Vote != "" && earlier.Vote != "" && ballot(earlier.Vote) != ballot(post.Vote) {
			repeated = "" // Going back to a vote is news: refused, it would leave the other one standing.
		}
	}
	switch {
	case repeated != "":
		return fmt.Errorf("you have posted this already, as %s", repeated)
	case len(b.posts) >= b.caps.Posts:
		return fmt.Errorf("the board is full, at %d posts: end your turn", b.caps.Posts)
	case own >= b.caps.PerMember:
		return fmt.Errorf("you have made the %d posts that a member may: end your turn", b.caps.PerMember)
	}
	return nil
}

// Read hands a member up to limit posts that it has not had, and says how many
// more wait. A member is never handed its own posts, or another's mail.
func (b *Board) Read(member string, limit int) (page []Post, waiting int) {
	for i := b.cursors[member]; i < len(b.posts); i++ {
		switch post := b.posts[i]; {
		case !post.reaches(member):
		case len(page) < limit:
			page, b.cursors[member] = append(page, post), i+1
		default:
			waiting++
		}
	}
	return page, waiting
}

func (p Post) reaches(member string) bool { return p.From != member && (p.To == "" || p.To == member) }

// String returns the post as a member reads it. Its text is indented, so that none can pass for another post.
func (p Post) String() string {
	head := fmt.Sprintf("%s, %s from %s", p.ID, p.Kind, p.From)
	if p.To != "" {
		head += " to " + p.To
	}
	if p.Re != "" {
		head += fmt.Sprintf(", answering %s of %s", p.Re, p.ReFrom)
	}
	if p.Key != "" {
		head += fmt.Sprintf(", on %q", p.Key)
	}
	if p.Vote != "" {
		head += fmt.Sprintf(", voting %q", p.Vote)
	}
	return head + ":\n    " + strings.NewReplacer("\r\n", "\n    ", "\r", "\n    ", "\n", "\n    ").Replace(p.Text)
}

// pageText puts first what answers the reader, since a weak model reads only the top of a page.
func pageText(reader string, page []Post, waiting int) string {
	var answers, others, parts []string
	for _, post := range page {
		if post.ReFrom == reader {
			answers = append(answers, post.String())
		} else {
			others = append(others, post.String())
		}
	}
	if len(answers) > 0 {
		parts = append(parts, "Answers to you:\n"+strings.Join(answers, "\n"))
	}
	if len(others) > 0 {
		parts = append(parts, "New posts:\n"+strings.Join(others, "\n"))
	}
	if waiting > 0 {
		parts = append(parts, fmt.Sprintf("Posts that still wait for a read: %d.", waiting))
	}
	return cmp.Or(
		strings.Join(parts, "\n\n"),
		"Nothing new. What the others post will be at the top of your next turn, so do not wait for it.",
	)
}
