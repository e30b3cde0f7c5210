package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/attach"
	"github.com/combo-flows/combo/runner/internal/git"
	"github.com/combo-flows/combo/runner/internal/process"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/progress"
	"github.com/combo-flows/combo/runner/rundir"
)

// Find returns the project's run of that name, or the run at that path.
func Find(p *project.Project, nameOrPath string) (*rundir.Dir, error) {
	for _, path := range []string{filepath.Join(rundir.Home(p.Root), nameOrPath), p.Abs(nameOrPath)} {
		if dir, err := rundir.Open(path); !errors.Is(err, rundir.ErrNotARun) {
			return dir, err
		}
	}
	if _, err := os.Stat(p.Abs(nameOrPath)); err == nil {
		return rundir.Open(p.Abs(nameOrPath))
	}
	return nil, &runner.Refusal{Why: fmt.Sprintf("there is no run %q here; `combo runs` lists those that there are", nameOrPath)}
}

// Newest returns the project's newest run that has work left. That may be a live
// one, so that a second resume is refused, and never takes an older run instead.
// It refuses one whose tree another run has since written to.
func Newest(ctx context.Context, p *project.Project) (*rundir.Dir, error) {
	dirs, broken := rundir.List(rundir.Home(p.Root))
	if len(broken) > 0 {
		return nil, &runner.Refusal{Why: fmt.Sprintf("name the run to resume, since the newest cannot be told: %v", broken[0])}
	}
	why := "there is no run here to resume"
	for i, dir := range dirs {
		// One whose journal cannot be read may have work left, and Resume says what is wrong with it.
		entries, _ := dir.Entries()
		refusal := Resumable(dir, lastEnd(entries))
		if refusal == nil && NeedsProgram(dir) {
			refusal = errors.New("only its own program can go on with it")
		}
		if refusal == nil && recipeIn(dir).Desk {
			refusal = errors.New("it holds an assistant's calls, so it goes on only by its name")
		}
		if refusal == nil {
			refusal = untracked(ctx, dir)
		}
		if refusal == nil {
			return dir, overtaken(dir, entries, dirs)
		}
		if i == 0 {
			why = fmt.Sprintf("no run here can be resumed; the newest is %s, and %v", dir.Name(), refusal)
		}
	}
	return nil, &runner.Refusal{Why: why}
}

// untracked refuses a run that came with the repository, since it names scripts to run and a server to send keys to.
func untracked(ctx context.Context, dir *rundir.Dir) error {
	return Untracked(ctx, dir.Path, "such a run is never resumed or pruned")
}

// Untracked refuses a path that git tracks, with the rule that this breaks.
func Untracked(ctx context.Context, path, rule string) error {
	tracked, err := git.Tracked(ctx, &process.Runner{}, path)
	if err != nil {
		return fmt.Errorf("cannot tell whether git tracks %s: %w", path, err)
	}
	if tracked {
		return &runner.Refusal{Why: fmt.Sprintf("git tracks %s, so it may be someone else's: %s", path, rule)}
	}
	return nil
}

// lastEnd returns how the last life ended. It is nil for one that is live, or was killed.
func lastEnd(entries []journal.Entry) *journal.RunEnd {
	for _, entry := range slices.Backward(entries) {
		switch entry := entry.(type) {
		case *journal.RunEnd:
			return entry
		case *journal.LifeStart:
			return nil
		}
	}
	return nil
}

// Past is a run as its directory has it now.
type Past struct {
	*rundir.Dir
	Journal []journal.Entry
	// Progress's last life is running only while a process holds the run.
	Progress *progress.Run
}

// Read reads a run, which may be live.
func Read(dir *rundir.Dir) (*Past, error) {
	run, entries, err := dir.Progress()
	if err != nil {
		return nil, err
	}
	return &Past{Dir: dir, Journal: entries, Progress: run}, nil
}

// Prune deletes a run, or says why it is kept: it is live, can be resumed, has
// work that did not land, or is tracked by git.
func Prune(ctx context.Context, dir *rundir.Dir) (kept string, err error) {
	entries, err := dir.Entries()
	if err != nil {
		return "", err
	}
	// An end that cannot be resumed is for good, so it needs no lock to be sure of.
	switch last := lastEnd(entries); {
	case Resumable(dir, last) == nil && dir.Live():
		return "it is live", nil
	case Resumable(dir, last) == nil && !isIdleDesk(dir, entries):
		return "it can be resumed", nil
	}
	err = untracked(ctx, dir)
	if errors.As(err, new(*runner.Refusal)) {
		return "git tracks it", nil
	}
	if err != nil {
		return "", err
	}
	unlanded := cmp.Or(lastEnd(entries), &journal.RunEnd{}).Unlanded
	if dir.Copy != nil {
		unlanded = append(unlanded, dir.Copy.Copy)
	}
	if left := leftOver(ctx, dir, unlanded); len(left) > 0 {
		return "it has work that did not land, on " + left[0].Branch, nil
	}
	writer, err := dir.Lock()
	if errors.Is(err, rundir.ErrLive) {
		return "it is live", nil
	}
	if err != nil {
		return "", err
	}
	attach.RemoveStale(dir)
	// A life that was killed leaves its spare copies.
	if folder, err := git.CopiesDir(); err == nil {
		(&git.Copies{Dir: folder, Run: dir.ID}).DropSpares()
	}
	return "", writer.Remove()
}

// leftOver returns the copies that their user has not since deleted. In doubt, a copy is left.
func leftOver(ctx context.Context, dir *rundir.Dir, unlanded []journal.Copy) []journal.Copy {
	if len(unlanded) == 0 {
		return nil
	}
	repo, err := git.Find(ctx, &process.Runner{}, dir.Tree())
	if err != nil {
		return unlanded
	}
	copies := &git.Copies{Repo: repo}
	return slices.DeleteFunc(unlanded, func(c journal.Copy) bool {
		why, err := copies.Gone(ctx, git.Copy(c))
		_, folderErr := os.Stat(c.Dir)
		return why != "" && err == nil && errors.Is(folderErr, os.ErrNotExist)
	})
}
