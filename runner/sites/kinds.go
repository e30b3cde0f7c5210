package sites

import "github.com/combo-flows/combo/check/flow"

// IsAnswered reports whether the node's output comes from outside the flow: from a model, a process or a person.
// A dry run must be given such an output, or make it up. Any other follows from the nodes before or under the node.
func (s *Site) IsAnswered() bool {
	switch s.Spec.(type) {
	case *flow.Agent, *flow.Check, *flow.Run, *flow.Commit, *flow.Ask:
		return true
	case *flow.Choice, *flow.Parallel, *flow.Map, *flow.Loop, *flow.Call:
		// The nodes under them give their output.
	case *flow.Require, *flow.Value:
		// The nodes before them do.
	}
	return false
}

// Fork returns the settings of a parallel or a map, and nil for any other node.
func (s *Site) Fork() *flow.Fork {
	switch spec := s.Spec.(type) {
	case *flow.Parallel:
		return &spec.Fork
	case *flow.Map:
		return &spec.Fork
	case *flow.Agent, *flow.Choice, *flow.Loop, *flow.Check, *flow.Run, *flow.Commit, *flow.Ask, *flow.Call, *flow.Require, *flow.Value:
		// They run nothing side by side.
	}
	return nil
}

// Rounds returns the most times that one visit of a loop or a map runs its body. repeats is false for any other node.
func (s *Site) Rounds() (most int, repeats bool) {
	switch spec := s.Spec.(type) {
	case *flow.Loop:
		return spec.Max, true
	case *flow.Map:
		return spec.Max, true
	case *flow.Agent, *flow.Choice, *flow.Parallel, *flow.Check, *flow.Run, *flow.Commit, *flow.Ask, *flow.Call, *flow.Require, *flow.Value:
		// Any node under them runs at most once.
	}
	return 0, false
}

// numberMarks returns what stands before and after the number of a round in a visit path.
func (s *Site) numberMarks() (before, after string) {
	switch s.Spec.(type) {
	case *flow.Loop:
		return "#", ""
	case *flow.Map:
		return "[", "]"
	case *flow.Agent, *flow.Choice, *flow.Parallel, *flow.Check, *flow.Run, *flow.Commit, *flow.Ask, *flow.Call, *flow.Require, *flow.Value:
		// They have no rounds.
	}
	return "", ""
}

// hasArms reports whether the visit paths under s say which iteration, item or branch they are in.
func (s *Site) hasArms() bool {
	_, repeats := s.Rounds()
	return repeats || s.Fork() != nil
}

// VerdictOn returns the block whose ledger the node writes, or nil for a node that gives no verdict.
func (s *Site) VerdictOn() *Site {
	if spec, ok := s.Spec.(*flow.Agent); ok && spec.Verdict != "" {
		return s.Named(spec.Verdict)
	}
	return nil
}
