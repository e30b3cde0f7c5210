// Package panes shows each subagent of a run in a split of tmux or herdr.
//
// A [Set] only notes what the run's events say. A goroutine of its own then makes
// the window agree with that, a few times a second (see arrange.go), so the run
// never waits for a multiplexer. Each pane runs `combo attach`, which ends when its
// subagent or the run does: no pane depends on this process to be closed.
package panes

import (
	"slices"
	"strings"
	"sync"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/launch"
)

// Display is what is drawn in the run's own pane.
type Display interface {
	// Print writes lines that stay.
	Print(...styled.Line)
	// Suspend takes off the screen whatever is redrawn, until resume is called.
	Suspend() (resume func())
}

// Set is the panes of one command, whose runs share the places. It is safe for concurrent use.
type Set struct {
	// Agents names those whose subagents get a pane. With none, all do.
	Agents []string
	// Command returns the program, with its arguments, that shows a subagent of the run in a folder.
	Command func(run, subagent string) []string

	// watching guards runs and stop. The panes are arranged while runs is above 0.
	watching sync.Mutex
	runs     int
	stop     func()

	mu sync.Mutex
	// open holds the subagents that should have a pane, oldest first.
	open []subagent
	// said holds the kinds of trouble that have been reported.
	said sync.Map
}

// key tells a subagent from all others, in every run.
type key struct{ run, name string }

type subagent struct {
	key
	agent string
	// visit is that of its latest turn. One whose first turn is still queued has not begun.
	visit         string
	begun, inTurn bool
}

func (s subagent) title() string {
	title := s.name + " · " + s.visit
	// A script names a subagent by its label.
	if !strings.HasPrefix(s.name, s.agent) {
		title = s.agent + " " + title
	}
	return styled.OneLine(title)
}

// Watch shows the subagents of a run that is about to be walked, until stop is called.
// Runs that are watched together must have the same display.
func (s *Set) Watch(run *launch.Run, display Display) (stop func()) {
	s.noteStrangers(run, display)
	unwatch := run.Events.Watch(func(event agent.Event) { s.see(run.Dir.Path, event) })
	s.watching.Lock()
	defer s.watching.Unlock()
	s.runs++
	if s.runs == 1 {
		s.stop = startArranging(s, display)
	}
	return func() {
		unwatch()
		s.forget(run.Dir.Path)
		s.watching.Lock()
		defer s.watching.Unlock()
		s.runs--
		if s.runs == 0 {
			s.stop()
		}
	}
}

// noteStrangers says which of the chosen agents a flow never runs. A job may start any.
func (s *Set) noteStrangers(run *launch.Run, display Display) {
	if run.Dir.Job {
		return
	}
	for _, name := range s.Agents {
		if !slices.ContainsFunc(run.Flow.Agents(), func(a *catalog.Agent) bool { return a.Name == name }) {
			s.sayOnce(display, "stranger "+name, "the flow "+run.Flow.Name+" does not run "+name)
		}
	}
}

func (s *Set) see(run string, event agent.Event) {
	if event.IsDelta() {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	k := key{run, event.Subagent}
	if event.Type == agent.SubagentOpened && (len(s.Agents) == 0 || slices.Contains(s.Agents, event.Agent)) {
		s.open = append(s.open, subagent{key: k, agent: event.Agent})
	}
	i := slices.IndexFunc(s.open, func(open subagent) bool { return open.key == k })
	if i < 0 {
		return
	}
	switch event.Type {
	case agent.TurnStarted:
		s.open[i].visit = event.Visit
		s.open[i].begun = true
		s.open[i].inTurn = true
	case agent.TurnEnded:
		s.open[i].inTurn = false
	case agent.SubagentClosed:
		s.open = slices.Delete(s.open, i, i+1)
	}
}

func (s *Set) forget(run string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open = slices.DeleteFunc(s.open, func(open subagent) bool { return open.run == run })
}

// wanted returns the open subagents that have something to show, those in a turn first.
func (s *Set) wanted() []subagent {
	s.mu.Lock()
	defer s.mu.Unlock()
	var working, resting []subagent
	for _, open := range s.open {
		switch {
		case open.inTurn:
			working = append(working, open)
		case open.begun:
			resting = append(resting, open)
		}
	}
	return append(working, resting...)
}

func (s *Set) sayOnce(display Display, kind, text string) {
	_, said := s.said.LoadOrStore(kind, true)
	if !said {
		display.Print(styled.New(styled.Warning, "! --panes: "+styled.OneLine(text)))
	}
}
