package live

import (
	"fmt"
	"slices"

	"github.com/combo-flows/combo/cmd/combo/internal/term"
	"github.com/combo-flows/combo/faults/styled"
)

// Screen redraws a frame in place, below the terminal's earlier lines. It
// changes no lasting mode, so a kill leaves nothing to restore.
type Screen struct {
	out *term.Writer
	// frame is what is on the screen, just above the cursor.
	frame []styled.Line
}

// A terminal that knows these two shows what is between them all at once.
const (
	beginUpdate term.Sequence = "\x1b[?2026h"
	endUpdate   term.Sequence = "\x1b[?2026l"
)

// NewScreen returns the screen of out, with no frame on it.
func NewScreen(out *term.Writer) *Screen { return &Screen{out: out} }

// Draw replaces the frame with lines that stay, followed by the next frame.
func (s *Screen) Draw(lasting, frame []styled.Line) {
	switch {
	case len(lasting) == 0 && slices.EqualFunc(s.frame, frame, slices.Equal):
		// Nothing has changed.
	case len(s.frame) == 0:
		s.out.Lines(slices.Concat(lasting, frame)...)
	default:
		// The first row is erased apart: tmux takes an erase from the top corner for a cleared screen, and saves it.
		erase := term.Sequence(fmt.Sprintf("\r\x1b[%dA\x1b[K\x1b[B\x1b[J\x1b[A", s.rows()))
		s.out.Control(beginUpdate+erase, slices.Concat(lasting, frame), endUpdate)
	}
	s.frame = frame
}

// rows returns the height of the frame now: a terminal that was narrowed has wrapped it.
func (s *Screen) rows() int {
	columns, _ := s.out.Size()
	rows := 0
	for _, line := range s.frame {
		rows += max((line.Width()+columns-1)/columns, 1)
	}
	return rows
}
