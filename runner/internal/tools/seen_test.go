//go:build unix

package tools

import (
	"os"
	"strings"
	"testing"

	"github.com/combo-flows/combo/runner/agent"
)

func TestWriteReplacesOnlyWhatWasSeen(t *testing.T) {
	calls := map[string]agent.Call{
		"read":   {Tool: "read", Arguments: `{"path":"f"}`},
		"link":   {Tool: "read", Arguments: `{"path":"link"}`},
		"twin":   {Tool: "read", Arguments: `{"path":"twin"}`},
		"head":   {Tool: "read", Arguments: `{"path":"f","limit":1}`},
		"middle": {Tool: "read", Arguments: `{"path":"f","offset":2,"limit":1}`},
		"tail":   {Tool: "read", Arguments: `{"path":"f","offset":3}`},
		"grep":   {Tool: "grep", Arguments: `{"pattern":"."}`},
		"edit":   {Tool: "edit", Arguments: `{"path":"f","edits":[{"oldText":"one","newText":"1"}]}`},
		"write":  {Tool: "write", Arguments: `{"path":"f","content":"mine\n"}`},
		"again":  {Tool: "write", Arguments: `{"path":"f","content":"mine again\n"}`},
		"same":   {Tool: "write", Arguments: `{"path":"f","content":"one\ntwo\nthree\n"}`},
		"true":   {Tool: "bash", Arguments: `{"command":"true"}`},
		"format": {Tool: "bash", Arguments: `{"command":"echo more >>f"}`},
		"rm":     {Tool: "bash", Arguments: `{"command":"rm f"}`},
	}
	const first = "one\ntwo\nthree\n"
	events := map[string]func(*bench){
		"other":   func(b *bench) { b.keepingTime("one\nTWO\nthree\n") },
		"revert":  func(b *bench) { b.keepingTime(first) },
		"touch":   func(b *bench) { b.Remove("f"); b.Write("f", first) },
		"remove":  func(b *bench) { b.Remove("f") },
		"lock":    func(b *bench) { _ = os.Chmod(b.Path("f"), 0o444) },
		"compact": func(b *bench) { b.talk.messages = nil },
		"kill":    func(b *bench) { b.talk.messages[len(b.talk.messages)-1].Failed = true },
		"move":    func(b *bench) { b.Dir = b.T.TempDir(); b.Write("f", first) },
	}
	// Calls that "+" joins are one reply's. Each story ends in one, which is refused with these words, or else done.
	for refusal, stories := range map[string][]string{
		"": {
			"read write", "link write", "read write again", "read write+again", "same", "same write", "read edit write", "read+edit write",
			"head middle tail write", "tail+head+middle write", "read head write", "read true write", "read touch write", "read move write",
			"read other write read write", "read format read write", "read compact read write", "remove write", "read rm write",
			"read remove write write", "read remove read write", "edit", "read other edit",
		},
		"have not read it": {
			"write", "write write", "grep write", "twin write", "format write", "read+write",
			"read compact write", "read compact twin write", "read kill write",
		},
		"only a part": {
			"head write", "tail write", "head tail write", "edit write", "read+edit+write",
			"read other edit write", "head other middle tail write",
		},
		"has changed": {
			"read other write", "read other true write", "read other read+write", "read format write", "read write revert again",
		},
		"has removed": {"read remove write", "true read remove write", "read remove write+again"},
		"read-only":   {"read lock write", "lock edit"},
	} {
		for _, story := range stories {
			b := newBench(t)
			b.Write("f", first)
			b.Write("twin", first)
			b.Symlink("link", "f")
			var before string
			var err error
			for step := range strings.FieldsSeq(story) {
				if event, ok := events[step]; ok {
					event(&b)
					continue
				}
				var reply []agent.Call
				for name := range strings.SplitSeq(step, "+") {
					reply = append(reply, calls[name])
				}
				before = b.Files()["f"]
				_, err = b.reply(reply...)
			}
			if (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
				t.Errorf("%s: got %v, want %q", story, err, refusal)
			}
			if got := b.Files()["f"]; err != nil && got != before && !strings.Contains(story, "+edit+") {
				t.Errorf("%s: it was refused, and the file is %q", story, got)
			}
		}
	}
}

// keepingTime changes f so that only its content tells.
func (b bench) keepingTime(content string) {
	info, err := os.Stat(b.Path("f"))
	if err == nil {
		b.Write("f", content)
		err = os.Chtimes(b.Path("f"), info.ModTime(), info.ModTime())
	}
	if err != nil {
		b.T.Fatal(err)
	}
}
