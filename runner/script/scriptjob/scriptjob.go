// Package scriptjob runs a script as a real run, with a flow's models, tools,
// budget, run directory and views.
//
//	job := &scriptjob.Job{Script: s, Engine: engine, Agents: launch.ProjectAgents(p)}
//	run, err := job.Start(ctx, p, launch.Request{Model: "ollama/qwen3"})
//	_, err = run.Walk(ctx, nil) // and then job.Result
package scriptjob

import (
	"bytes"
	"context"
	"encoding/json"
	"path/filepath"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/runner/compose"
	"github.com/combo-flows/combo/runner/launch"
	"github.com/combo-flows/combo/runner/script"
)

// Job is one run of a script.
type Job struct {
	Script *script.Script
	// Args and Engine are as in [script.Options].
	Args   json.RawMessage
	Engine []string
	// Agents are those that its calls may name.
	Agents launch.Agents
	// Allow, unless nil, returns why one of them may not run.
	Allow func(compose.Agent) error
	// Delegates are as in [launch.Job].
	Delegates []compose.Agent
	// Result is set once the run has been walked.
	Result script.Result

	run *launch.Run
}

// Start makes the run directory, and spends nothing.
func (j *Job) Start(ctx context.Context, p *project.Project, request launch.Request) (_ *launch.Run, err error) {
	work := launch.Job{Name: j.Script.Name, Workflow: compose.Func(j.work), Input: string(j.Args), Delegates: j.Delegates, SharedTree: true}
	j.run, err = launch.StartJob(ctx, p, work, request)
	if err == nil && filepath.IsAbs(j.Script.File.Path) {
		j.run.Guard(j.Script.File.Path)
	}
	return j.run, err
}

func (j *Job) work(ctx context.Context, scope *compose.Scope, _ string) compose.Result {
	// A script that was given inline is kept nowhere else.
	j.run.Note("script", "", "", j.Script.File.Text)
	j.Result = j.Script.Run(ctx, script.Options{
		Engine: j.Engine, Team: scope.Team, Profile: j.profile, Args: j.Args, Cwd: j.run.Dir.Tree(), Note: j.note,
	})
	result := compose.Result{Usage: j.Result.Usage, Err: j.Result.Err}
	var indented bytes.Buffer
	if bytes.HasPrefix(j.Result.Output, []byte(`"`)) {
		_ = json.Unmarshal(j.Result.Output, &result.Text) // It is a string.
	} else if json.Indent(&indented, j.Result.Output, "", "  ") == nil {
		result.Text, result.Value = indented.String(), j.Result.Output
	}
	return result
}

func (j *Job) profile(ctx context.Context, name string) (compose.Agent, error) {
	a := j.Agents.Get(name)
	if j.Allow != nil {
		if err := j.Allow(a); err != nil {
			return a, err
		}
	}
	return a, j.run.Vet(ctx, a)
}

func (j *Job) note(kind, text string) {
	shown := text
	if kind == "phase" {
		shown = "── " + text
	}
	j.run.Note(kind, "", shown, text)
}
