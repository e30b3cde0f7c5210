package runner_test

import (
	"context"
	"errors"
	"testing"

	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/journal"
)

var errNoRoom = errors.New("no room")

// cramped is a journal whose room is up to a test.
type cramped struct {
	*world
	room func(block *journal.VisitEnd) error
}

func (c cramped) Room(block *journal.VisitEnd) error { return c.room(block) }

func TestAJournalWithNoRoomLosesNoTurn(t *testing.T) {
	started, refused := make(chan struct{}), make(chan struct{})
	turns := answers{
		"both/a/slow":         func(ctx context.Context) error { close(started); <-refused; return ctx.Err() },
		"both/b/each[1]/fast": func(ctx context.Context) error { <-started; return ctx.Err() },
	}
	w := steadyWorld(t, `nodes:
- id: both
  parallel:
    a: [{id: slow, agent: reader}]
    b: [{id: each, map: [x], do: [{id: fast, agent: reader}]}]
- {id: memo, agent: scribe}`, turns)
	room := func(block *journal.VisitEnd) error {
		if block == nil {
			return nil
		}
		close(refused)
		return errNoRoom
	}
	_, err := w.live(t.Context(), together, func(o *runner.Options) { o.Ports.Journal = cramped{w, room} })
	equal(t, errors.Is(err, errNoRoom), true)

	clear(turns)
	equal(t, must(w.live(t.Context())).OK, true)
	equal(t, w.asked(), "memo")
}
