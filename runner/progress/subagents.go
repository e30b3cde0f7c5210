package progress

import "github.com/combo-flows/combo/runner/agent"

// SubagentUsage is what a subagent's own requests cost, and with its delegates' in Total.
type SubagentUsage struct {
	Subagent string           `json:"subagent"`
	Model    string           `json:"model,omitempty"`
	Requests int              `json:"requests"`
	Usage    agent.Usage      `json:"usage"`
	Total    agent.Usage      `json:"total"`
	Children []*SubagentUsage `json:"children,omitempty"`
}

// subagents builds the tree of delegation from the requests. A parent has always made one before its delegate does.
func (r *Run) subagents() []*SubagentUsage {
	roots := []*SubagentUsage{}
	byName := map[string]*SubagentUsage{}
	for _, request := range r.requests {
		s := byName[request.Subagent]
		if s == nil {
			s = &SubagentUsage{Subagent: request.Subagent, Usage: agent.Usage{Turns: r.turns[request.Subagent]}}
			if parent := byName[request.Parent]; parent != nil {
				s.Usage.Turns = 1 // Each task that is handed on gets a delegate of its own.
				parent.Children = append(parent.Children, s)
			} else {
				roots = append(roots, s)
			}
			byName[request.Subagent] = s
		}
		s.Model = request.Model
		s.Requests++
		s.Usage = s.Usage.Add(request.Usage)
	}
	r.timeSubagents(byName)
	for _, s := range roots {
		s.addUp()
	}
	return roots
}

// timeSubagents gives each subagent the time of its visits. A delegate has none, and only its requests can tell its time.
func (r *Run) timeSubagents(byName map[string]*SubagentUsage) {
	for _, life := range r.Lives {
		for _, span := range life.Spans {
			if s := byName[span.Subagent]; s != nil {
				usage := r.spanUsage(span)
				s.Usage.WallMs += usage.WallMs
				// A visit's time in turns counts its delegates' too.
				s.Usage.BusyMs += min(usage.BusyMs, usage.WallMs)
			}
		}
	}
}

// addUp sets the totals of s and of all under it.
func (s *SubagentUsage) addUp() {
	s.Total = s.Usage
	for _, child := range s.Children {
		child.addUp()
		s.Total = s.Total.Add(child.Total)
	}
	// Its delegates worked while it waited for them.
	s.Total.WallMs = s.Usage.WallMs
}
