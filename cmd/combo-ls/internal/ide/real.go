package ide

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/progress"
	"github.com/combo-flows/combo/runner/rundir"
)

// RealRun is a run directory as it was at one moment. It is immutable.
type RealRun struct {
	*Trace
	Dir             *rundir.Dir
	Live, Resumable bool
	// Why is why it failed or paused. Question is what it waits on, if anything, at the visit Asker.
	Why      string
	Question *journal.Question
	Asker    string

	// verdicts holds each reviewer's whole answer, by visit.
	verdicts map[string]any
}

// readRealRun lays a run over the flow that its snapshot keeps at a path. written describes its journal.
func readRealRun(dir *rundir.Dir, kept string, written fs.FileInfo) (*RealRun, error) {
	run, entries, err := dir.Progress()
	if err != nil {
		return nil, err
	}
	r := &RealRun{Dir: dir, verdicts: map[string]any{}}
	for _, entry := range entries {
		if verdict, ok := entry.(*journal.Verdict); ok {
			var whole any
			_ = json.Unmarshal(verdict.Value, &whole) // The journal's reader has parsed it.
			r.verdicts[verdict.Path] = whole
		}
	}
	r.Trace = traceOf(run, kept)
	r.Real = r
	r.Title = "Run " + dir.Name()
	if run.Flow.File.Path != kept {
		r.Title += " of " + dir.Flow
	}
	// Its journal is empty for a moment after the launch.
	if r.State == progress.Pending {
		r.State = progress.Stopped
		if dir.Live() {
			r.State = progress.Running
		}
	}
	r.Live = r.State == progress.Running
	r.Resumable = !r.Live && !dir.Undone() && runner.Resumable(run.End()) == nil
	r.describe()
	r.date(written)
	return r, nil
}

func (r *RealRun) describe() {
	view := plan.View{}
	lines := slices.Concat([]styled.Line{plan.Heading(r.run, view)}, plan.RunLines(r.run, view))
	if end := r.run.End(); end != nil {
		lines = append(append(lines, nil), plan.LastLines(end, "")...)
		r.Why = end.Why
		if end.Error != nil {
			r.Why = end.Path + ": " + end.Error.Error()
		}
		if r.Resumable {
			r.Question, r.Asker = end.Question, end.Path
		}
	}
	if r.Dir.Undone() {
		lines = append(lines, styled.New(styled.Warning, "! its changes were taken back"))
	}
	r.Text = strings.TrimRight(styled.Join(lines), "\n") + "\n"
	total := r.run.Total(view.Now)
	r.Summary = plan.Spent(total)
	if !r.Live {
		r.Summary = plan.Duration(total.WallMs) + ", " + r.Summary
	}
}

// date gives a live run the time of its start, so that a dry run beside it stays in view until it ends.
func (r *RealRun) date(written fs.FileInfo) {
	r.at = r.Dir.CreatedAt
	lives := r.run.Lives
	switch {
	case r.Live && len(lives) > 0:
		r.at = lives[len(lives)-1].StartedAt
	case !r.Live && written != nil:
		r.at = written.ModTime()
	}
}

// Root returns the root of the project in which the document's flow is run, and its runs are looked for.
func (d *Document) Root() string { return d.view.project.Root }

// LastRun returns the last real run of the flow that the document is, or is about, as the disk has it now.
func (d *Document) LastRun() (*RealRun, error) {
	if d.Flow() == nil {
		return nil, d.notAFlow()
	}
	reading := d.snapshot.History.lastNow(d.snapshot.Generated, d.Root(), d.Flow().Path)
	if reading.run == nil && reading.err == nil {
		return nil, fmt.Errorf("%s has not been run in this project", d.result.Name)
	}
	return reading.run, reading.err
}

// EditsSince returns the files of a run that differ from its snapshot, saved or not, each with the digest of its text.
func (d *Document) EditsSince(r *RealRun) map[string]string {
	unsaved := func(path string) []byte {
		if buffer := d.snapshot.unsavedBuffer(path); buffer != nil {
			return []byte(buffer.Text)
		}
		return nil
	}
	return maps.Collect(r.Dir.Edits(unsaved))
}

// realTrace is that of the last real run as of the last poll. It is nil when there is none that can be read.
func (d *Document) realTrace() *Trace {
	if d.Flow() == nil {
		return nil
	}
	reading := d.snapshot.History.lastPolled(d.snapshot.Generated, d.Root(), d.Flow().Path)
	if reading.run == nil {
		return nil
	}
	return reading.run.Trace
}
