package tools

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// outputLimit is the most bytes that a tool returns, its notes aside.
const outputLimit = 50_000

// listing gathers entries until it has its limit of them, or outputLimit bytes.
type listing struct {
	limit int

	text    strings.Builder
	entries int
	cut     bool
}

// add reports whether the entry fitted.
func (l *listing) add(entry string) bool {
	l.cut = l.cut || l.entries == l.limit || l.text.Len()+len(entry) >= outputLimit
	if !l.cut {
		l.entries++
		l.text.WriteString(entry)
		l.text.WriteByte('\n')
	}
	return !l.cut
}

// String returns the entries, which are called nouns, and what to do about a cut.
func (l *listing) String(nouns, advice string) string {
	switch {
	case l.cut:
		return fmt.Sprintf("%s[Cut after %d %s; there are more. %s]\n", valid(l.text.String()), l.entries, nouns, advice)
	case l.entries == 0:
		return "[No " + nouns + ".]\n"
	}
	return valid(l.text.String())
}

func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// boundary returns the start of the character that holds text[at].
func boundary(text []byte, at int) int {
	for back := 0; back < utf8.UTFMax-1 && at > 0 && at < len(text) && !utf8.RuneStart(text[at]); back++ {
		at--
	}
	return at
}

// excerpt returns a line, or for a long one the part around the byte at focus.
func excerpt(line []byte, focus int) string {
	const longest = 400
	if len(line) <= longest {
		return string(line)
	}
	from := boundary(line, max(focus-longest/4, 0))
	to := boundary(line, min(from+longest, len(line)))
	return fmt.Sprintf("%s [cut: columns %d-%d of %d]", line[from:to], from+1, to, len(line))
}
