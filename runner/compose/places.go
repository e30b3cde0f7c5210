package compose

import (
	"strconv"
	"sync"
)

// places names what one line of work spawns, by where that is in the workflow and never by when.
// Names are in prompts, by way of [Join], so the same workflow must always give the same ones.
//
// The outermost line numbers each agent's subagents: scout#1, scout#2. A fan-out sets a number
// aside for each agent that a branch is known to use, in the order of the branches. Whatever
// else a branch spawns is named after the branch: scout#b3-2 is the second scout of the third.
type places struct {
	// branch is empty for the outermost line.
	branch string

	mu sync.Mutex
	// reserved holds the first place of each agent. counts holds how many of each have been named.
	reserved map[string]string
	counts   map[string]int
	branches int
}

// next returns the place of the line's next subagent of an agent.
func (p *places) next(agentName string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.counts == nil {
		p.counts = map[string]int{}
	}
	p.counts[agentName]++
	n := p.counts[agentName]
	switch {
	case p.branch == "":
		return strconv.Itoa(n)
	case n == 1 && p.reserved[agentName] != "":
		return p.reserved[agentName]
	}
	return p.branch + "-" + strconv.Itoa(n)
}

// fork returns the places of the line's next branch, which uses these agents.
func (p *places) fork(agents []Agent) *places {
	p.mu.Lock()
	p.branches++
	branch := &places{branch: p.branch + "b" + strconv.Itoa(p.branches), reserved: map[string]string{}}
	p.mu.Unlock()
	for _, a := range agents {
		if a.Definition != nil && branch.reserved[a.Definition.Name] == "" {
			branch.reserved[a.Definition.Name] = p.next(a.Definition.Name)
		}
	}
	return branch
}
