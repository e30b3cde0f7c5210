package runner

import (
	"strconv"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
)

// What follows an iteration. All but the last are values of the loop's `stop`.
const (
	stopUntil  = "until"
	stopGiveUp = "give-up"
	stopCap    = "cap"
	goOn       = "next"
)

func (v *visit) loop(spec *flow.Loop) (o outcome) {
	remembered := &memory{path: v.end.Path}
	defer remembered.close(v.life)
	var usage agent.Usage
	defer func() { o.usage = usage }()
	var shared *ledger
	if spec.Ledger {
		shared = v.life.openLedger(v.end.Path)
	}

	var before *scope
	for n := 1; ; n++ {
		body := v.inner(v.end.Path+"#"+strconv.Itoa(n), remembered)
		body.ledger = shared
		if err := v.handOn(spec, before, body); err != nil {
			return v.fail(err)
		}
		last := body.sequence(v.site.Under[0])
		usage = usage.Add(last.usage)
		if !last.goesOn() {
			return last.around()
		}
		stop, err := body.decide(v.site, body.path, func(d *decider) (string, error) { return afterIteration(d, spec, n) })
		if err != nil {
			return v.fail(err)
		}
		if stop != goOn {
			return v.endLoop(spec, stop, n, body)
		}
		before = body
	}
}

// handOn gives an iteration its `previous` and its carry. before is nil for the first.
func (v *visit) handOn(spec *flow.Loop, before, body *scope) (err error) {
	if before != nil {
		body.previous = before.endedByID()
	}
	// An earlier life's carry stands, since the `diff` or the ledger that it read may have changed.
	body.carry = v.life.past.carries[body.path]
	if spec.Carry == nil || body.carry != nil {
		return nil
	}
	if before == nil {
		body.carry, err = v.need(v.scope, "carry.first", spec.Carry.First)
	} else {
		body.carry, err = v.need(before, "carry.next", spec.Carry.Next)
	}
	if err == nil {
		v.life.write(&journal.Carry{Path: body.path, Value: body.carry})
	}
	return err
}

// endedByID returns the Ended of each node of a finished iteration.
func (s *scope) endedByID() map[string]any {
	byID := make(map[string]any, len(s.ended))
	for i, site := range s.block.Under[0] {
		byID[site.ID] = s.ended[i].value()
	}
	return byID
}

func afterIteration(d *decider, spec *flow.Loop, n int) (string, error) {
	if holds, err := d.holds(spec.Until); holds || err != nil {
		return stopUntil, err
	}
	if spec.GiveUp != nil {
		if holds, err := d.holds(spec.GiveUp); holds || err != nil {
			return stopGiveUp, err
		}
	}
	if n >= spec.Max {
		return stopCap, nil
	}
	return goOn, nil
}

func (v *visit) endLoop(spec *flow.Loop, stop string, n int, body *scope) outcome {
	v.end.Stop = stop
	absorbs := v.site.Continue && v.ctx.Err() == nil
	switch {
	case stop == stopGiveUp && spec.GiveUp != nil && !absorbs:
		return v.fail(failure(journal.Unconverged, "gave up after iteration %d: %s holds", n, quoteCondition(spec.GiveUp)))
	case stop != stopUntil && !absorbs:
		return v.fail(failure(journal.Unconverged, "reached its max of %d, and %s does not hold", spec.Max, quoteCondition(spec.Until)))
	}
	v.end.Converged = new(stop == stopUntil)
	return succeeded(map[string]any{"converged": stop == stopUntil, "stop": stop, "iterations": float64(n), "last": body.endedByID()})
}
