// Package card puts a run's questions to the person at a terminal.
package card

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/combo-flows/combo/cmd/combo/internal/live"
	"github.com/combo-flows/combo/cmd/combo/internal/term"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/agent"
)

// While this mode is on, a terminal marks what is pasted, so that a line end in it answers nothing.
const (
	markPastes   term.Sequence = "\x1b[?2004h"
	unmarkPastes term.Sequence = "\x1b[?2004l"
)

// Terminal is the [runner.Person] at a terminal.
type Terminal struct {
	// Suspend, unless nil, clears the screen of any other display until its result is called.
	Suspend func() (resume func())

	out  *term.Writer
	keys *keyboard
	// listen makes keys arrive one by one and unechoed, and drops those that were typed before.
	listen func() (restore func(), err error)
}

// New returns the person who types on in, a terminal, and reads out.
func New(in *os.File, out *term.Writer) *Terminal {
	return &Terminal{out: out, keys: &keyboard{in: in}, listen: func() (func(), error) { return listen(in) }}
}

// Ask implements [runner.Person].
func (t *Terminal) Ask(ctx context.Context, ask runner.Ask) (any, error) {
	if t.Suspend != nil {
		resume := t.Suspend()
		defer resume()
	}
	restore, err := t.listen()
	if err != nil {
		return nil, gone(err)
	}
	defer restore()
	t.keys.forget()
	if columns, _ := t.out.Size(); columns > 0 {
		t.out.Control(markPastes, nil, "")
		defer t.out.Control(unmarkPastes, nil, "")
	}
	screen := live.NewScreen(t.out)
	f := newForm(ask.Question)
	screen.Draw(heading(ask.Path, ask.Question), nil)
	reply, err := t.converse(ctx, screen, f, ask.Timeout)
	screen.Draw([]styled.Line{outcome(reply, err), nil}, nil)
	if err != nil {
		return nil, err
	}
	return ask.Question.Output(reply)
}

// converse takes keys until the form is answered.
func (t *Terminal) converse(ctx context.Context, screen *live.Screen, f *form, timeout time.Duration) (string, error) {
	deadline := time.Now().Add(timeout)
	for first := true; ; first = false {
		var left time.Duration
		var tick <-chan time.Time
		if timeout > 0 {
			left = time.Until(deadline)
			if left <= 0 {
				return "", &agent.Failure{Kind: agent.Timeout, Message: fmt.Sprintf("nobody answered within %s", timeout)}
			}
			tick = time.After(min(left, time.Second))
		}
		t.draw(screen, f, left, first)
		keys, err := t.keys.read(ctx, tick)
		if err != nil {
			return "", err
		}
		for _, key := range keys {
			reply, done, err := f.press(key)
			if done {
				return reply, err
			}
		}
	}
}

// draw shows the form. Where it cannot be redrawn whole, its options are written once, above one line that can.
func (t *Terminal) draw(screen *live.Screen, f *form, left time.Duration, first bool) {
	columns, rows := t.out.Size()
	var lasting []styled.Line
	options := f.optionLines()
	if height(options, columns)+4 > rows {
		if first {
			lasting = options
		}
		options = f.chosenLine(columns - 1)
	}
	if columns > 0 {
		screen.Draw(lasting, append(options, f.entryLine(columns-1), f.helpLine(left).Cut(columns-1)))
	} else if first {
		screen.Draw(append(lasting, f.helpLine(left)), nil)
	}
}

func height(lines []styled.Line, columns int) (rows int) {
	for _, line := range lines {
		rows += 1 + line.Width()/max(columns, 1)
	}
	return rows
}

// gone pauses the run, so that closing a terminal never answers a question with its default.
func gone(err error) error {
	return &agent.Pause{Reason: agent.Question, Message: "the terminal cannot be read: " + err.Error()}
}
