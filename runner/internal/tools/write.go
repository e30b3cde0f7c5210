package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/combo-flows/combo/runner/agent"
)

const (
	writeDescription = "Create a file, with its folders, or replace one that you have read whole. To change a part, use edit."
	writeSchema      = `{"type":"object","properties":{"path":{"type":"string"},"content":{"type":"string"}},` +
		`"required":["path","content"],"additionalProperties":false}`
)

type writeArgs struct{ Path, Content string }

func (t *tree) write(ctx context.Context, args writeArgs, saw *sighting) (string, error) {
	done, err := t.change(ctx, args.Path, func(old original) (string, error) {
		if old.info == nil {
			*saw = sighting{File: old.fileID()}
		}
		return t.replacement(old, args.Content)
	})
	if err != nil {
		return "", err
	}
	*saw = sighting{File: done.fileID(), Version: done.after, span: span{Last: true}}
	output := fmt.Sprintf("Wrote %d bytes to %s.", len(args.Content), args.Path)
	if done.ignoredBy != "" {
		output += fmt.Sprintf(" Git ignores it, by the rule %s, so no commit will hold it.", done.ignoredBy)
	}
	return output, nil
}

// replacement returns the text that takes the place of a file's, unless something would be lost by that.
func (t *tree) replacement(old original, content string) (string, error) {
	if old.info != nil && withLF(old.text) == withLF(content) {
		return old.text, nil
	}
	known := t.seen.of(old.place)
	unseen := known.whyNot(old.version)
	switch {
	case unseen != nil && old.binary():
		return "", fmt.Errorf("nothing was written: %w, which you cannot read, so what it holds would be lost", errBinary)
	case unseen != nil:
		return "", unseen
	case !utf8.ValidString(old.text) && strings.Contains(content, "\uFFFD"):
		return "", errors.New("it is not UTF-8, and writing \uFFFD back would lose the bytes that it stands for; use edit around them")
	case t.box.Redact != nil && strings.Contains(content, agent.Redacted) && t.box.Redact(old.text) != old.text:
		return "", fmt.Errorf("it holds a key that you see as %s, and writing that back would lose the key; use edit around it", agent.Redacted)
	}
	return withEndsOf(old.text, content), nil
}
