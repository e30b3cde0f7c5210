// Package term is the only way out of the program to stdout and stderr.
// Whatever is written through it is safe for a terminal.
package term

import (
	"fmt"
	"io"
	"os"
	"sync"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/faults/styled"
)

// Writer escapes all that it is given, with [styled.Escape]. It is safe for
// concurrent use, and each call is one write.
type Writer struct {
	out    io.Writer
	colour bool
	// size is nil when out is not a terminal that can move its cursor.
	size func() (columns, rows int)

	mu sync.Mutex
	// partial is the start of a character whose end is in the next write.
	partial []byte
	err     error
}

// New returns the writer to out, which uses colour only on a terminal and never under NO_COLOR.
func New(out io.Writer) *Writer {
	file, ok := out.(*os.File)
	if !ok || !IsTerminal(file) || os.Getenv("TERM") == "dumb" || !enableSequences(file) {
		return &Writer{out: out}
	}
	return &Writer{out: out, colour: os.Getenv("NO_COLOR") == "", size: func() (int, int) {
		columns, rows, err := term.GetSize(int(file.Fd()))
		if err != nil || columns == 0 || rows == 0 {
			return 80, 24
		}
		return columns, rows
	}}
}

// NewSized returns a writer that takes out for a colourless terminal of that size.
func NewSized(out io.Writer, size func() (columns, rows int)) *Writer {
	return &Writer{out: out, size: size}
}

// IsTerminal reports whether a person is at the other end of file.
func IsTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// Size returns the terminal's size now. It is 0 by 0 when there is no terminal.
func (w *Writer) Size() (columns, rows int) {
	if w.size == nil {
		return 0, 0
	}
	return w.size()
}

// Write implements [io.Writer].
func (w *Writer) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	text := string(w.partial) + string(p)
	whole := len(text)
	for i := max(whole-utf8.UTFMax+1, 0); i < whole; i++ {
		if !utf8.FullRuneInString(text[i:]) {
			whole = i
		}
	}
	w.partial = []byte(text[whole:])
	w.send([]byte(styled.Escape(text[:whole])))
	if w.err != nil {
		return 0, w.err
	}
	return len(p), nil
}

// Exact returns the way out for bytes that a program will read, such as a patch. They are escaped only on a terminal.
func (w *Writer) Exact() io.Writer {
	if file, ok := w.out.(*os.File); w.size != nil || ok && IsTerminal(file) {
		return w
	}
	return w.out
}

// Printf writes formatted text. A failure is kept for [Writer.Err].
func (w *Writer) Printf(format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }

// Lines writes lines in their colours. A failure is kept for [Writer.Err].
func (w *Writer) Lines(lines ...styled.Line) { w.Control("", lines, "") }

// Sequence is a terminal's control sequence. It must never hold a user's or a model's text.
type Sequence string

// Control writes lines between two control sequences.
func (w *Writer) Control(before Sequence, lines []styled.Line, after Sequence) {
	out := []byte(before)
	for _, line := range lines {
		for _, part := range line {
			if look := look(part.Style()); w.colour && look != "" {
				out = fmt.Appendf(out, "\x1b[%sm%s\x1b[0m", look, part.Text())
			} else {
				out = append(out, part.Text()...)
			}
		}
		out = append(out, '\n')
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.send(append(out, after...))
}

// JSON writes one value, indented, with a line end.
func (w *Writer) JSON(value any) error {
	encoder := source.JSONEncoder(w, "  ")
	return encoder.Encode(value)
}

// Err returns the first failure to write. Nothing is written after one.
func (w *Writer) Err() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}

func (w *Writer) send(data []byte) {
	if w.err == nil && len(data) > 0 {
		_, w.err = w.out.Write(data)
	}
}

// look returns a style's SGR parameters, from the 16 colours that follow the user's theme.
func look(style styled.Style) string {
	return [...]string{
		styled.Plain: "", styled.Strong: "1", styled.Faint: "2",
		styled.Bad: "1;31", styled.Good: "32", styled.Warning: "33", styled.Accent: "36",
	}[style]
}
