package launch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/internal/git"
	"github.com/combo-flows/combo/runner/internal/process"
	"github.com/combo-flows/combo/runner/rundir"
)

var errWritesOutsideGit = runner.Refusef("outside git a run's changes cannot be taken back, so only work that writes nothing is rerun")

// compareTree finds what the person has changed since the old run's launch, and where the rerun is to work.
func (s *rerunStart) compareTree(ctx context.Context) error {
	old := s.rerun.old
	repo, err := git.Find(ctx, &process.Runner{}, old.Tree())
	if errors.Is(err, git.ErrNotARepository) && !s.request.Copy {
		return s.compareTimes()
	}
	if err != nil {
		return err
	}
	if old.RecordedAt().IsZero() {
		return runner.Refusef("the run %s has no record of the tree that it was launched in", old.Name())
	}
	record, err := ReadRecord(old)
	if err != nil {
		return err
	}
	var ownCopy *git.Inhabited
	if old.Copy != nil {
		ownCopy = &git.Inhabited{Pinned: old.Copy.Pinned, Base: old.Copy.Base}
	}
	since, err := record.Since(ctx, repo, filepath.Join(s.temp, "objects"), ownCopy)
	if errors.As(err, new(*git.CannotMerge)) {
		const remedy = "To go on from your edits, use `combo resume`, or start a new run"
		return runner.Refusef("the changes of the run %s cannot be taken back: %v. %s", old.Name(), err, remedy)
	}
	if err != nil {
		return err
	}
	s.rerun.since = since
	// An edit to the work itself is what a rerun is for, wherever its file is.
	s.changed = slices.DeleteFunc(slices.Clone(since.Changed), func(name string) bool {
		fromRoot, err := filepath.Rel(repo.Prefix(), filepath.FromSlash(name))
		return err == nil && old.IsWrittenIn(filepath.ToSlash(fromRoot))
	})
	s.request.Copy = s.request.Copy || since.Committed
	if s.request.Copy && old.Job {
		return runner.Refusef("a script is rerun only in your tree, and not once its work is committed")
	}
	s.rerun.TakeBack = !s.request.Copy && !record.WroteAt().IsZero()
	// In a copy, HEAD is where it was at the old launch.
	s.rerun.OtherBase = s.request.Base != old.Settings.Base || since.HeadMoved && s.request.Base == "" && !s.request.Copy
	return nil
}

// compareTimes is [rerunStart.compareTree] outside git, where only the times of files tell.
func (s *rerunStart) compareTimes() error {
	old := s.rerun.old
	wrote, err := mayHaveWritten(old)
	if err != nil {
		return err
	}
	if wrote {
		return errWritesOutsideGit
	}
	// Only its folder tells of a file that is gone. A save changes that too, so folders are named only when no file is.
	var folders []string
	err = fs.WalkDir(os.DirFS(old.Tree()), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(old.Tree(), name)
		isOurs := path == old.Path || path == s.temp || name != "." && path == filepath.Dir(s.temp)
		if err != nil || entry.Name() == ".pi" || isOurs {
			return fs.SkipDir //nolint:nilerr // What cannot be listed, no agent could read either.
		}
		info, err := entry.Info()
		switch {
		case err != nil || !info.ModTime().After(old.CreatedAt):
		case entry.IsDir():
			folders = append(folders, name+"/")
		default:
			s.changed = append(s.changed, name)
		}
		return nil
	})
	if s.changed == nil {
		s.changed = folders
	}
	return err
}

func mayHaveWritten(dir *rundir.Dir) (bool, error) {
	if dir.Job {
		transcripts, err := dir.ReadTranscripts()
		return calledWriter(transcripts), err
	}
	f, err := dir.CheckedFlow()
	return err == nil && needsOf(f).writes(), err
}

func (s *rerunStart) refuseChanged() error {
	old := s.rerun.old
	remedy := "pass --from with the first node to which that matters, or put them back"
	others, _ := rundir.List(rundir.Home(old.Tree()))
	wrote := func(other *rundir.Dir) bool {
		return other.ID != old.ID && other.Copy == nil && wroteSince(other, old.CreatedAt)
	}
	if at := slices.IndexFunc(others, wrote); at >= 0 {
		remedy += ". The run " + others[at].Name() + " has written since: rerun that one, or take it back with `combo undo`"
	}
	return runner.Refusef("since the launch of %s, these have changed: %s; %s", old.Name(), styled.FirstOf(s.changed, MostPaths), remedy)
}
