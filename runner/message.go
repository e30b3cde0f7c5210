package runner

import (
	"strings"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/journal"
)

func (v *visit) commitMessage(a *flow.Address) (string, error) {
	r, err := v.read(v.scope, a)
	if err != nil {
		return "", err
	}
	if r.failed != nil {
		return "", r.unreadable("commit", a)
	}
	written, _ := r.value.(string)
	message := unfenced(written)
	if message == "" {
		return "", failure(journal.EmptyMessage, "%s gives no message", quoteAddress("commit", a))
	}
	return message, nil
}

// unfenced trims a text, and removes a Markdown code fence that is around the whole of it.
func unfenced(text string) string {
	text = strings.TrimSpace(text)
	lines := strings.Split(text, "\n")
	fence, info := splitFence(lines[0])
	if fence == "" {
		return text
	}
	if len(lines) == 1 {
		if inner, rest, closed := strings.Cut(info, fence); closed && rest == "" {
			return strings.TrimSpace(inner)
		}
		return text
	}
	if strings.Contains(info, "`") {
		return text
	}
	inner, last := lines[1:len(lines)-1], lines[len(lines)-1]
	if !closes(fence, last) || endsWithin(fence, inner) {
		return text
	}
	return strings.TrimSpace(strings.Join(inner, "\n"))
}

// splitFence returns the fence that starts a line, if any, and what follows it.
func splitFence(line string) (fence, info string) {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return "", line
	}
	info = strings.TrimLeft(line, line[:1])
	return strings.TrimSuffix(line, info), info
}

func closes(fence, line string) bool {
	found, info := splitFence(line)
	return strings.HasPrefix(found, fence) && info == ""
}

// endsWithin reports whether the lines close a fence that was opened before them.
// Models nest a code block without lengthening the outer fence, so a fence that
// names a language is taken to open a block of its own.
func endsWithin(fence string, lines []string) bool {
	nested := false
	for _, line := range lines {
		found, info := splitFence(line)
		switch {
		case !strings.HasPrefix(found, fence):
		case info != "":
			nested = true
		case nested:
			nested = false
		default:
			return true
		}
	}
	return nested
}
