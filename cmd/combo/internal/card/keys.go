package card

import (
	"context"
	"io"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

type name int

const (
	unknown name = iota
	text
	enter
	escape
	endOfInput
	up
	down
	left
	right
	backspace
	eraseWord
	eraseLine
)

// key is one key press. char is set for text.
type key struct {
	name name
	char rune
}

const (
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
	// escapePatience is how long an escape waits for the rest of a sequence, before it is the Esc key.
	escapePatience = 100 * time.Millisecond
)

// keyboard reads keys, only while it is asked for some. A read cannot be
// cancelled, so one may be left waiting between two questions.
type keyboard struct {
	in io.Reader
	// waiting is that of the read in flight, or nil.
	waiting chan chunk
	// rest is the start of a key whose end has not come.
	rest    string
	pasting bool
}

type chunk struct {
	text string
	err  error
}

// forget drops what was typed before now.
func (k *keyboard) forget() {
	select {
	case <-k.waiting:
		k.waiting = nil
	default:
	}
	k.rest = ""
	k.pasting = false
}

// read returns the next keys, or none when tick fires first.
func (k *keyboard) read(ctx context.Context, tick <-chan time.Time) ([]key, error) {
	if k.waiting == nil {
		k.waiting = make(chan chunk, 1)
		go func(result chan<- chunk) {
			buffer := make([]byte, 4096)
			n, err := k.in.Read(buffer)
			result <- chunk{string(buffer[:n]), err}
		}(k.waiting)
	}
	var alone <-chan time.Time
	if k.rest == "\x1b" {
		alone = time.After(escapePatience)
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-tick:
		return nil, nil
	case <-alone:
		k.rest = ""
		return []key{{name: escape}}, nil
	case got := <-k.waiting:
		k.waiting = nil
		if got.err != nil && got.text == "" {
			return nil, gone(got.err)
		}
		return k.parse(got.text), nil
	}
}

func (k *keyboard) parse(input string) (keys []key) {
	k.rest += input
	for k.rest != "" {
		length := keyLength(k.rest)
		if length == 0 {
			break
		}
		switch pressed := k.rest[:length]; {
		case pressed == pasteStart || pressed == pasteEnd:
			k.pasting = pressed == pasteStart
		case k.pasting && (pressed == "\r" || pressed == "\n" || pressed == "\t"):
			keys = append(keys, key{text, rune(strings.ReplaceAll(pressed, "\r", "\n")[0])})
		default:
			keys = append(keys, keyOf(pressed))
		}
		k.rest = k.rest[length:]
	}
	return keys
}

// keyLength returns the bytes of the first key in input, or 0 when it is not yet whole.
func keyLength(input string) int {
	switch {
	case input == "\x1b" || !utf8.FullRuneInString(input):
		return 0
	case strings.HasPrefix(input, "\x1b[") || strings.HasPrefix(input, "\x1bO"):
		if end := strings.IndexFunc(input[2:], func(r rune) bool { return r >= '@' && r <= '~' }); end >= 0 {
			return end + 3
		}
		return 0
	}
	_, size := utf8.DecodeRuneInString(input)
	return size
}

func keyOf(pressed string) key {
	if char, _ := utf8.DecodeRuneInString(pressed); !unicode.IsControl(char) {
		return key{text, char}
	}
	return key{name: controlKey(pressed)}
}

// controlKey names a control character or an escape sequence. A terminal sends an arrow in either of two ways, by its mode.
func controlKey(pressed string) name {
	switch pressed {
	case "\r", "\n":
		return enter
	case "\x04":
		return endOfInput
	case "\x7f", "\b":
		return backspace
	case "\x17":
		return eraseWord
	case "\x15":
		return eraseLine
	case "\x1b[A", "\x1bOA":
		return up
	case "\x1b[B", "\x1bOB", "\t":
		return down
	case "\x1b[C", "\x1bOC":
		return right
	case "\x1b[D", "\x1bOD":
		return left
	}
	return unknown
}
