package ide

import (
	"slices"

	"github.com/combo-flows/combo/check"
	"github.com/combo-flows/combo/faults"
)

// Faults returns the document's faults and warnings, by position.
func (d *Document) Faults() []faults.Fault {
	if d.kind == testsFile && d.waitsForFlow() {
		return nil
	}
	if d.kind != flowFile || d.isShipped() {
		return d.faults
	}
	return d.snapshot.withMissingScripts(d.result, d.view.project.ScriptRoot())
}

// waitsForFlow reports whether a script's flow has faults. `combo check` then reports those, and nothing of its tests.
func (r reading) waitsForFlow() bool { return r.result.Entry != nil && r.result.Flow == nil }

// withMissingScripts returns a flow's faults and warnings, with the scripts that it lacks. It looks
// for those apart from any view, which would remember every half-typed path.
func (s *Snapshot) withMissingScripts(result *check.Result, root string) []faults.Fault {
	all := slices.Concat(result.Faults, result.Warnings)
	if s.Settings.Scripts {
		all = append(all, result.MissingScripts(root, func(script string) bool { return s.hasScript(root, script) })...)
	}
	faults.Sort(all)
	return all
}
