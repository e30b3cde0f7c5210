package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/sites"
)

// sequence runs nodes in order, and returns the outcome of the last one that it reached, with the usage of all.
func (s *scope) sequence(nodes []*sites.Site) outcome {
	s.ended = make([]ended, 0, len(nodes))
	var last outcome
	for _, site := range nodes {
		before := last.usage
		last = s.step(site)
		last.usage = before.Add(last.usage)
		if !last.goesOn() {
			break
		}
		s.ended = append(s.ended, last.ended)
	}
	return last
}

// step gives back a kept visit, or runs a new one if the run still goes on.
func (s *scope) step(site *sites.Site) outcome {
	path := site.ID
	if s.path != "" {
		path = s.path + "/" + site.ID
	}
	if end := s.life.past.kept[path]; end != nil {
		s.restoreObligations(path)
		return outcome{ended: ended{end.Output, end.Error}}
	}
	if err := s.ctx.Err(); err != nil {
		return s.outcomeOf(path, err)
	}
	if s.life.halted.Load() || !s.life.hasRoom(nil) {
		return outcome{halted: true}
	}
	if err := s.tree.ready(s); err != nil {
		return s.outcomeOf(s.path, err)
	}
	v := &visit{scope: s, site: site, end: &journal.VisitEnd{Visit: journal.Visit{Path: path, Node: site.Path, Kind: string(site.Kind())}}}
	v.start()
	if inspect := s.life.ports.Inspect; inspect != nil {
		inspect(site, path, func(name string) (any, bool) { return s.lookup(site, name) })
	}
	return v.finish(v.run())
}

// outcomeOf sorts the error of a port, or of a wait, at path.
func (s *scope) outcomeOf(path string, err error) outcome {
	if s.ctx.Err() != nil {
		if s.life.isBroken() {
			return outcome{halted: true}
		}
		o := failedAt(path, s.interruption())
		o.origin.ofRun = true
		return o
	}
	if failed, ok := errors.AsType[*agent.Failure](err); ok {
		return failedAt(path, failed)
	}
	// A pause and a broken port both leave the visit with no end, so that a resume runs it.
	if paused, ok := errors.AsType[*agent.Pause](err); ok {
		s.life.pauseAt(pause{Pause: *paused, path: path})
	} else if !errors.Is(err, errHalted) {
		s.life.breakOn(err)
	}
	return outcome{halted: true}
}

// errHalted ends a visit that was about to act when another one paused the run.
var errHalted = errors.New("the run is paused")

// interruption says why the scope's context has ended.
func (s *scope) interruption() *agent.Failure {
	if s.life.stopped() {
		return stoppedRun()
	}
	return failure(journal.Cancelled, "%v", context.Cause(s.ctx))
}

// visit is one execution of a node.
type visit struct {
	*scope
	site *sites.Site
	// end is filled in as the visit goes.
	end *journal.VisitEnd
	// turn is set once an agent node holds its subagent.
	turn *turn
}

func (v *visit) start() {
	l := v.life
	v.end.StartMs = l.elapsedMs()
	if l.ports.Watch != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.ports.Watch(&journal.VisitStart{Visit: v.end.Visit, StartMs: v.end.StartMs})
	}
}

// run does the node's work. A block returns an outcome, since a failure may travel through it. Any other
// node has a method that returns its output or an error of the kinds that [Ports] describes.
func (v *visit) run() outcome {
	switch spec := v.site.Spec.(type) {
	case *flow.Agent:
		return v.agent(spec)
	case *flow.Choice:
		return v.choice(spec)
	case *flow.Parallel:
		return v.parallel(spec)
	case *flow.Map:
		return v.mapItems(spec)
	case *flow.Loop:
		return v.loop(spec)
	case *flow.Call:
		return v.callFlow(spec)
	case *flow.Check:
		return v.result(v.check(spec))
	case *flow.Run:
		return v.result(v.runCommand(spec))
	case *flow.Commit:
		return v.result(v.commit(spec))
	case *flow.Ask:
		return v.result(v.ask(spec))
	case *flow.Require:
		return v.result(v.require(spec))
	case *flow.Value:
		return v.result(v.evaluate(spec.Expression, spec.Diffs))
	}
	return v.fail(fmt.Errorf("the walker cannot run a %s node", v.site.Kind()))
}

func (v *visit) result(output any, err error) outcome {
	if err != nil {
		return v.fail(err)
	}
	return succeeded(output)
}

func (v *visit) fail(err error) outcome { return v.outcomeOf(v.end.Path, err) }

// mayAct returns nil when a port may start on the visit's work.
func (v *visit) mayAct() error {
	if err := v.life.sync(); err != nil {
		return err
	}
	if err := v.ctx.Err(); err != nil {
		return err
	}
	if v.life.halted.Load() {
		return errHalted
	}
	return nil
}

// finish applies `on-fail`, and journals the visit's end.
func (v *visit) finish(o outcome) outcome {
	// A shared subagent is held until here, so that its checkpoints are journaled in order.
	defer v.turn.release()
	if o.travels() && v.ctx.Err() != nil {
		// `on-fail: continue` absorbs no stop and no cut.
		o = v.interrupted(o)
	} else if o.travels() && v.site.Continue {
		o.origin = nil
		v.end.Absorbed = true
	}
	if o.halted {
		return o
	}
	l, end := v.life, v.end
	end.WallMs = roundMs(l.elapsedMs() - end.StartMs)
	o.usage.WallMs = end.WallMs
	// A resume can build these outputs again, so one that is too large is refused with nothing lost.
	if isBuilt := len(v.site.Under) > 0 || v.site.Kind() == flow.KindValue; isBuilt && o.output != nil {
		end.Output = o.output
		if !l.hasRoom(end) {
			return outcome{halted: true, usage: o.usage}
		}
	}

	// A verdict changes its ledger and is journaled in one step, so no branch reads what a resume would lack.
	l.mu.Lock()
	defer l.mu.Unlock()
	var entries []journal.Entry
	if o.err == nil && v.turn != nil && v.turn.ledger != nil {
		o.output, entries = v.turn.rule(o.output)
	}
	end.OK = o.err == nil
	end.Output = o.output
	end.Error = o.err
	end.Usage = o.usage
	l.tally.count(v.site, end)
	l.writeLocked(append(entries, end)...)
	return o
}

// interrupted makes a failure read as the stop or the cut that has overtaken it.
func (v *visit) interrupted(o outcome) outcome {
	now := v.fail(v.ctx.Err())
	if !now.halted && now.err.Kind == o.origin.Kind {
		return o
	}
	now.usage = o.usage
	return now
}

// roundMs keeps a difference of times to whole microseconds.
func roundMs(ms float64) float64 { return float64(int64(ms*1000+0.5)) / 1000 }
