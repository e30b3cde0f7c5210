package catalog

import (
	"strings"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults"
)

// The backends that are another program.
const (
	Claude = "claude"
	Codex  = "codex"
)

// Provider returns the one provider whose models the agent's backend runs. It is empty for a backend that runs any.
func (a *Agent) Provider() string {
	switch a.Backend {
	case Claude:
		return "anthropic"
	case Codex:
		return "openai"
	}
	return ""
}

// Runs reports whether the agent's backend can run a model that was named for this agent or its node.
// A name without a provider is taken for the backend's own.
func (a *Agent) Runs(model string) bool {
	return !strings.Contains(model, "/") || a.Follows(model)
}

// Follows reports whether a model that was named for a whole run or flow holds for this agent too.
func (a *Agent) Follows(model string) bool {
	return a.Provider() == "" || strings.HasPrefix(model, a.Provider()+"/")
}

// ModelAmong returns the first that holds for the agent, of a run's model, a
// node's and its flow's. When it is empty, the agent's own holds.
func (a *Agent) ModelAmong(run, node, flow string) string {
	switch {
	case run != "" && a.Follows(run):
		return run
	case node != "" && a.Runs(node):
		return node
	case a.Follows(flow):
		return flow
	}
	return ""
}

// RefuseModel reports a model that the agent's backend cannot run.
func (a *Agent) RefuseModel(r *findings.Report, at string, model *syntax.Value) *faults.Fault {
	fault := r.Add(faults.BackendUnsupported, at, model.StrSpan(r.File),
		"the backend `%s` cannot run the model `%s`", a.Backend, syntax.Clip(model.Str()))
	fault.Hint = "write `" + a.Provider() + "/<id>`, or leave `model` out"
	return fault
}

// checkBackend reports what the agent asks for and its backend cannot honour.
func (a *Agent) checkBackend(values findings.Values) {
	if a.Provider() == "" {
		return
	}
	if !a.Runs(a.Model) {
		a.RefuseModel(a.report, "model", values.Get("model"))
	}
	if problem, hint := a.toolProblem(); problem != "" {
		fault := a.report.Add(faults.BackendUnsupported, "tools", values.Get("tools").Span, "the backend `%s` %s", a.Backend, problem)
		fault.Hint = hint + ", or use `backend: native`"
		findings.Relate(fault, a.report.File.At(values.Pair("backend").Span()), "the backend is set here")
	}
}

// toolProblem says why the agent's backend, which is another program, cannot keep to its list of tools.
func (a *Agent) toolProblem() (problem, hint string) {
	if tool := a.firstThat(Delegates | Posts); tool != "" {
		return "cannot offer the `" + tool + "` tool", "remove it"
	}
	if a.Backend != Codex || a.Can(RunsCommands) {
		return "", ""
	}
	// Codex has one tool, a shell, whose sandbox is either read-only or not.
	if tool := a.firstThat(ChangesFiles); tool != "" {
		return "cannot let an agent `" + tool + "` without letting it run commands", "add `bash`"
	}
	if tool := a.firstThat(Reads); tool != "" && !a.Has("read") {
		return "cannot let an agent `" + tool + "` without letting it read", "add `read`"
	}
	return "", ""
}
