package live_test

import (
	"strings"
	"testing"

	"github.com/combo-flows/combo/cmd/combo/internal/live"
	"github.com/combo-flows/combo/cmd/combo/internal/term"
	"github.com/combo-flows/combo/runner/agent"
)

func TestAReplyIsShownWholeWhateverWasStreamed(t *testing.T) {
	const whole = "One two\nthree"
	for streamed, want := range map[string]string{
		"":               whole,
		"One":            whole,
		"One| ":          whole,
		"One two\n":      whole,
		"One two\n|thre": whole,
		whole:            whole,
		"One|\nthree":    "One\nthree\n" + whole,
	} {
		var out strings.Builder
		talk := live.NewTalk(term.New(&out), "coder#1")
		for piece := range strings.SplitSeq(streamed, "|") {
			talk.See(agent.Event{Type: agent.TextDelta, Text: piece})
		}
		talk.Record(agent.Entry{Type: agent.MessageEntry, Message: &agent.Message{Role: agent.AssistantRole, Text: whole}})
		if out.String() != want+"\n" {
			t.Errorf("after %q, it shows %q", streamed, &out)
		}
	}
}
