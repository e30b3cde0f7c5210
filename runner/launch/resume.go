package launch

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/rundir"
)

// Resumed is what a later life will do, and what has changed around the run.
type Resumed struct {
	*runner.Outlook
	// Changed are the files that differ from the snapshot, which is what runs.
	Changed []string
	// Head is the commit that HEAD has moved to from [rundir.Manifest.Head], other than by the run's own commits.
	Head string
}

// Resumable returns why a run that last ended so cannot be resumed, if anything. end is nil for one that is live or was killed.
func Resumable(dir *rundir.Dir, end *journal.RunEnd) error {
	if dir.Job {
		return &runner.Refusal{Why: fmt.Sprintf("the run is of `%s`, and only a flow can be resumed", dir.Flow)}
	}
	if dir.Undone() {
		return runner.Refusef("the run's changes were taken back by `combo undo`")
	}
	return runner.Resumable(end)
}

// Resume takes a run for another life: see [Find] and [Newest]. reply, unless
// nil, answers the question that it paused at. The processes that its last life
// left are ended, and nothing else changes before [Run.Walk].
func Resume(ctx context.Context, p *project.Project, dir *rundir.Dir, reply *string, options Options) (*Run, error) {
	if err := untracked(ctx, dir); err != nil {
		return nil, err
	}
	writer, err := lockRun(dir)
	if err != nil {
		return nil, err
	}
	r := &Run{Dir: dir, writer: writer, options: options, settings: dir.Settings, reply: reply}
	r.budget = WithCaps(lastBudget(dir.Settings.Budget, writer.Earlier), options.Budget)
	if err := r.reopen(ctx, p); err != nil {
		_ = r.Close() // Nothing was written.
		return nil, err
	}
	return r, nil
}

// lockRun takes a run for this process, and refuses one that is live.
func lockRun(dir *rundir.Dir) (*rundir.Writer, error) {
	writer, err := dir.Lock()
	if errors.Is(err, rundir.ErrLive) {
		return nil, runner.Refusef("%v: wait for it, or stop it there", err)
	}
	return writer, err
}

func (r *Run) reopen(ctx context.Context, p *project.Project) error {
	if err := r.mayGoOn(); err != nil {
		return err
	}
	if err := errors.Join(r.restore(), r.loadProviders(p)); err != nil {
		return err
	}
	r.processes.Records = r.Dir.ProcessesDir()
	if err := r.processes.EndLeftovers(); err != nil {
		return err
	}
	if err := r.reopenOwnCopy(ctx); err != nil {
		return err
	}
	needed := needsOf(r.Flow)
	found := r.holdAgainst(ctx, r.Flow, needed, r.Dir.WorkDir())
	found = append(found, r.doomed(ctx, needed, doom{opensBranch: OpenedBranch(r.Earlier()) == ""})...)
	if len(found) > 0 {
		return found
	}
	if err := r.claimFor(ctx, needed, r.Dir.WorkDir()); err != nil {
		return err
	}
	r.claim.Sign(describe(r.Dir))
	if err := r.connect(ctx); err != nil {
		return err
	}
	return r.foresee(ctx)
}

// mayGoOn makes the tests that need no more than the journal.
func (r *Run) mayGoOn() error {
	last := lastEnd(r.Earlier())
	if err := Resumable(r.Dir, last); err != nil {
		return err
	}
	if _, err := os.Stat(r.Dir.Tree()); err != nil {
		return &runner.Refusal{Why: fmt.Sprintf("the run works in %s, which is not there", r.Dir.Tree())}
	}
	if r.reply == nil {
		return nil
	}
	_, err := runner.ParseReply(last, *r.reply)
	return err
}

func (r *Run) foresee(ctx context.Context) error {
	outlook, err := runner.Foresee(ctx, r.Flow, r.Earlier(), r.ports.Copies)
	if err != nil {
		return err
	}
	r.Resumed = &Resumed{Outlook: outlook, Changed: r.Dir.Changed()}
	if outlook.Branch != "" && r.repo != nil {
		if err := r.repo.OnBranch(ctx, outlook.Branch); err != nil {
			return &runner.Refusal{Why: err.Error()}
		}
	} else if head := r.head(ctx); head != r.Dir.Head {
		r.Resumed.Head = head
	}
	return nil
}
