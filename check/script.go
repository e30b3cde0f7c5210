package check

import (
	"path/filepath"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// scriptUse is the first node of a flow, calls included, that runs a script.
type scriptUse struct {
	// at is the node's path and key.
	script, at string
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
			Code: faults.CheckScriptMissing, At: use.at, Location: use.from,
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
