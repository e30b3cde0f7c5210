package launch

import (
	"context"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/runner/internal/process"
	"github.com/combo-flows/combo/runner/rundir"
)

// Admission is what a run would start from.
type Admission struct {
	// Flow is the flow's name, and Sources its files.
	Flow    string
	Sources []rundir.Source
	// Base is the commit that [Request.Base] stands for.
	Base string
	// Setup, unless nil, must run in a copy before that is a [Request.Tree].
	Setup *process.Script
	// Keys must be written nowhere, and no child may inherit KeyVariables.
	Keys, KeyVariables []string
}

// Admit makes every test that [Start] does, for a run that is to work in a copy. It writes nothing.
func Admit(ctx context.Context, p *project.Project, request Request) (*Admission, error) {
	r, f, err := admitted(ctx, p, request, false)
	if err != nil {
		return nil, err
	}
	scripts, err := readScripts(p, f, true)
	if err != nil {
		return nil, err
	}
	a := &Admission{Flow: f.Name, Base: r.settings.Base, Keys: r.providers.Secrets(), KeyVariables: r.processes.Secrets}
	if setup, ok := scripts[setupScript]; ok && !request.NoChecks {
		a.Setup = r.setup(setup.Text, p.Root)
	}
	a.Sources, err = (&rundir.Snapshot{Flow: f, Scripts: scripts}).Sources(p.Root)
	return a, err
}
