package launch

import (
	"context"

	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/rundir"
)

// work is what a run does: a flow, or a job. All that does not differ between
// the two is in [start] and [resume], so that no rule can hold for only one.
type work interface {
	// needs says what the work asks of the world.
	needs() *needs
	// check returns what is wrong with the work itself, or with trusting it, before its first life.
	check(r *Run, request Request) error
	// describe completes a new run's manifest, and returns what its directory must keep.
	describe(r *Run, request Request, manifest *rundir.Manifest) (*rundir.Snapshot, error)
	// restore takes the work up from the run's directory, and sets [Run.Flow]. It comes
	// before a later life is admitted, and in the first as soon as there is a directory.
	restore(r *Run) error
	// connect gives the run its pool, and whatever else the work runs through.
	connect(ctx context.Context, r *Run) error
	// foresee says what a later life will do. It changes nothing.
	foresee(ctx context.Context, r *Run) (*runner.Outlook, error)
	// run is one life.
	run(ctx context.Context, r *Run) (*Result, error)
}
