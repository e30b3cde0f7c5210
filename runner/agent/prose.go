package agent

import (
	"strings"
	"unicode"
)

// AskAgain is what a model is told after a reply that held nothing to use.
// Sent the same conversation again, it would most likely do the same.
const AskAgain = "Your last reply held no answer, and no tool call that could be read. Carry on, and give your answer."

// Prose returns a reply's text without the <think> blocks that start it, which are reasoning.
// One that is never closed takes the rest. The result is empty when nothing visible is left.
func Prose(text string) string {
	for {
		thought, thinks := strings.CutPrefix(strings.TrimLeftFunc(text, invisible), "<think>")
		if !thinks {
			break
		}
		_, rest, _ := strings.Cut(thought, "</think>")
		text = strings.TrimLeftFunc(rest, invisible)
	}
	if strings.TrimFunc(text, invisible) == "" {
		return ""
	}
	return text
}

func invisible(r rune) bool { return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Cf) }
