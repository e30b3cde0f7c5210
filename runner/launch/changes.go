package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/internal/git"
	"github.com/combo-flows/combo/runner/internal/process"
	"github.com/combo-flows/combo/runner/internal/provider"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/progress"
	"github.com/combo-flows/combo/runner/rundir"
)

// Changes are what a run has done to its tree, over all its lives. Paths are from the repository's root, and in order.
type Changes struct {
	// Changed are the paths that the run changed.
	Changed []string `json:"changed,omitempty"`
	// Uncommitted have changes that are not the run's, which its last commit left as they were.
	Uncommitted []string `json:"uncommitted,omitempty"`
	// Unclaimed changed during a check, and were committed with the run's work.
	Unclaimed []string `json:"unclaimed,omitempty"`
	// Ignored were left out of a commit, since git ignores them or did at launch.
	Ignored []string `json:"ignored,omitempty"`
	// Branch holds the work of a run that had a copy of its own.
	Branch string `json:"branch,omitempty"`
}

// Warnings returns a sentence for each way in which a commit was not just the run's changes.
func (c Changes) Warnings() (warnings []string) {
	for _, kind := range []struct {
		what  string
		paths []string
	}{
		{"committed too, since they changed during a check", c.Unclaimed},
		{"left out of the commit, since git ignores them or did at launch", c.Ignored},
		{"your own changes stay uncommitted in", c.Uncommitted},
	} {
		if len(kind.paths) > 0 {
			warnings = append(warnings, kind.what+": "+styled.FirstOf(kind.paths, MostPaths))
		}
	}
	return warnings
}

// MostPaths is how many paths one sentence names.
const MostPaths = 20

func changesOf(record *git.Record) Changes {
	changes := Changes{Changed: record.Changed()}
	for _, commit := range record.Commits() {
		changes.Uncommitted = commit.Uncommitted
		changes.Unclaimed = append(changes.Unclaimed, commit.Unclaimed...)
		changes.Ignored = append(changes.Ignored, commit.Ignored...)
	}
	changes.Unclaimed = slices.Compact(slices.Sorted(slices.Values(changes.Unclaimed)))
	changes.Ignored = slices.Compact(slices.Sorted(slices.Values(changes.Ignored)))
	return changes
}

// Changes returns what the run has done to its tree so far.
func (p *Past) Changes(ctx context.Context) (Changes, error) {
	record, err := ReadRecord(p.Dir)
	if err != nil {
		return Changes{}, err
	}
	changes := changesOf(record)
	if p.Copy != nil && p.Progress.State() != progress.Running {
		changes.Branch = branchOfWork(ctx, p.Dir, p.Journal)
	}
	return changes, nil
}

// NewestWriter returns the project's newest run that could change its tree, or else just its newest.
func NewestWriter(p *project.Project) (*rundir.Dir, error) { return newestThat(p, couldWrite) }

// newestThat returns the project's newest run that passes a test, or else just its newest.
func newestThat(p *project.Project, fits func(*rundir.Dir) bool) (*rundir.Dir, error) {
	dirs, broken := rundir.List(rundir.Home(p.Root))
	if len(broken) > 0 {
		return nil, runner.Refusef("name the run, since the newest cannot be told: %v", broken[0])
	}
	if len(dirs) == 0 {
		return nil, runner.Refusef("there is no run here")
	}
	return dirs[max(slices.IndexFunc(dirs, fits), 0)], nil
}

func couldWrite(dir *rundir.Dir) bool {
	switch {
	case dir.Format < recordedFormat:
		return true
	case dir.OnlyReads || dir.RecordedAt().IsZero():
		return false
	case !dir.Job || dir.Undone():
		return true
	}
	// What a job can do is not known beforehand, so it counts by what it did.
	record, err := ReadRecord(dir)
	return err != nil || !record.WroteAt().IsZero()
}

// recordedFormat is the first whose runs record their tree.
const recordedFormat = 2

// recordedRepo returns the repository that a run's record is of, or says why there is no record.
func recordedRepo(ctx context.Context, processes *process.Runner, dir *rundir.Dir) (*git.Repo, error) {
	if dir.Format < recordedFormat && dir.RecordedAt().IsZero() {
		return nil, runner.Refusef("the run %s has no record of its changes: an earlier combo made it", dir.Name())
	}
	repo, err := git.Find(ctx, processes, dir.Tree())
	if errors.Is(err, git.ErrNotARepository) {
		return nil, runner.Refusef("the run %s has no record of its changes: %v", dir.Name(), err)
	}
	return repo, err
}

// DiffRequest says which of a run's changes to write, and how.
type DiffRequest struct {
	// Visit is a visit path. Empty is the whole run.
	Visit string
	// Stat gives a line for each file in place of a patch.
	Stat bool
}

// Diff writes a run's changes as a patch for `git apply`, with paths from the repository's root. The run may be live.
func Diff(ctx context.Context, dir *rundir.Dir, request DiffRequest, out io.Writer) error {
	if err := hasVisit(dir, request.Visit); err != nil {
		return err
	}
	record, err := recordToShow(ctx, dir)
	if err != nil {
		return err
	}
	if request.Stat {
		return record.Stat(ctx, request.Visit, out)
	}
	return record.Patch(ctx, request.Visit, out)
}

// FileDiff is what a run, or one visit of it, did to one file, for a person to read.
type FileDiff = git.FileDiff

// FileDiffs returns what [Diff] has, for the whole run and then for each visit. It is meant to
// be passed on, so a long diff is cut short, and the keys that the user's configuration names are blanked.
func FileDiffs(ctx context.Context, p *project.Project, dir *rundir.Dir) ([]FileDiff, error) {
	if dir.OnlyReads || dir.Format >= recordedFormat && dir.RecordedAt().IsZero() {
		return nil, nil
	}
	record, err := recordToShow(ctx, dir)
	if err != nil {
		return nil, err
	}
	diffs, err := record.FileDiffs(ctx)
	if err != nil || len(diffs) == 0 {
		return nil, err
	}
	providers, err := provider.Load(provider.Config{Dir: p.UserDir})
	if err != nil {
		return nil, err
	}
	redactor := agent.Redactor(providers.Secrets())
	for i, diff := range diffs {
		diffs[i].Hunks = redactor.Replace(diff.Hunks)
	}
	return diffs, nil
}

// recordToShow returns a run's record, ready to write diffs.
func recordToShow(ctx context.Context, dir *rundir.Dir) (*git.Record, error) {
	processes := &process.Runner{}
	repo, err := recordedRepo(ctx, processes, dir)
	if err != nil {
		return nil, err
	}
	record, err := ReadRecord(dir)
	if err != nil {
		return nil, err
	}
	record.Attach(repo, git.Unkept{})
	// What a kill cut short is shown as a resume or an undo would find it.
	if dir.Copy == nil && record.Unfinished() && !dir.Live() {
		processes.Records = dir.ProcessesDir()
		return record, record.Begin(ctx, git.OfPerson)
	}
	return record, nil
}

// hasVisit refuses a path that is none of a run's visits, whose empty diff would pass for an answer.
func hasVisit(dir *rundir.Dir, path string) error {
	if path == "" {
		return nil
	}
	entries, err := dir.Entries()
	if err != nil {
		return err
	}
	var visits []string
	for _, entry := range entries {
		switch e := entry.(type) {
		case *journal.VisitEnd:
			visits = append(visits, e.Path)
		case *journal.TurnStart:
			visits = append(visits, e.Path)
		}
	}
	if slices.ContainsFunc(visits, func(visit string) bool { return journal.Under(visit, path) }) {
		return nil
	}
	hint := "`combo show --all` lists those that it has"
	if near, ok := faults.Nearest(path, visits); ok {
		hint = fmt.Sprintf("did you mean %q?", near)
	}
	return &runner.BadValue{What: "visit", Err: fmt.Errorf("the run %s has no visit %q; %s", dir.Name(), path, hint)}
}

// Undone is what an undo did.
type Undone struct {
	// Paths are those that it changed, from Top. There are none when nothing was left to take back.
	Paths []string
	// Top is the repository's root, and Patch the file that `git apply` there puts the run's changes back from.
	Top, Patch string
}

// Undo takes a run's changes out of its tree, and keeps the person's. It changes all that it must, or nothing.
func Undo(ctx context.Context, dir *rundir.Dir) (Undone, error) { return undo(ctx, dir, nil) }

// undo takes the claim on the tree, unless its caller holds that.
func undo(ctx context.Context, dir *rundir.Dir, held *rundir.Claim) (undone Undone, err error) {
	if err := Untracked(ctx, dir.Path, "such a run is never taken back"); err != nil {
		return undone, err
	}
	writer, err := lockRun(dir)
	if err != nil {
		return undone, err
	}
	defer func() { err = errors.Join(err, writer.Close()) }()
	if dir.Copy != nil {
		return undone, runner.Refusef("the run %s worked in a copy of its own, so your tree has nothing of it to take back", dir.Name())
	}
	processes := &process.Runner{}
	repo, err := recordedRepo(ctx, processes, dir)
	if err != nil || dir.RecordedAt().IsZero() {
		return undone, err
	}
	if held == nil {
		claim, err := claimTree(repo, dir.Tree())
		if err != nil {
			return undone, refusedClaim(err, "wait for it, or stop it")
		}
		defer claim.Release()
		claim.Sign("`combo undo " + dir.Name() + "`")
	}
	processes.Records = dir.ProcessesDir()
	if err := processes.EndLeftovers(); err != nil {
		return undone, err
	}
	record, log, err := openRecord(writer, repo)
	if err != nil {
		return undone, err
	}
	paths, err := record.Undo(ctx, dir.UndonePatch())
	return Undone{Paths: paths, Top: repo.Top(), Patch: dir.UndonePatch()}, errors.Join(err, log.Close())
}
