package dryrun

import (
	"strings"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/dryrun/answers"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/sites"
)

// follower makes up a player's answers by following a trail of options. The first is the input's.
type follower struct {
	player *player
	state  *state
	ahead  []int
	// beyond chooses past the trail's end, or says that the run is not to go on.
	beyond func(site *sites.Site, path string) (option int, ok bool)
	// lastOption holds the option that each node took last.
	lastOption map[*sites.Site]int
	// agent is the name of the agent that gives a verdict now, if one does.
	agent string
	// failing is the visit that was last made to fail, and failure how. Its retries fail too.
	failing string
	failure *answers.Answer
	// instead gives one node's failures another kind.
	instead Way
}

// follow sets a player to follow a trail, and then the last option of each node.
func follow(m *menu, p *player, from []journal.Entry, trail []int) *follower {
	f := &follower{player: p, state: newState(m, from), ahead: trail[1:], lastOption: map[*sites.Site]int{}}
	f.beyond = func(site *sites.Site, _ string) (int, bool) { return f.lastOption[site], true }
	f.state.input = m.of(nil)[trail[0]](nil).Value
	watch := p.watch
	p.fill, p.watch = f.answer, func(entry journal.Entry) {
		f.see(entry)
		watch(entry)
	}
	return f
}

func (f *follower) see(entry journal.Entry) {
	switch e := entry.(type) {
	case *journal.TurnStart:
		if f.player.site.Spec.(*flow.Agent).Verdict != "" {
			f.agent = e.Subagent[:max(strings.LastIndexByte(e.Subagent, '#'), 0)]
		}
	case *journal.VisitEnd:
		f.agent = ""
	}
	f.state.see(entry, f.player.site)
}

func (f *follower) answer(site *sites.Site, path string) *answers.Answer {
	if path == f.failing {
		return f.failure
	}
	options := f.state.menu.of(site)
	option, ok := 0, true
	if len(options) > 1 {
		option, ok = f.next(site, path)
	}
	if !ok {
		f.player.stop()
		return nil
	}
	var own []journal.Obligation
	if f.agent != "" {
		own = f.state.own(site, path, f.agent)
	}
	f.lastOption[site] = option
	answer := options[option](own)
	if answer != nil && answer.Err != nil {
		if site == f.instead.Site {
			answer = answers.Fail(f.instead.Kind)
		}
		f.failing, f.failure = path, answer
	}
	return answer
}

func (f *follower) next(site *sites.Site, path string) (option int, ok bool) {
	if len(f.ahead) == 0 {
		return f.beyond(site, path)
	}
	option, f.ahead = f.ahead[0], f.ahead[1:]
	// A trail through merged runs fits this one, unless the search had doubts.
	return min(option, len(f.state.menu.of(site))-1), true
}
