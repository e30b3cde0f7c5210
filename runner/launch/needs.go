package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/internal/git"
	"github.com/combo-flows/combo/runner/rundir"
)

// setupScript, if the project has it, runs in each new copy.
const setupScript = ".pi/checks/setup.sh"

// need is the first node that needs something. A nil one is no need.
type need struct {
	// at is the node's path and key, and why says what the node does.
	at, why string
	source.Location
}

func (n *need) fault(code faults.Code, problem, hint string) faults.Fault {
	return faults.Fault{Code: code, At: n.at, Location: n.Location, Message: n.why + ", and " + problem, Hint: hint}
}

// needs is what a flow asks of the world, calls included.
type needs struct {
	git, check, commit, copies *need
	// bash is the first agent with that tool of ours.
	bash *need
	// questions are those with neither `default` nor `enough`.
	questions []*need
	scripts   []string
	// writer is the first agent that can change a tree.
	writer *catalog.Agent
	// shell is the first that [readsEverything].
	shell *catalog.Agent
}

func needsOf(f *flow.Flow) *needs {
	n := &needs{}
	seen := map[*flow.Node]bool{}
	for row := range plan.New(f).All() {
		if !seen[row.Node] {
			seen[row.Node] = true
			n.add(row.Node, row.Path)
		}
	}
	// A delegate is one of the flow's own agents, so `subagent` alone changes nothing.
	agents := f.Agents()
	if i := slices.IndexFunc(agents, (*catalog.Agent).WritesItself); i >= 0 {
		n.writer = agents[i]
	}
	if i := slices.IndexFunc(agents, readsEverything); i >= 0 {
		n.shell = agents[i]
	}
	return n
}

func (n *needs) add(node *flow.Node, path string) {
	note := func(first **need, key, does string, at source.Location) {
		if *first == nil {
			*first = &need{at: path + "." + key, why: "`" + path + "` " + does, Location: at}
		}
	}
	reads := func(key string, addresses ...*flow.Address) {
		for _, address := range addresses {
			if address.Root == flow.RootDiff {
				note(&n.git, key, "reads `diff`", address.Written)
			}
		}
	}
	fork := func(spec flow.Fork) {
		if spec.Copies {
			note(&n.copies, "copies", "works in copies", node.Decl)
			note(&n.git, "copies", "works in copies", node.Decl)
		}
	}
	switch spec := node.Spec.(type) {
	case *flow.Agent:
		reads("reads", spec.Reads...)
		if slices.ContainsFunc(spec.Agents, usesBash) {
			note(&n.bash, "agent", "can run commands", node.Decl)
		}
	case *flow.Call:
		reads("input", spec.Input)
	case *flow.Loop:
		if spec.Carry != nil {
			reads("carry.first", spec.Carry.First)
			reads("carry.next", spec.Carry.Next)
		}
	case *flow.Parallel:
		fork(spec.Fork)
	case *flow.Map:
		fork(spec.Fork)
	case *flow.Check:
		note(&n.check, "check", "runs `"+spec.Script+"`", spec.Written)
		n.scripts = append(n.scripts, spec.Script)
	case *flow.Commit:
		note(&n.commit, "commit", "commits", spec.Message.Written)
		note(&n.git, "commit", "commits", spec.Message.Written)
	case *flow.Ask:
		reads("reads", spec.Reads...)
		if spec.Default == nil && spec.Enough == "" {
			n.questions = append(n.questions, &need{at: path + "." + askKey(spec), why: "`" + path + "` asks a question", Location: node.Decl})
		}
	}
}

// changesTree reports whether anything that the flow does can change a file.
func (n *needs) changesTree() bool { return n.writer != nil || n.check != nil || n.commit != nil }

func askKey(spec *flow.Ask) string {
	if spec.From != nil {
		return "ask-from"
	}
	return "ask"
}

// holdAgainst returns the faults that any life of a run may have. It finds the repository and the models.
func (r *Run) holdAgainst(ctx context.Context, f *flow.Flow, n *needs, root string) Faults {
	var found Faults
	if r.settings.Require != "" {
		r.requirement, found = runner.Require(f, r.settings.Require)
	}
	found = slices.Concat(found, r.resolveModels(ctx, f), r.missingBackends(ctx, f))
	if n.check != nil && r.options.NoChecks {
		found = append(found, n.check.fault(faults.CheckPortMissing, "this program runs no scripts", ""))
	}
	if n.git == nil {
		return found
	} else if r.options.NoGit {
		return append(found, n.git.fault(faults.GitPortMissing, "this program does not use git", ""))
	}
	var err error
	if r.repo, err = git.Find(ctx, r.processes, root); errors.Is(err, git.ErrNotARepository) {
		found = append(found, n.git.fault(faults.NotARepository, err.Error(), "run `git init` there, and make a first commit"))
	} else if err != nil {
		found = append(found, n.git.fault(faults.NotARepository, "git cannot be used here: "+err.Error(), ""))
	}
	return found
}

func (n *needs) unattended() (found []faults.Fault) {
	for _, question := range n.questions {
		found = append(found, question.fault(faults.UnattendedAsk, "nobody is there to answer it",
			"run in a terminal, pass --ask pause, or give the node a `default`"))
	}
	return found
}

func (n *needs) dirtyTree(ctx context.Context, repo *git.Repo) ([]faults.Fault, error) {
	if n.commit == nil || n.writer == nil {
		return nil, nil
	}
	paths, err := repo.Dirty(ctx)
	if err != nil || len(paths) == 0 {
		return nil, err
	}
	what := "`" + paths[0] + "`"
	if len(paths) > 1 {
		what += " and " + styled.Count(len(paths)-1, "other file")
	}
	fault := n.commit.fault(faults.DirtyTree, "would take your uncommitted work with it: "+what, "commit or stash it, or pass --include-changes")
	findings.Relate(&fault, n.writer.Decl, "this agent writes")
	return []faults.Fault{fault}, nil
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
		scripts[script] = source.Decode(filepath.Join(root, filepath.FromSlash(script)), data)
	}
	return scripts, nil
}

// SetupScript returns the path of the project's script that would run in each of a flow's copies. It is empty when none would.
func SetupScript(p *project.Project, f *flow.Flow) string {
	if needsOf(f).copies == nil || !hasSetup(p) {
		return ""
	}
	return filepath.Join(p.ScriptRoot(), filepath.FromSlash(setupScript))
}

func hasSetup(p *project.Project) bool {
	_, err := os.Stat(filepath.Join(p.ScriptRoot(), filepath.FromSlash(setupScript)))
	return err == nil
}
