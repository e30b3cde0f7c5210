package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/internal/process"
	"github.com/combo-flows/combo/runner/rundir"
)

// checks runs scripts as they were at launch.
type checks struct {
	run     *Run
	scripts map[string]string
}

func (c checks) Check(ctx context.Context, check runner.Check) (bool, string, error) {
	content, ok := c.scripts[check.Script]
	if !ok {
		return false, "", fmt.Errorf("the snapshot in %s lacks the script %s", c.run.Dir.Path, check.Script)
	}
	script := c.run.script(check.Script, content, c.run.Dir.WorkDir())
	script.Dir, script.Timeout, script.Vars["COMBO_INPUT"] = check.Dir, check.Timeout, check.Input
	if check.Item != nil {
		script.Vars["COMBO_ITEM"] = *check.Item
	}
	passed, report, err := c.run.processes.Check(ctx, *script)
	switch {
	case errors.Is(err, process.ErrTimeout):
		message := fmt.Sprintf("%s did not end within %s%s", check.Script, check.Timeout, soFar(report))
		return false, "", &agent.Failure{Kind: agent.Timeout, Message: message}
	case errors.Is(err, process.ErrFlood):
		err = fmt.Errorf("%s: %w%s", check.Script, err, soFar(report))
	case err != nil:
		err = fmt.Errorf("%s: %w", check.Script, err)
	}
	return passed, report, c.run.unavailable(ctx, err)
}

func soFar(report string) string {
	if report == "" {
		return ""
	}
	return "; its output so far:\n" + report
}

// setup returns the script that prepares each copy of the tree at root. The run need not have a directory yet.
func (r *Run) setup(content, root string) *process.Script {
	script := r.script(setupScript, content, root)
	script.Quiet = true
	return script
}

func (r *Run) script(path, content, root string) *process.Script {
	vars := map[string]string{"COMBO_ROOT": root}
	return &process.Script{Path: path, Content: content, Vars: vars, Redact: r.redact, Store: r.storeOutput}
}

// storeOutput keeps the whole output of a script whose report is cut.
func (r *Run) storeOutput(output io.ReadSeeker) (string, error) {
	if r.Dir != nil {
		return rundir.StoreIn(r.Dir.ValuesDir(), output)
	}
	// The setup of a copy that a run is to start in has failed, so there will be no run directory.
	dir, err := os.MkdirTemp("", "combo-setup-")
	if err != nil {
		return "", err
	}
	return rundir.StoreIn(dir, output)
}

// readScripts returns every script that a run of the flow may run, by its slash path. A
// run that is itself in a copy needs the setup too, unless it only reads: that one runs nothing.
func readScripts(p *project.Project, f *flow.Flow, inCopy bool) (map[string]*source.File, error) {
	n, root := needsOf(f), p.ScriptRoot()
	if (n.copies != nil || inCopy && n.act(false) != "") && hasSetup(p) {
		n.scripts = append(n.scripts, setupScript)
	}
	scripts := map[string]*source.File{}
	for _, script := range n.scripts {
		data, err := catalog.ReadFile(p.FS(root), script, rundir.MaxScriptBytes+1)
		if err == nil && len(data) > rundir.MaxScriptBytes {
			err = fmt.Errorf("it is larger than %d MiB", rundir.MaxScriptBytes>>20)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read the script %s: %w", script, err)
		}
		scripts[script] = source.Decode(scriptPath(p, script), data)
	}
	return scripts, nil
}

func hasSetup(p *project.Project) bool {
	_, err := os.Stat(scriptPath(p, setupScript))
	return err == nil
}

func scriptPath(p *project.Project, script string) string {
	return filepath.Join(p.ScriptRoot(), filepath.FromSlash(script))
}
