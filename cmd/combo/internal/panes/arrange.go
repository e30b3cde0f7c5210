package panes

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

const (
	// most is how many panes there are at once.
	most = 4
	// interval is how often the window is put right. A subagent that is over sooner may get no pane.
	interval = 400 * time.Millisecond
	// linger is how long a pane outlasts its subagent. The next one can then take its
	// place, so that the run's own pane does not change size at every visit.
	linger = time.Second
	// farewell is how long a run that has ended waits for its panes to be closed.
	farewell = 250 * time.Millisecond
)

// Abandoned is how long a pane's program stays after its subagent, before it takes it that nobody will close the pane.
const Abandoned = 3 * linger

// arranger opens, names and closes panes. Only its own goroutine touches it.
type arranger struct {
	set     *Set
	display Display
	mux     multiplexer
	panes   []*pane
	// dismissed holds the subagents whose pane was closed by someone else, or failed. They get no other.
	dismissed map[key]bool
}

// pane is one that was opened here.
type pane struct {
	id, title string
	shows     key
	// ended is when its subagent was first seen to be closed.
	ended time.Time
}

func (p *pane) lingers() bool { return !p.ended.IsZero() }

// startArranging keeps the window in step with set. Stop closes the panes.
func startArranging(set *Set, display Display) (stop func()) {
	candidates := multiplexers()
	if len(candidates) == 0 {
		set.sayOnce(display, "none", "this is in neither tmux nor herdr, so no pane opens; `combo attach` works from any terminal")
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	stopping := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		a := &arranger{set: set, display: display, mux: innermost(ctx, candidates), dismissed: map[key]bool{}}
		a.run(ctx, stopping)
	})
	return func() {
		close(stopping)
		giveUp := time.AfterFunc(farewell, cancel)
		running.Wait()
		giveUp.Stop()
		cancel()
	}
}

func (a *arranger) run(ctx context.Context, stopping <-chan struct{}) {
	for {
		select {
		case <-time.After(interval):
			err := a.arrange(ctx)
			if err != nil && ctx.Err() == nil {
				a.set.sayOnce(a.display, "failed", fmt.Sprintf("%s: %v; the run goes on", a.mux.name(), err))
			}
		case <-stopping:
			var closing sync.WaitGroup
			for _, p := range a.panes {
				closing.Go(func() { a.close(ctx, p) })
			}
			closing.Wait()
			return
		}
	}
}

// arrange starts from the window as it is, since the person may have resized it or closed a pane.
func (a *arranger) arrange(ctx context.Context) error {
	if len(a.panes) == 0 && len(a.waiting()) == 0 {
		return nil
	}
	w, err := a.mux.window(ctx)
	// A split, or a pane that closes, would undo the person's zoom.
	if err != nil || w.zoomed {
		return err
	}
	if err := a.review(ctx, w); err != nil {
		return err
	}
	if err := a.fill(ctx, w); err != nil {
		return err
	}
	for _, p := range slices.Clone(a.panes) {
		if p.lingers() && time.Since(p.ended) > linger {
			a.remove(ctx, p)
		}
	}
	return nil
}

// review forgets the panes that have gone, and brings the others up to date with their subagents.
func (a *arranger) review(ctx context.Context, w window) error {
	wanted := a.set.wanted()
	for _, p := range slices.Clone(a.panes) {
		i := slices.IndexFunc(wanted, func(s subagent) bool { return s.key == p.shows })
		_, there := w.sizes[p.id]
		switch {
		case !there:
			a.forget(p)
			if i >= 0 {
				a.dismissed[p.shows] = true
				a.set.sayOnce(a.display, "gone", "the pane of "+p.shows.name+" has gone; `combo attach` can still follow it")
			}
		case i < 0:
			if !p.lingers() {
				p.ended = time.Now()
			}
		case p.title != wanted[i].title():
			p.title = wanted[i].title()
			if err := a.mux.rename(ctx, p.id, p.title); err != nil {
				return err
			}
		}
	}
	return nil
}

// waiting returns the subagents that have yet to get a pane, in the order that they get one.
func (a *arranger) waiting() []subagent {
	return slices.DeleteFunc(a.set.wanted(), func(s subagent) bool {
		return a.dismissed[s.key] || slices.ContainsFunc(a.panes, func(p *pane) bool { return p.shows == s.key && !p.lingers() })
	})
}

// fill gives panes to those that wait, while there are places.
func (a *arranger) fill(ctx context.Context, w window) error {
	for _, s := range a.waiting() {
		if i := slices.IndexFunc(a.panes, (*pane).lingers); i >= 0 {
			if err := a.replace(ctx, a.panes[i], s); err != nil {
				return err
			}
		} else {
			at, ok := a.place(w)
			if !ok {
				return nil
			}
			if err := a.open(ctx, at, s); err != nil {
				return err
			}
		}
		var err error
		w, err = a.mux.window(ctx)
		if err != nil {
			return err
		}
	}
	return nil
}

// place returns where one more pane goes, or says why none does.
func (a *arranger) place(w window) (split, bool) {
	if len(a.panes) == most {
		a.set.sayOnce(a.display, "full", fmt.Sprintf("%d panes are the most, so other subagents wait for a place", most))
		return split{}, false
	}
	var ours []string
	for _, p := range a.panes {
		ours = append(ours, p.id)
	}
	at, ok := w.room(ours)
	if !ok {
		a.set.sayOnce(a.display, "full", "the window has no room for another pane, so subagents wait for a place")
	}
	return at, ok
}

func (a *arranger) replace(ctx context.Context, old *pane, s subagent) error {
	defer a.remove(ctx, old)
	return a.open(ctx, split{of: old.id, towards: right, replaces: true}, s)
}

func (a *arranger) open(ctx context.Context, at split, s subagent) error {
	if len(a.panes) == 0 {
		// The run's own pane is about to shrink, and a frame that is rewrapped or scrolled cannot be erased.
		defer a.display.Suspend()()
	}
	id, err := a.mux.open(ctx, at, a.set.Command(s.run, s.name))
	if err != nil {
		a.dismissed[s.key] = true
		return err
	}
	a.panes = append(a.panes, &pane{id: id, title: s.title(), shows: s.key})
	return a.mux.rename(ctx, id, s.title())
}

func (a *arranger) remove(ctx context.Context, p *pane) {
	a.close(ctx, p)
	a.forget(p)
}

func (a *arranger) close(ctx context.Context, p *pane) {
	_ = a.mux.close(ctx, p.id) // It has gone already, or else goes when its program ends.
}

func (a *arranger) forget(p *pane) {
	a.panes = slices.DeleteFunc(a.panes, func(other *pane) bool { return other == p })
}
