package launch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"
	"time"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/internal/git"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/rundir"
)

// claimFor makes a flow that writes the only one in the tree at root, until the life is closed.
func (r *Run) claimFor(ctx context.Context, needed *needs, root string) (err error) {
	if !needed.writes() && needed.commit == nil {
		return nil
	}
	r.claim, err = claimTree(r.repoAround(ctx, root), root)
	return refusedClaim(err, "wait for it, or start a run with --copy, which works in a copy of its own")
}

// claimTree claims the tree of a project. repo is nil outside git.
func claimTree(repo *git.Repo, root string) (*rundir.Claim, error) {
	if repo == nil {
		return rundir.ClaimProject(root)
	}
	// Projects in the folders of one repository share its tree, and so its git directory.
	claim, err := rundir.ClaimTree(repo.Dir())
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return rundir.ClaimProject(root)
	}
	return claim, err
}

func refusedClaim(err error, remedy string) error {
	if errors.As(err, new(*rundir.Claimed)) {
		return runner.Refusef("%v: %s", err, remedy)
	}
	return err
}

// describe names a run by its folder, its flow and the start of its input.
func describe(dir *rundir.Dir) string {
	input := styled.New(styled.Plain, styled.OneLine(types.Show(dir.Input, nil))).Cut(60)
	return fmt.Sprintf("the run %s (%s: %q)", dir.Name(), dir.Flow, strings.TrimSpace(styled.Join([]styled.Line{input})))
}

// overtaken refuses a run when another has written to its tree since its last life began.
// What it would write was worked out for the tree as it was then.
func overtaken(dir *rundir.Dir, entries []journal.Entry, others []*rundir.Dir) error {
	// A live run is refused for that.
	if dir.Copy != nil || dir.Live() {
		return nil
	}
	since := dir.CreatedAt
	for _, entry := range entries {
		if start, ok := entry.(*journal.LifeStart); ok {
			since = start.StartedAt
		}
	}
	for _, other := range others {
		if other != dir && other.Copy == nil && wroteSince(other, since) {
			return runner.Refusef("%s has work left, but %s has written to the tree since; to go on with it even so, name it: combo resume %s",
				describe(dir), describe(other), dir.Name())
		}
	}
	return nil
}

func wroteSince(dir *rundir.Dir, since time.Time) bool {
	if recordedAt := dir.RecordedAt(); !recordedAt.IsZero() {
		// A file's time may be coarse. It only spares reading the records that are much older.
		if recordedAt.Before(since.Add(-time.Minute)) {
			return false
		}
		record, err := ReadRecord(dir)
		return err != nil || record.WroteAt().After(since)
	}
	// With no record, as outside git, a run is taken to have written if one of its agents called a tool that can.
	if !dir.CreatedAt.After(since) {
		return false
	}
	transcripts, _ := dir.ReadTranscripts() // What cannot be read shows no call.
	return calledWriter(transcripts)
}

func calledWriter(transcripts map[string][]agent.Entry) bool {
	for _, entries := range transcripts {
		for _, entry := range entries {
			if m := entry.Message; m != nil && !m.Failed && catalog.ToolWrites(m.Tool) {
				return true
			}
		}
	}
	return false
}
