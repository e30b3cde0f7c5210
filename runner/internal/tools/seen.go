package tools

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/combo-flows/combo/runner/agent"
)

// conversation is the part of an [agent.Work] that keeps what its subagent has seen.
type conversation interface {
	Messages() []agent.Message
	State(key string) string
	Remember(key, value string)
}

// sighting is what one call told the subagent of a file.
type sighting struct {
	// File is a digest of its path from the tree, which is the same in a copy and after a move.
	File string `json:"file"`
	// Version is a digest of its content after the call. It is empty when the file was not there.
	Version string `json:"version,omitempty"`
	// Edited is the version that an edit started from.
	Edited string `json:"edited,omitempty"`
	span
}

// span is a part of a file's text, in bytes. Last says that it reaches the end.
type span struct {
	From int64 `json:"from,omitempty"`
	To   int64 `json:"to,omitempty"`
	Last bool  `json:"last,omitempty"`
}

func short(digest hash.Hash) string { return fmt.Sprintf("%.12x", digest.Sum(nil)) }

func digestOf(content []byte) string {
	digest := sha256.New()
	digest.Write(content)
	return short(digest)
}

func (p place) fileID() string { return digestOf([]byte(filepath.ToSlash(p.rel))) }

// seen is what a subagent knows of the files, which other agents and a person may be changing too.
//
// Each sighting is remembered under the place of its call's result among the messages, and counts
// only while that result is there. So a compaction, a rollback or a kill that takes the result takes it too.
// A command gives none: what changed while it ran may be a person's edit.
type seen struct {
	// mu is held around the conversation, since reads run together.
	mu           sync.Mutex
	conversation conversation
}

func sightingKey(message int) string { return "seen " + strconv.Itoa(message) }

// noting returns a tool that remembers what each call of run showed.
func noting[Args any](s *seen, name, description, schema string, run func(context.Context, Args, *sighting) (string, error)) agent.Tool {
	tool := agent.Tool{Name: name, Description: description, Schema: json.RawMessage(schema)}
	tool.Run = func(ctx context.Context, arguments json.RawMessage) (string, error) {
		var saw sighting
		output, err := decoded(func(ctx context.Context, args Args) (string, error) { return run(ctx, args, &saw) })(ctx, arguments)
		s.note(name, string(arguments), saw)
		return output, err
	}
	return tool
}

// note takes an empty sighting too, which clears what a call in that place left before a compaction.
func (s *seen) note(tool, arguments string, saw sighting) {
	var value []byte
	if saw != (sighting{}) {
		value, _ = json.Marshal(saw) // It holds only strings, numbers and a flag.
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	messages := s.conversation.Messages()
	// Results are added in the order of their calls.
	for i, call := range agent.Unanswered(messages) {
		if call.Tool == tool && call.Arguments == arguments {
			s.conversation.Remember(sightingKey(len(messages)+i), string(value))
		}
	}
}

// of returns what the subagent knew of a file when it gave its last reply.
func (s *seen) of(p place) knowledge {
	s.mu.Lock()
	defer s.mu.Unlock()
	messages, file := s.conversation.Messages(), p.fileID()
	reply := len(messages) - 1
	for reply > 0 && messages[reply].Role != agent.AssistantRole {
		reply--
	}
	var known knowledge
	for i, message := range messages {
		switch message.Tool {
		case "bash":
			known.commandSince = true
		case "read", "write", "edit":
			var saw sighting
			if json.Unmarshal([]byte(s.conversation.State(sightingKey(i))), &saw) != nil || saw.File != file {
				continue
			}
			// A call that failed can tell only that the file is not there.
			failed := message.Failed && saw.Version != ""
			// What the reply's other calls found came too late to shape this one.
			late := i > reply && (message.Tool == "read" || message.Failed)
			if !failed && !late {
				known.add(saw)
			}
		}
	}
	return known
}

// knowledge is the last version of a file that a subagent came upon, and the parts of it that it knows.
type knowledge struct {
	version string
	spans   []span
	// commandSince says that it has run a command since then.
	commandSince bool
}

func (k *knowledge) add(saw sighting) {
	if saw.Edited != "" && k.covers(saw.Edited) {
		saw.span = span{Last: true}
	}
	if saw.Version != k.version {
		k.spans = nil
	}
	k.version = saw.Version
	k.spans = append(k.spans, saw.span)
	k.commandSince = false
}

// covers reports whether all of a version is known.
func (k *knowledge) covers(version string) bool {
	if version != k.version {
		return false
	}
	slices.SortFunc(k.spans, func(a, b span) int { return cmp.Compare(a.From, b.From) })
	var reached int64
	for _, s := range k.spans {
		if s.From > reached {
			return false
		}
		if s.Last {
			return true
		}
		reached = max(reached, s.To)
	}
	return false
}

// whyNot returns what keeps the subagent from replacing a version, if anything. An empty one is that of no file.
func (k *knowledge) whyNot(version string) error {
	const advice = "Use edit, or read all of it and write in a later reply"
	switch {
	case version == "" && k.version != "" && !k.commandSince:
		return errors.New("nothing was written: someone has removed it since you saw it. If it must come back, write it again")
	case version == "" || k.covers(version):
		return nil
	case k.version == "":
		return errors.New("nothing was written: it exists, and you have not read it, so what it holds would be lost. " + advice)
	case k.version != version:
		return errors.New("nothing was written: it has changed since you saw it, and that change would be lost. " + advice)
	}
	return errors.New("nothing was written: you have seen only a part of it, and the rest would be lost. " + advice)
}
