package process

import (
	"strings"
	"unicode/utf8"
)

// Tail is a writer that keeps the last Limit bytes, in bounded memory.
type Tail struct {
	Limit int

	kept  []byte
	total int64
}

// Write never fails.
func (t *Tail) Write(p []byte) (int, error) {
	t.total += int64(len(p))
	t.kept = append(t.kept, p[max(len(p)-t.Limit, 0):]...)
	if len(t.kept) > 2*t.Limit {
		t.kept = t.kept[:copy(t.kept, t.kept[len(t.kept)-t.Limit:])]
	}
	return len(p), nil
}

// Dropped returns how many bytes came before those kept.
func (t *Tail) Dropped() int64 { return max(t.total-int64(t.Limit), 0) }

// String returns what was kept as valid UTF-8 of at most Limit bytes.
func (t *Tail) String() string {
	text := strings.ToValidUTF8(string(t.kept), "\uFFFD")
	from := max(len(text)-t.Limit, 0)
	for from < len(text) && !utf8.RuneStart(text[from]) {
		from++
	}
	if t.Dropped() > 0 {
		// The cut may have fallen inside a character.
		return strings.TrimPrefix(text[from:], "\uFFFD")
	}
	return text[from:]
}
