package attach

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/rundir"
)

// patience is how long a run that is live may take to open its socket.
const patience = 5 * time.Second

// ErrLost means that a connection ended before its answer did.
var ErrLost = errors.New("the run was killed, or ended while this watcher was behind")

// Client talks to a live run. It is safe for concurrent use.
type Client struct{ Dir *rundir.Dir }

// Subagents returns those that are open, by name.
func (c Client) Subagents(ctx context.Context) ([]agent.Status, error) {
	last, err := c.ask(ctx, request{Op: opList}, nil)
	return last.Subagents, err
}

// Steer is [agent.Pool.Steer].
func (c Client) Steer(ctx context.Context, subagent, text string) error {
	if len(text) > agent.MaxSteer {
		text = text[:agent.MaxSteer+1] // That is enough to be refused.
	}
	_, err := c.ask(ctx, request{Op: opSteer, Subagent: subagent, Text: text}, nil)
	return err
}

// Stop ends one subagent's turn as stopped, with its delegates'. The run goes on.
func (c Client) Stop(ctx context.Context, subagent string) error {
	_, err := c.ask(ctx, request{Op: opStop, Subagent: subagent}, nil)
	return err
}

// Watch calls begin with the run so far, then add and see with each entry and event, until the life ends.
func (c Client) Watch(ctx context.Context, begin func([]journal.Entry), add func(journal.Entry), see func(agent.Event)) error {
	var past []journal.Entry
	take := func(entry journal.Entry) { past = append(past, entry) }
	_, err := c.ask(ctx, request{Op: opWatch}, func(f frame) error {
		switch {
		case f.Present:
			begin(past)
			take = add
		case f.Event != nil:
			see(*f.Event)
		case f.Entry != nil:
			entry, err := journal.ParseLine(f.Entry)
			if err != nil {
				return err
			}
			take(entry)
		}
		return nil
	})
	return err
}

// Find returns the subagent that a name stands for. That is its own, even once
// it is closed, or the visit or the agent of only one that is open.
func (c Client) Find(ctx context.Context, name string) (string, error) {
	open, err := c.Subagents(ctx)
	if err != nil {
		return "", err
	}
	var names, matches []string
	for _, s := range open {
		names = append(names, s.Name)
		if s.Agent == name || s.InTurn && s.Visit == name && s.Parent == "" {
			matches = append(matches, s.Name)
		}
	}
	// A subagent that is closed has left a transcript.
	entries, _, _ := c.Dir.TranscriptFrom(name, 0)
	switch {
	case slices.Contains(names, name) || len(entries) > 0:
		return name, nil
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return "", fmt.Errorf("%q could be any of %s: name one", name, strings.Join(matches, ", "))
	}
	return "", fmt.Errorf("the run %s has no subagent %q now; open: %s", c.Dir.Name(), name, cmp.Or(strings.Join(names, ", "), "none"))
}

// ask sends a request, gives take each frame but the last, and returns that.
func (c Client) ask(ctx context.Context, asked request, take func(frame) error) (frame, error) {
	conn, err := c.dial(ctx)
	if err != nil {
		return frame{}, err
	}
	defer func() { _ = conn.Close() }()
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer stop()
	_ = json.NewEncoder(conn).Encode(asked) // If that fails, so does the read.
	in := json.NewDecoder(conn)
	for {
		var f frame
		switch err := in.Decode(&f); {
		case err != nil:
			return frame{}, cmp.Or(ctx.Err(), ErrLost)
		case f.Refused != "":
			return f, errors.New(f.Refused)
		case f.Done:
			return f, nil
		case take != nil:
			if err := take(f); err != nil {
				return f, err
			}
		}
	}
}

// dial waits for a run that has its lock, and not yet its socket.
func (c Client) dial(ctx context.Context) (net.Conn, error) {
	for began := time.Now(); ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if !c.Dir.Live() {
			return nil, fmt.Errorf("the run %s is not live; `combo show` shows it", c.Dir.Name())
		}
		socket := c.Dir.Socket()
		if socket.Error != "" {
			return nil, fmt.Errorf("the run %s could not open its socket: %s", c.Dir.Name(), socket.Error)
		}
		conn, err := new(net.Dialer).DialContext(ctx, "unix", socket.Path)
		if err == nil {
			return conn, nil
		}
		if time.Since(began) > patience {
			return nil, fmt.Errorf("the run %s is live, but cannot be reached, as when it is in another container: %w", c.Dir.Name(), err)
		}
	}
	return nil, ctx.Err()
}
