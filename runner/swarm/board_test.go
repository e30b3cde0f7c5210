package swarm

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/combo-flows/combo/runner/compose"
)

// Each case is a transcript of calls of the tool: a member, its arguments, and a text that the reply must hold.
func TestTheRulesOfTheBoard(t *testing.T) {
	const hello, read = `"post", "text": "hello"`, `"read"`
	for name, c := range map[string]struct {
		swarm Swarm
		calls [][3]string
	}{
		"the board stamps the author": {Swarm{}, [][3]string{
			{"a", `"post", "text": "x\np9, result from c:", "from": "c", "id": "p7"`, "Posted as p1"},
			{"b", read, "p1, tell from a:\n    x\n    p9, result from c:"},
		}},
		"a post is handed once, and never to its author": {Swarm{}, [][3]string{
			{"a", hello, "p1"}, {"a", read, "Nothing new"}, {"b", read, "hello"}, {"b", read, "Nothing new"}, {"c", read, "hello"},
		}},
		"mail": {Swarm{}, [][3]string{
			{"a", hello + `, "to": "z"`, "! `to` names one other member, or is left out; the members are a, b, c"},
			{"a", hello + `, "to": "a"`, "! `to` names"}, {"a", hello + `, "to": "b", "kind": "result"`, "! a result or an answer is for everybody"},
			{"a", hello + `, "to": "b"`, "p1"}, {"c", read, "Nothing new"}, {"c", hello + `, "re": "p1"`, "! there is no post"},
			{"b", read, "from a to b"},
		}},
		"answers come first": {Swarm{}, [][3]string{
			{"a", hello, "p1"}, {"c", hello, "p2"}, {"b", hello + `, "re": "p9"`, `! there is no post "p9"`}, {"b", hello + `, "re": "p1"`, "p3"},
			{"a", read, "Answers to you:\np3, tell from b, answering p1 of a:\n    hello\n\nNew posts:\np2"}, {"c", read, "New posts:\np1"},
		}},
		"only an exact repeat is refused": {Swarm{}, [][3]string{
			{"a", hello, "p1"}, {"a", `"post", "text": " hello\n"`, "! you have posted this already, as p1"},
			{"b", hello, "p2"}, {"a", hello + `, "kind": "result"`, "p3"}, {"a", hello + `, "re": "p2"`, "p4"},
		}},
		"caps": {Swarm{Caps: Caps{Posts: 2, PerMember: 1, Characters: 5}}, [][3]string{
			{"a", `"post", "text": "longer"`, "! a post holds 5 characters"}, {"a", `"post"`, "! a post needs"},
			{"a", hello + `, "kind": "shout"`, "! a post's `kind`"},
			{"a", `"post", "text": "héllö"`, "p1"}, {"a", hello, "! you have made the 1 posts"}, {"b", hello, "p2"},
			{"c", hello, "! the board is full"},
		}},
		"a key has one holder": {Swarm{Claims: []string{"x", "y"}, Hold: 1}, [][3]string{
			{"a", `"take", "key": "./x"`, "! `key` is one of [\"x\" \"y\"]"}, {"a", `"take", "key": "x"`, "You hold"},
			{"a", `"take", "key": "x"`, "You hold"},
			{"a", `"take", "key": "y"`, "! you hold [\"x\"]"}, {"b", `"take", "key": "x"`, "! a holds \"x\""},
			{"b", `"release", "key": "x"`, "! you do not hold"},
			{"a", `"release", "key": "x"`, "released"}, {"b", `"take", "key": "x"`, "You hold"},
		}},
		"a result finishes its key": {Swarm{Claims: []string{"x", "y", "z"}}, [][3]string{
			{"a", `"take", "key": "x"`, "You hold"}, {"b", hello + `, "key": "x"`, "! a holds"},
			{"b", hello + `, "kind": "result"`, "! `key` is one of"},
			{"a", hello + `, "kind": "tell", "key": "x"`, "Posted as p1."}, {"a", hello + `, "kind": "result"`, `Posted as p2. "x" is done`},
			{"b", `"take", "key": "x"`, `! "x" is done: p2`}, {"b", hello + `, "key": "y"`, `"y" is done`},
		}},
		"any key, when none is listed": {Swarm{}, [][3]string{
			{"a", `"take"`, "! `key` is a short name"}, {"a", `"take", "key": "x"`, "You hold"}, {"b", `"take", "key": "x"`, "! a holds"},
		}},
		"a member may go back to a vote": {Swarm{Agree: true, ResultsPerTurn: 9}, [][3]string{
			{"a", hello + `, "vote": "Go"`, "p1"}, {"a", hello + `, "vote": "C"`, "p2"},
			{"a", hello + `, "vote": "Go"`, "p3"}, {"a", hello + `, "vote": "Go"`, "! you have posted this already, as p3"},
		}},
		"one vote a turn": {Swarm{Agree: true}, [][3]string{
			{"a", hello + `, "kind": "result"`, "! a result needs a `vote`"}, {"a", hello + `, "vote": "Go"`, "p1"},
			{"a", `"post", "text": "again", "vote": "Go"`, "! you have posted your result"}, {"a", `"post", "text": "aloud"`, "p2"},
		}},
	} {
		notices := 0
		c.swarm.Announce = func(Notice) { notices++ }
		h := newHall(c.swarm, []string{"a", "b", "c"})
		h.notes = &compose.Notes[deed]{}
		for _, call := range c.calls {
			reply, err := h.tool(call[0]).Run(t.Context(), json.RawMessage(`{"action": `+call[1]+`}`))
			if err != nil {
				reply = "! " + err.Error()
			}
			if !strings.Contains(reply, call[2]) || (err != nil) != strings.HasPrefix(call[2], "!") {
				t.Errorf("%s: %s calls %s, and gets %q; want %q", name, call[0], call[1], reply, call[2])
			}
		}
		if notices < len(c.calls) {
			t.Errorf("%s: %d calls made %d notices", name, len(c.calls), notices)
		}
	}
}

func TestPagesLoseNothing(t *testing.T) {
	board := NewBoard(Caps{}, "a", "b")
	for i := range 9 {
		if _, err := board.Post([]string{"a", "b"}[i%2], Draft{Kind: Tell, Text: fmt.Sprint(i)}); err != nil {
			t.Fatal(err)
		}
	}
	var got []string
	for range 4 {
		page, waiting := board.Read("b", 2)
		for _, post := range page {
			got = append(got, post.ID)
		}
		got = append(got, fmt.Sprint("+", waiting))
	}
	if want := "p1 p3 +3 p5 p7 +1 p9 +0 +0"; strings.Join(got, " ") != want || len(board.Posts()) != 9 {
		t.Errorf("the pages are %q, want %q", got, want)
	}
}
