package runner

import (
	"context"
	"fmt"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/sites"
)

// branch is a branch of a parallel, or an item of a map.
type branch struct {
	path      string
	nodes     []*sites.Site
	item      any
	hasLedger bool

	outcome
	// tree is its copy, under `copies: true`.
	tree *tree
}

// entry returns how the branch reads in its block's output.
func (b *branch) entry(spec *flow.Fork) map[string]any {
	entry := b.value()
	if spec.Copies {
		entry["landed"] = b.tree.landed
		if b.tree.refused != "" {
			entry["refused"] = b.tree.refused
		}
	}
	return entry
}

// fork runs branches and joins them. When its outcome goes on, the caller gives it its output.
func (v *visit) fork(spec *flow.Fork, branches []branch, concurrency int) outcome {
	if spec.Copies {
		if err := v.takeBack(branches); err != nil {
			return v.fail(err)
		}
	}
	// Without `fail-fast`, a failed branch cuts nothing.
	ctx := v.ctx
	cut := context.CancelCauseFunc(func(error) {})
	if spec.FailFast {
		ctx, cut = context.WithCancelCause(ctx)
	}
	defer cut(nil)
	var err error
	v.life.ports.Branches(len(branches), concurrency, func(i int) {
		v.runBranch(ctx, &branches[i], cut)
		// A landing fails only once the run is stopped, paused or broken, and then no later item starts any work.
		if spec.LandEach && err == nil && !branches[i].halted {
			err = v.land(spec, branches[i:i+1])
		}
	})

	o := join(branches)
	if spec.Copies && !o.halted {
		if !spec.LandEach {
			err = v.land(spec, branches)
		}
		// A stop keeps anything from landing. If it has already failed a branch, that failure says where.
		alreadyStopped := o.travels() && v.life.stopped()
		if err != nil && !alreadyStopped {
			usage := o.usage
			o = v.fail(err)
			o.usage = usage
			return o
		}
	}
	if v.site.Continue && v.ctx.Err() == nil {
		o.origin = nil
	}
	return o.around()
}

func (v *visit) runBranch(ctx context.Context, b *branch, cut context.CancelCauseFunc) {
	inner := v.inner(b.path, &memory{path: b.path})
	inner.ctx, inner.item = ctx, b.item
	if b.hasLedger {
		inner.ledger = v.life.openLedger(b.path)
	}
	if b.tree != nil {
		inner.tree = b.tree
	}
	b.outcome = inner.sequence(b.nodes).around()
	if b.travels() {
		cut(fmt.Errorf("cut short, because %s failed", b.origin.path))
	}
	inner.memory.close(v.life)
	// The branch's last facts must not wait for a sync while its siblings run on.
	err := v.life.sync()
	if err == nil && b.tree != nil {
		b.tree.close(v.life)
	}
}

// join returns the usage of all the branches, and the failure that the block names.
func join(branches []branch) outcome {
	var o outcome
	for i := range branches {
		b := &branches[i]
		o.usage = o.usage.Add(b.usage)
		o.halted = o.halted || b.halted
		if b.travels() && (o.origin == nil || rank(b.origin) > rank(o.origin)) {
			o.origin = b.origin
		}
	}
	if o.halted {
		o.origin = nil
	}
	return o
}

// rank puts a stop before a failure, and a failure before the cut that it caused.
func rank(o *origin) int {
	switch {
	case o.Kind == journal.Cancelled:
		return 0
	case o.Kind == agent.Stopped && o.ofRun:
		return 2
	}
	return 1
}
