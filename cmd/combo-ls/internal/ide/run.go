package ide

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/dryrun"
	"github.com/combo-flows/combo/dryrun/show"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/progress"
	"github.com/combo-flows/combo/runner/sites"
)

// Result is what a command made of a flow.
type Result struct {
	Title string
	OK    bool
	Text  string
}

// dryRun is the last dry run or test of a flow, and what it was made from.
type dryRun struct {
	*Trace
	flow *flow.Flow
	// scripts holds the text of each file of tests or answers that it may have read, by path.
	scripts map[string]string
}

func (d *Document) notAFlow() error { return errors.New(filepath.Base(d.File.Path) + " is not a flow") }

// checkedFlow returns the flow that the document is, or is about.
func (d *Document) checkedFlow() (*flow.Flow, error) {
	switch {
	case d.result == nil:
		return nil, d.notAFlow()
	case d.result.Flow == nil:
		return nil, needsRepair(d.result.Name, len(d.result.Faults))
	}
	return d.result.Flow, nil
}

func needsRepair(name string, faults int) error {
	return fmt.Errorf("%s has %s to repair first", name, styled.Count(faults, "fault"))
}

// Paths searches for the ways in which the flow can end.
func (d *Document) Paths(ctx context.Context) (Result, error) {
	f, err := d.checkedFlow()
	if err != nil {
		return Result{}, err
	}
	found, err := dryrun.Paths(ctx, sites.Of(f))
	if err != nil {
		return Result{}, err
	}
	return Result{"Paths", true, styled.Join(show.Paths(f, found))}, nil
}

// Plan draws the flow's plan.
func (d *Document) Plan() (Result, error) {
	f, err := d.checkedFlow()
	if err != nil {
		return Result{}, err
	}
	p := plan.New(f)
	p.Survey.Setup = d.view.project.HasSetup()
	return Result{"Plan", true, styled.Join(p.Lines())}, nil
}

// DryRun runs the flow on the answers that the document holds, or else on made-up ones. The input is made up too when it is nil.
func (d *Document) DryRun(ctx context.Context, input *string) (Result, error) {
	f, err := d.checkedFlow()
	if err != nil {
		return Result{}, err
	}
	if len(d.faults) > 0 && d.kind == answersFile {
		return Result{}, needsRepair(filepath.Base(d.File.Path), len(d.faults))
	}
	options, tree := dryrun.Options{Answers: d.answers}, d.tree
	if tree == nil {
		tree = sites.Of(f)
	}
	if input != nil {
		if options.Input, err = runner.ParseInput(f, *input); err != nil {
			return Result{}, err
		}
	}
	ran, err := dryrun.Run(ctx, tree, options)
	if err != nil {
		return Result{}, err
	}
	result := Result{"Dry run", ran.End.OK, styled.Join(show.Run(f, options, ran, show.RunView{Answers: filepath.Base(d.File.Path)}))}
	t := traceOf(progress.New(f, ran.Journal...), f.File.Path)
	d.remember(t, result)
	return result, nil
}

// remember makes a dry run the one that the flow's hints and preview show.
func (d *Document) remember(t *Trace, result Result) {
	f := t.run.Flow
	t.Title = result.Title
	t.Text = result.Text
	t.at = time.Now()
	scripts := map[string]string{}
	if d.kind.isScript() {
		scripts[d.File.Path] = d.File.Text
	} else {
		for _, suffix := range project.TestSuffixes {
			path := strings.TrimSuffix(d.Buffer.File.Path, ".md") + suffix
			scripts[path] = d.textOf(path)
		}
	}
	d.snapshot.runs.Store(d.snapshot.canonical(f.File.Path), &dryRun{t, f, scripts})
}

// ForgetDryRun lets the flow's hints and preview show its last real run again.
func (d *Document) ForgetDryRun() { d.snapshot.runs.Delete(d.snapshot.canonical(d.Flow().Path)) }

// textOf reads a file through the document's view, which then ends when that file changes.
func (d *Document) textOf(path string) string {
	if path == d.File.Path {
		return d.File.Text
	}
	return d.view.entryAt(path).File().Text
}

// lastDryRun returns that of the flow, or nil once the flow, a callee, its tests or its answers have changed.
func (d *Document) lastDryRun() *Trace {
	f, err := d.checkedFlow()
	if err != nil {
		return nil
	}
	known, _ := d.snapshot.runs.Load(d.snapshot.canonical(f.File.Path))
	r, _ := known.(*dryRun)
	if r == nil || !slices.EqualFunc(r.flow.Reachable(), f.Reachable(), func(a, b *flow.Flow) bool { return a.File.Text == b.File.Text }) {
		return nil
	}
	for path, text := range r.scripts {
		if d.textOf(path) != text {
			return nil
		}
	}
	return r.Trace
}
