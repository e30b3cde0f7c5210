package progress

import (
	"cmp"
	"maps"
	"slices"

	"github.com/combo-flows/combo/check/flow"
)

// Outcome returns the state to show for a visit, which may be nil. It is [Run.VisitState],
// except that a visit which ended ok is [BadNews] if it is a check that did not pass, a loop
// that did not converge, an arm that did not land, or a block with an arm that failed or did not land.
func (r *Run) Outcome(v *Visit) State {
	state := r.VisitState(v)
	if state == OK && r.bringsBadNews(v) {
		return BadNews
	}
	return state
}

func (r *Run) bringsBadNews(v *Visit) bool {
	if v.IsArm() {
		return v.Unlanded()
	}
	switch v.Site.Spec.(type) {
	case *flow.Check:
		passed, _ := v.CheckResult()
		return !passed
	case *flow.Loop:
		return v.End.Converged != nil && !*v.End.Converged
	case *flow.Map, *flow.Parallel:
		return slices.ContainsFunc(v.Children, func(arm *Visit) bool { return r.Outcome(arm) != OK })
	case *flow.Agent, *flow.Choice, *flow.Run, *flow.Commit, *flow.Ask, *flow.Call, *flow.Require, *flow.Value:
		// No output of theirs is bad news in itself.
	}
	return false
}

// CheckResult returns what a check that has ended found.
func (v *Visit) CheckResult() (passed bool, report string) {
	result, _ := v.End.Output.(map[string]any)
	passed, _ = result["passed"].(bool)
	report, _ = result["report"].(string)
	return passed, report
}

// Standing returns the visits of nodes that nothing has since replaced, by node path.
//
// A loop is there to try again, so of its iterations only the last one that reached a node counts
// for that node. Items and branches are separate pieces of work, so all of them count.
func (r *Run) Standing() map[string][]*Visit {
	standing := map[string][]*Visit{}
	r.root.addStanding(standing)
	return standing
}

func (v *Visit) addStanding(standing map[string][]*Visit) {
	isNode := v.Site != nil && !v.IsArm()
	if isNode && v.life != nil {
		standing[v.Site.Path] = append(standing[v.Site.Path], v)
	}
	if !isNode || v.Site.Kind() != flow.KindLoop {
		for _, child := range v.Children {
			child.addStanding(standing)
		}
		return
	}
	latest := map[string][]*Visit{}
	for _, iteration := range slices.SortedFunc(slices.Values(v.Children), func(a, b *Visit) int { return cmp.Compare(a.Number, b.Number) }) {
		reached := map[string][]*Visit{}
		iteration.addStanding(reached)
		maps.Copy(latest, reached)
	}
	for node, visits := range latest {
		standing[node] = append(standing[node], visits...)
	}
}

// NodeStates returns one state for each node, by node path: running if one of its
// [Run.Standing] visits is, else their worst [Run.Outcome]. A node with no visit is absent.
//
// So a check that failed twice and then passed in its loop's last iteration is [OK], since
// that is how the run left it. One that passed for every item of a map but one is [BadNews].
// So is a call that went on from a failure or from bad news, since its callee's nodes may be out of sight.
func (r *Run) NodeStates() map[string]State {
	states := map[string]State{}
	for node, visits := range r.Standing() {
		for _, v := range visits {
			state := r.Outcome(v)
			states[node] = states[node].Worse(state)
			if state != BadNews && state != Failed {
				continue
			}
			for call := v.Site.Call(); call != nil; call = call.Call() {
				states[call.Path] = states[call.Path].Worse(BadNews)
			}
		}
	}
	return states
}
