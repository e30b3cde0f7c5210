package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/attach"
	"github.com/combo-flows/combo/runner/compose"
	"github.com/combo-flows/combo/runner/internal/git"
	"github.com/combo-flows/combo/runner/internal/process"
	"github.com/combo-flows/combo/runner/internal/provider"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/progress"
	"github.com/combo-flows/combo/runner/rundir"
)

// Run is one life of a run, ready to walk. It holds the run's lock until [Run.Walk] or [Run.Close] returns.
type Run struct {
	Dir *rundir.Dir
	// Flow is the snapshot's, with the run's timeout and default model in place.
	Flow   *flow.Flow
	Models []ModelUse
	// Resumed is nil for a first life.
	Resumed *Resumed
	// Events tells what the subagents do, and Pool can stop one of them.
	Events agent.Events
	Pool   *agent.Pool

	options     Options
	settings    rundir.Settings
	budget      journal.Budget
	requirement *runner.Requirement
	reply       *string
	// job is nil for a flow.
	job *job

	writer    *rundir.Writer
	providers *provider.Registry
	redactor  atomic.Pointer[strings.Replacer]
	processes *process.Runner
	// foundCLIs holds each backend whose CLI is known to be installed, since asking one is slow.
	foundCLIs sync.Map
	// repo is nil when the flow needs no git, and copies when it needs none of those.
	repo   *git.Repo
	copies *git.Copies
	ports  runner.Ports
	// claim is nil unless the run has the tree to itself, and ownCopy unless that tree is a copy.
	claim   *rundir.Claim
	ownCopy *ownCopy
	// recordingMu guards recording, which is nil until it is needed, and around: see [Run.tree].
	recordingMu sync.Mutex
	recording   *recording
	around      *git.Repo
	// watchers serves `combo attach`, from the start of the walk.
	watchers atomic.Pointer[attach.Server]

	// mu guards the fold, and keeps the calls of watch apart.
	mu    sync.Mutex
	fold  *progress.Run
	watch func(journal.Entry)
	// written holds this life's entries, when copies may need them.
	written []journal.Entry
}

// Result is how a life ended.
type Result struct {
	*journal.RunEnd
	// Unmet says why a run that ended well does not meet [Request.Require]. It is otherwise empty.
	Unmet string
	// Refused are the branches and items of a run that ended well whose patch was refused,
	// where the flow has not dealt with that. With one, the run is no success.
	Refused []string
	Changes Changes
	// Total is what all the lives have spent.
	Total agent.Usage
	// Unfinished counts the requests that broke off, which Total may not cover.
	Unfinished int
	// Unsaved is why events.jsonl or usage.json is not whole. A resume needs neither.
	Unsaved error
	// Work is the result of a [Job]'s workflow.
	Work compose.Result
}

// Earlier returns the journal of the earlier lives.
func (r *Run) Earlier() []journal.Entry { return slices.Clip(r.writer.Earlier) }

// Budget returns the caps in force.
func (r *Run) Budget() journal.Budget { return r.budget }

// Walk runs the life to its end, and closes it. Cancelling ctx stops the run.
// watch, unless nil, is told each entry as [runner.Ports.Watch] is.
//
// A failed or paused run is not an error. After one that is, the run can be resumed.
func (r *Run) Walk(ctx context.Context, watch func(journal.Entry)) (*Result, error) {
	r.fold, r.watch = progress.New(r.Flow, r.Earlier()...), watch
	var unsaved error
	watchers := attach.NewServer(r.writer, r.Pool)
	if !r.options.NoAttach {
		watchers.Listen()
	}
	r.watchers.Store(watchers)
	stop := r.Events.Watch(func(event agent.Event) {
		watchers.See(event)
		unsaved = cmp.Or(unsaved, r.writer.Event(event))
	})
	if r.copies != nil {
		r.copies.Sweep()
	}
	result, err := r.walk(ctx)
	stop()
	watchers.Close()
	r.fold.Abandon()
	summary := r.fold.Summary()
	changes, unrecorded := r.endRecord(context.WithoutCancel(ctx))
	stranded := r.putAwayOwnCopy(context.WithoutCancel(ctx))
	unsaved = errors.Join(unsaved, unrecorded, stranded, r.writer.SaveUsage(summary), r.Close())
	if err != nil && diskFull(err) {
		return nil, fmt.Errorf("the disk seems to be out of space: %w", err)
	}
	if err != nil {
		return nil, err
	}
	result.Total, result.Unfinished, result.Unsaved, result.Changes = summary.Total, summary.Unfinished, unsaved, changes
	r.judge(context.WithoutCancel(ctx), result)
	if result.OK && stranded != nil {
		result.Refused = append(result.Refused, "the run's own copy")
	}
	return result, nil
}

// judge adds to a result what is known only of the whole run.
func (r *Run) judge(ctx context.Context, result *Result) {
	if result.OK {
		result.Unmet = r.requirement.Unmet(result.Output)
	}
	if r.copies == nil && r.Dir.Copy == nil {
		return
	}
	entries := append(r.Earlier(), r.written...)
	if result.OK {
		result.Refused = runner.Refused(r.Flow, entries)
	}
	if r.Dir.Copy != nil {
		result.Changes.Branch = branchOfWork(ctx, r.Dir, entries)
	}
}

func (r *Run) walk(ctx context.Context) (*Result, error) {
	if r.job != nil {
		return r.job.run(ctx)
	}
	// A stop is the walker's to report, and it must find a record when it is resumed.
	if err := r.beginRecord(context.WithoutCancel(ctx)); err != nil {
		return nil, err
	}
	end, err := runner.Run(ctx, r.Flow, runner.Options{
		Input: r.Dir.Input, Dir: r.Dir.WorkDir(), Model: r.settings.Model, Ports: r.ports, From: r.Earlier(), Reply: r.reply,
	})
	return &Result{RunEnd: end}, err
}

// Close lets go of a run that is not to be walked. It can still be resumed.
func (r *Run) Close() error {
	r.claim.Release()
	err := r.putAwayOwnCopy(context.Background())
	if r.recording != nil && r.recording.log != nil {
		r.processes.Untether()
		err = errors.Join(err, r.recording.log.Close())
	}
	return errors.Join(err, r.writer.Close())
}

// Kill ends every process of the run at once, for a program that is about to exit.
func (r *Run) Kill() {
	r.processes.Kill()
	if watchers := r.watchers.Load(); watchers != nil {
		watchers.Close()
	}
}

// restore checks the snapshot. The flow is this life's alone, so the settings can be written into it.
func (r *Run) restore() (err error) {
	if r.Flow, err = r.Dir.CheckedFlow(); err != nil {
		return err
	}
	for _, a := range r.Flow.Agents() {
		if a.Backend == agent.Native {
			a.Model = cmp.Or(a.Model, r.settings.DefaultModel)
		}
	}
	timeout := cmp.Or(r.options.Timeout, time.Duration(r.settings.TimeoutMs)*time.Millisecond)
	for _, f := range r.Flow.Reachable() {
		for n := range f.All() {
			if spec, ok := n.Spec.(*flow.Agent); ok {
				spec.Timeout = cmp.Or(timeout, spec.Timeout)
				spec.MaxRequests = cmp.Or(r.maxRequests(), spec.MaxRequests)
			}
		}
	}
	return nil
}

// see takes in an entry that the journal has, or the start of a visit.
func (r *Run) see(entry journal.Entry) {
	r.mu.Lock()
	r.fold.Add(entry)
	if r.copies != nil || r.Dir.Copy != nil {
		r.written = append(r.written, entry)
	}
	if watchers := r.watchers.Load(); watchers != nil {
		watchers.Add(entry)
	}
	if r.watch != nil {
		r.watch(entry)
	}
	r.mu.Unlock()
	if _, starts := entry.(*journal.LifeStart); starts && r.budget != lastBudget(journal.Budget{}, r.Earlier()) {
		_ = r.record(new(r.budget)) // A journal that has failed fails the walker's next write too.
	}
}

// record journals an entry that is not the walker's.
func (r *Run) record(entry journal.Entry) error {
	err := r.writer.Append(entry)
	if err == nil {
		r.see(entry)
	}
	return err
}

func lastBudget(first journal.Budget, entries []journal.Entry) journal.Budget {
	for _, entry := range slices.Backward(entries) {
		if budget, ok := entry.(*journal.Budget); ok {
			return *budget
		}
	}
	return first
}
