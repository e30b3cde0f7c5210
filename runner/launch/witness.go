package launch

import (
	"context"
	"errors"
	"fmt"

	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/internal/git"
	"github.com/combo-flows/combo/runner/internal/tools"
)

// witness is the [tools.Witness] of one turn. An error of the record's own ends the life,
// since a change that is not recorded would pass for the person's.
type witness struct {
	run        *Run
	record     *git.Record
	dir, visit string
}

// witnessOf returns the witness of a turn, or nil outside git.
func (r *Run) witnessOf(dir, visit string) tools.Witness {
	tree, err := r.tree(context.Background())
	if err != nil {
		r.Pool.Halt(err)
	}
	if tree.Record == nil {
		return nil
	}
	return witness{run: r, record: tree.Record, dir: dir, visit: visit}
}

func (w witness) Write(ctx context.Context, path string, content []byte, write func() error) (string, error) {
	var failed error
	ignoredBy, err := w.record.Write(ctx, w.dir, w.visit, path, content, func() { failed = write() })
	if err != nil {
		return "", w.halt(ctx, err)
	}
	return ignoredBy, failed
}

func (w witness) Command(ctx context.Context, text string, run func()) error {
	return w.halt(ctx, w.record.Command(ctx, w.dir, w.visit, w.run.redact(text), run))
}

func (w witness) halt(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return err
	}
	err = fmt.Errorf("cannot record the tree: %w", err)
	w.run.Pool.Halt(err)
	return err
}

func (w witness) Foreign(ctx context.Context, path string) bool {
	return w.record.Foreign(ctx, w.dir, path)
}

func (w witness) Ignored(ctx context.Context) func(path string) bool {
	return w.record.Ignored(ctx, w.dir)
}

// witnessed is a driver that changes files by its own means, as a CLI does. So the whole turn of a writer counts as one command.
type witnessed struct {
	agent.Driver
	run *Run
}

// steerableWitnessed is [witnessed] for an [agent.Steerable].
type steerableWitnessed struct{ witnessed }

func (steerableWitnessed) Steerable() {}

func (r *Run) witnessed(driver agent.Driver) agent.Driver {
	if _, ok := driver.(agent.Steerable); ok {
		return steerableWitnessed{witnessed{driver, r}}
	}
	return witnessed{driver, r}
}

func (d witnessed) Run(ctx context.Context, work *agent.Work) (reply agent.Reply, err error) {
	if !work.Agent.WritesItself() {
		return d.Driver.Run(ctx, work)
	}
	w := d.run.witnessOf(work.Dir, work.Visit)
	if w == nil {
		return d.Driver.Run(ctx, work)
	}
	if err := w.Command(ctx, "", func() { reply, err = d.Driver.Run(ctx, work) }); err != nil {
		return agent.Reply{}, err
	}
	return reply, err
}
