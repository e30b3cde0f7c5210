package check

import (
	"cmp"
	"path/filepath"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

type checkNode struct{}

func (checkNode) read(*file, *node) {}

func (checkNode) output(*file, *node) *types.Type { return types.CheckResult }

func (checkNode) resolve(f *file, n *node, _ resolved) (flow.Spec, effects) {
	v := n.values.Get("check")
	if v == nil {
		return nil, effects{}
	}
	spec := &flow.Check{Script: scriptPath(v), Written: f.File.At(v.StrSpan(f.File)), Timeout: cmp.Or(n.timeout(), flow.DefaultCheckTimeout)}
	f.Record(findings.Ref{Role: findings.Script, Name: spec.Script, Span: spec.Written.Span})
	f.useScript(scriptUse{script: spec.Script, path: n.path, from: spec.Written, written: spec.Written})
	return spec, effects{}
}

// scriptUse is the first node of a flow, calls included, that runs a script.
type scriptUse struct {
	script, path string
	// written is where the path is written, and from is the text in this flow that leads there.
	written, from source.Location
}

func (f *file) useScript(use scriptUse) {
	if !f.Muted && !f.scriptsUsed[use.script] {
		f.scriptsUsed[use.script] = true
		f.result.scripts = append(f.result.scripts, use)
	}
}

// MissingScripts returns a fault for each script that the flow runs, itself or
// through calls, and that does not exist. It works on a flow that has other
// faults too. root is the project's, and exists is given a path from it.
func (r *Result) MissingScripts(root string, exists func(script string) bool) []faults.Fault {
	var missing []faults.Fault
	for _, use := range r.scripts {
		if exists(use.script) {
			continue
		}
		fault := faults.Fault{
			Code: faults.CheckScriptMissing, At: use.path + ".check", Location: use.from,
			Message: "the script `" + use.script + "` does not exist", Hint: "its path is taken from the project's root",
			Fix: &faults.Fix{Title: "Create `" + use.script + "`", Draft: true, Create: &faults.NewFile{
				Path: filepath.Join(root, use.script), Executable: true,
				Text: "#!/usr/bin/env bash\nset -euo pipefail\n\necho 'TODO: run the tests here' >&2\nexit 1\n",
			}},
		}
		if use.written != use.from {
			findings.Relate(&fault, use.written, "it is run here")
		}
		missing = append(missing, fault)
	}
	return missing
}
