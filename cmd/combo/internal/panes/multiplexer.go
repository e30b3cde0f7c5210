package panes

import (
	"context"
	"errors"
	"time"
)

// multiplexer is tmux or herdr. None of its methods moves the focus, or has a shell read anything.
type multiplexer interface {
	name() string
	window(ctx context.Context) (window, error)
	// open runs a program in a new pane, which closes when that ends, and returns the pane's id.
	open(ctx context.Context, at split, command []string) (string, error)
	rename(ctx context.Context, id, title string) error
	close(ctx context.Context, id string) error
}

// patience is how long a multiplexer may take over one request.
const patience = 2 * time.Second

var errSilent = errors.New("it does not answer")

// multiplexers returns those that the environment says this process is in, tmux first.
func multiplexers() (found []multiplexer) {
	if t, ok := findTmux(); ok {
		found = append(found, t)
	}
	if h, ok := findHerdr(); ok {
		found = append(found, h)
	}
	return found
}

// innermost chooses among [multiplexers]. One that runs inside the other inherits its
// variables, so the environment cannot tell, but tmux knows the terminal of its pane.
func innermost(ctx context.Context, found []multiplexer) multiplexer {
	if t, ok := found[0].(tmux); ok && len(found) > 1 && !t.holdsThisProcess(ctx) {
		return found[1]
	}
	return found[0]
}
