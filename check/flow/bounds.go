package flow

import (
	"cmp"
	"time"

	"github.com/combo-flows/combo/check/catalog"
)

// The timeouts that hold when no file sets one.
const (
	DefaultTurnTimeout  = 30 * time.Minute
	DefaultCheckTimeout = 2 * time.Minute
)

// Limits are those of one turn. A flow hands its own down to its nodes and its callees.
type Limits struct {
	Timeout     time.Duration
	MaxRequests int
}

// DefaultLimits returns those that hold when no file sets any.
func DefaultLimits() Limits { return Limits{DefaultTurnTimeout, catalog.DefaultMaxRequests} }

// In returns the limits within a flow that inherits l.
func (l Limits) In(f *Flow) Limits { return l.unless(f.Timeout, f.MaxRequests) }

// At returns the limits of an agent node that inherits l.
func (l Limits) At(a *Agent) Limits { return l.unless(a.Timeout, a.MaxRequests) }

func (l Limits) unless(timeout time.Duration, maxRequests int) Limits {
	return Limits{cmp.Or(timeout, l.Timeout), cmp.Or(maxRequests, l.MaxRequests)}
}

// Saturated is where the arithmetic of bounds stops: the largest whole number
// that every JSON reader holds exactly.
const Saturated = 1<<53 - 1

// Bound is a worst case. Delegated turns and time in queues are not counted.
type Bound struct {
	Turns int64 `json:"turns"`
	// Requests counts those of delegated turns too. It holds until a resume grants more.
	Requests int64 `json:"requests"`
	Ms       int64 `json:"ms"`
	// Waits is true when a question may wait for a person with no limit.
	Waits bool `json:"waits"`
}

// Bound returns the worst case of a run of the flow.
func (f *Flow) Bound() Bound { return Bounds{}.Flow(f, DefaultLimits()) }

// Bounds computes bounds and remembers each block's, so that repeated calls and
// asking node by node cost no more than one walk.
type Bounds map[boundKey]Bound

type boundKey struct {
	node   *Node
	limits Limits
}

// Flow returns the bound of f, called where turns have the inherited limits.
func (b Bounds) Flow(f *Flow, inherited Limits) Bound {
	return b.sequence(f.Nodes, inherited.In(f))
}

// Node returns the bound of one visit of n, in a flow whose turns have those limits.
func (b Bounds) Node(n *Node, limits Limits) Bound {
	switch spec := n.Spec.(type) {
	case *Agent:
		turns, each := int64(1+spec.Retry), limits.At(spec)
		return Bound{Turns: turns, Requests: times(int64(each.MaxRequests), turns), Ms: times(each.Timeout.Milliseconds(), turns)}
	case *Check:
		return Bound{Ms: spec.Timeout.Milliseconds()}
	case *Run:
		return Bound{Ms: times(spec.Timeout.Milliseconds(), int64(1+spec.Retry))}
	case *Ask:
		return Bound{Ms: spec.Timeout.Milliseconds(), Waits: spec.Timeout == 0}
	case *Commit, *Require, *Value:
		return Bound{}
	case *Call:
		return b.once(n, limits, func() Bound { return b.Flow(spec.Flow, limits) })
	case *Map:
		waves := (spec.Max + spec.Concurrency - 1) / spec.Concurrency
		return b.once(n, limits, func() Bound { return b.sequence(spec.Do, limits).repeated(spec.Max, waves) })
	case *Loop:
		return b.once(n, limits, func() Bound { return b.sequence(spec.Do, limits).repeated(spec.Max, spec.Max) })
	case *Choice:
		// One case runs, so the dearest counts.
		return b.once(n, limits, func() Bound { return b.arms(n, limits, larger) })
	case *Parallel:
		return b.once(n, limits, func() Bound { return b.arms(n, limits, plus) })
	}
	// Only a draft has a node with no Spec.
	return Bound{}
}

// once returns the bound of a block, and computes it only the first time.
func (b Bounds) once(n *Node, limits Limits, compute func() Bound) Bound {
	key := boundKey{n, limits}
	bound, known := b[key]
	if !known {
		bound = compute()
		b[key] = bound
	}
	return bound
}

// arms returns the bound of sequences that never follow one another: the slowest one's time, and their counts combined.
func (b Bounds) arms(n *Node, limits Limits, combine func(a, b int64) int64) Bound {
	var all Bound
	for _, sequence := range n.Sequences() {
		one := b.sequence(sequence, limits)
		all = Bound{combine(all.Turns, one.Turns), combine(all.Requests, one.Requests), max(all.Ms, one.Ms), all.Waits || one.Waits}
	}
	return all
}

func (b Bounds) sequence(nodes []*Node, limits Limits) Bound {
	var sum Bound
	for _, n := range nodes {
		one := b.Node(n, limits)
		sum = Bound{plus(sum.Turns, one.Turns), plus(sum.Requests, one.Requests), plus(sum.Ms, one.Ms), sum.Waits || one.Waits}
	}
	return sum
}

// repeated returns the bound of so many visits, which run in so many waves.
func (b Bound) repeated(visits, waves int) Bound {
	return Bound{times(b.Turns, int64(visits)), times(b.Requests, int64(visits)), times(b.Ms, int64(waves)), b.Waits}
}

func larger(a, b int64) int64 { return max(a, b) }

func plus(a, b int64) int64 { return min(a+b, Saturated) }

func times(a, b int64) int64 {
	if b != 0 && a > Saturated/b {
		return Saturated
	}
	return a * b
}
