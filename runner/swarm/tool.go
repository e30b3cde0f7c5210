package swarm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/combo-flows/combo/runner/agent"
)

// toolName is what an agent's `tools:` names to take part.
const toolName = "board"

const toolDescription = "The board that you share with the other members. " +
	"`read` gives the posts that you have not had. `post` adds one. " +
	"`take` asks for a key, which one member holds at a time, and `release` gives it back."

const toolSchema = `{"type":"object","properties":{
"action":{"type":"string","enum":["read","post","take","release"]},
"kind":{"type":"string","description":"For a post: result for a finding or a vote, tell for anything else"},
"text":{"type":"string","description":"For a post: what it says"},
"re":{"type":"string","description":"For a post: the id of the one that it answers, such as p2"},
"to":{"type":"string","description":"For a tell that one member alone should read: its name"},
"key":{"type":"string","description":"The key to take or release, or that a result reports on"},
"vote":{"type":"string","description":"For a result, when you were asked to vote: your answer in a few words"}
},"required":["action"]}`

// tool returns a member's own tool for one turn, which is how the board knows who acts.
func (h *hall) tool(member string) agent.Tool {
	hasPosted := func() bool {
		h.mu.Lock()
		defer h.mu.Unlock()
		return h.posted[member]
	}
	return agent.Tool{
		Name: toolName, Description: toolDescription, Schema: json.RawMessage(toolSchema), Answered: hasPosted,
		Run: func(_ context.Context, arguments json.RawMessage) (string, error) {
			var c call
			if err := json.Unmarshal(arguments, &c); err != nil {
				return "", err
			}
			h.mu.Lock()
			defer h.mu.Unlock()
			return h.answer(member, c)
		},
	}
}

func (h *hall) act(member string, c call) (string, error) {
	action, draft := c.Action, c.Draft
	switch action {
	case Read:
		return h.read(member), nil
	case Take:
		return fmt.Sprintf("You hold %q.", draft.Key), h.take(member, draft.Key)
	case Release:
		return fmt.Sprintf("You have released %q.", draft.Key), h.release(member, draft.Key)
	case Posted:
		if draft.Vote != "" || draft.Key != "" {
			draft.Kind = cmp.Or(draft.Kind, Report)
		}
		draft.Kind = cmp.Or(draft.Kind, Tell)
		post, err := h.post(member, draft)
		h.posted[member] = h.posted[member] || err == nil
		if post.Key != "" {
			return fmt.Sprintf("Posted as %s. %q is done, and you no longer hold it.", post.ID, post.Key), nil
		}
		return "Posted as " + post.ID + ".", err
	}
	return "", fmt.Errorf("there is no action %.40q", action)
}
