// Package live shows a run as it goes: on a terminal, its plan filling in;
// elsewhere, a line as each visit starts and ends. It only watches, and a slow
// terminal never holds up the run.
package live

import (
	"sync"
	"time"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/cmd/combo/internal/term"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/progress"
)

const frameInterval = 100 * time.Millisecond

// View is the display of one life. It is safe for concurrent use.
type View struct {
	// backlog holds what has come since the last frame. The run touches nothing else.
	backlog *agent.Backlog[update]

	// mu guards all below it, and is held while writing.
	mu        sync.Mutex
	run       *progress.Run
	screen    *Screen
	suspended int
	closed    bool
	// log holds the lines that wait to be printed above the frame.
	log []styled.Line

	stop    chan struct{}
	ticking sync.WaitGroup
}

// update is an entry, or else an event.
type update struct {
	entry journal.Entry
	event agent.Event
}

// Start shows a run of f, after the lives in earlier. Whoever starts a view closes it.
func Start(out *term.Writer, f *flow.Flow, earlier []journal.Entry) *View {
	run := progress.New(f, earlier...)
	run.Abandon()
	return start(out, run)
}

// Join is [Start] for a life that is under way. A log begins with the run as it stands.
func Join(out *term.Writer, f *flow.Flow, past []journal.Entry) *View {
	run := progress.New(f, past...)
	if columns, _ := out.Size(); columns == 0 {
		out.Lines(plan.RunLines(run, plan.View{})...)
	}
	return start(out, run)
}

func start(out *term.Writer, run *progress.Run) *View {
	v := &View{backlog: agent.NewBacklog[update](), run: run, screen: NewScreen(out), stop: make(chan struct{})}
	v.ticking.Go(func() {
		ticker := time.NewTicker(frameInterval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				v.Print()
			case <-v.stop:
				return
			}
		}
	})
	return v
}

// Add takes in an entry of this life. It does not block.
func (v *View) Add(entry journal.Entry) { v.backlog.Push(update{entry: entry}, false) }

// See takes in an event. It does not block.
func (v *View) See(event agent.Event) { v.backlog.Push(update{event: event}, event.IsDelta()) }

// Print brings the view up to date, and writes lines that stay, above the frame.
func (v *View) Print(lines ...styled.Line) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.catchUp()
	v.log = append(v.log, lines...)
	if v.suspended == 0 {
		v.show(v.frame())
	}
}

// Suspend takes the frame off the screen, and writes nothing more until resume is called.
func (v *View) Suspend() (resume func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.suspended++
	if v.suspended == 1 {
		v.catchUp()
		v.show(nil)
	}
	return sync.OnceFunc(func() {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.suspended--
	})
}

// Close leaves the last frame, whole, or without a terminal the run's totals. Call it once.
func (v *View) Close() {
	close(v.stop)
	v.ticking.Wait()
	v.mu.Lock()
	defer v.mu.Unlock()
	v.catchUp()
	v.run.Abandon()
	columns, _ := v.screen.out.Size()
	view := plan.View{Width: columns}
	v.log = append(v.log, plan.Heading(v.run, view))
	if columns > 0 {
		v.log = append(v.log, plan.RunLines(v.run, view)...)
		v.log = append(v.log, nil)
	}
	v.show(nil)
	v.closed = true
}

// Leave is [View.Close] for a run that goes on: the frame stays as it is.
func (v *View) Leave() {
	close(v.stop)
	v.ticking.Wait()
}

func (v *View) show(frame []styled.Line) {
	v.screen.Draw(v.log, frame)
	v.log = nil
}

// frame leaves the last column and the last row free, so that nothing wraps or scrolls.
func (v *View) frame() []styled.Line {
	columns, rows := v.screen.out.Size()
	if columns == 0 || v.closed {
		return nil
	}
	view := plan.View{Now: time.Now(), Width: max(columns-1, 1), Height: rows - 2}
	if view.Height < 1 {
		return []styled.Line{plan.Heading(v.run, view)}
	}
	return append([]styled.Line{plan.Heading(v.run, view)}, plan.RunLines(v.run, view)...)
}

// catchUp takes in the backlog. With no terminal there is no frame, so each change is logged.
func (v *View) catchUp() {
	columns, _ := v.screen.out.Size()
	for _, u := range v.backlog.Take() {
		if u.entry != nil {
			v.run.Add(u.entry)
		} else {
			v.run.See(u.event)
		}
		if note := noteOf(u.event); note != nil {
			v.log = append(v.log, note...)
		} else if columns == 0 {
			v.log = append(v.log, plain(v.run, u)...)
		}
	}
}
