package check

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
)

type agentNode struct{ spec flow.Agent }

func (a *agentNode) read(f *file, n *node) {
	f.readOwn(n, "output", func(output syntax.Pair) { a.spec.Output = readSchema(f.Report, output, n.at("output")) })
	f.readOwn(n, "verdict", func(verdict syntax.Pair) {
		if output, found := n.mapping.Pair("output"); found {
			fault := f.Add(faults.VerdictWithOutput, n.at("verdict"), verdict.Key.Span,
				"a verdict's output is always `{ approved, remarks? }`, so the node cannot declare one")
			fault.Hint = "remove `output` or `verdict`"
			findings.Relate(fault, f.File.At(output.Key.Span), "its `output`")
		}
	})
}

func (a *agentNode) output(_ *file, n *node) *types.Type {
	switch {
	case n.values.Get("output") != nil:
		return a.spec.Output
	case n.values.Get("verdict") != nil:
		return types.Verdict
	default:
		return types.Text
	}
}

func (a *agentNode) resolve(f *file, n *node, _ resolved) (flow.Spec, effects) {
	spec := &a.spec
	spec.Verdict = n.str("verdict")
	spec.Memory = n.str("memory")
	spec.Retry = n.count("retry")
	spec.Timeout = n.timeout()
	spec.Thinking = n.str("thinking")
	spec.Model = n.str("model")
	spec.MaxRequests = n.count("max-requests")
	spec.Reads = f.reads(n)
	if n.section != nil {
		spec.Prompt = f.doc.Prose(n.section.Prose)
	}
	names, key := n.items("among"), "among"
	if name := n.values.Get("agent"); name != nil {
		names, key = []*syntax.Value{name}, "agent"
	} else {
		spec.From = f.typedAddress(n, "agent-from", "an enum of agents' names", isEnum)
	}
	if spec.From != nil {
		f.matchAmong(n, spec.From)
	}
	var own effects
	for _, name := range names {
		agent := f.agent(name, n.at(key), spec.From)
		spec.Agents = append(spec.Agents, agent)
		if agent != nil && agent.Writes() {
			own = own.and(effects{writer: f.File.At(name.Span), writingAgent: agent})
		}
	}
	f.checkModel(n, spec.Agents)
	if spec.Verdict != "" {
		f.enclosing(n, "verdict", "the id of a block around the node that has a `ledger`", (*node).hasLedger)
	}
	if spec.Memory != "" {
		f.joinMemory(n, names)
	}
	return spec, own
}

// checkModel refuses a node's model when none of its agents can run it.
func (f *file) checkModel(n *node, agents []*catalog.Agent) {
	model := n.values.Get("model")
	if len(agents) > 0 && !slices.ContainsFunc(agents, func(a *catalog.Agent) bool { return a == nil || a.Runs(model.Str()) }) {
		findings.Relate(agents[0].RefuseModel(f.Report, n.at("model"), model), agents[0].Decl, "this agent has that backend")
	}
}

func isEnum(t *types.Type) bool { return t.Kind == types.KindEnum }

// agent returns the agent that a scalar names, or nil when it is unknown or broken. from is what picks it, if anything.
func (f *file) agent(name *syntax.Value, at string, from *flow.Address) *catalog.Agent {
	ref := findings.Ref{Role: findings.Agent, Name: name.Str(), Span: name.StrSpan(f.File), Choices: f.checker.agentChoices}
	if from != nil {
		ref.Enum = from.Type.Decl
	}
	agent := f.checker.Catalog.Agent(ref.Name)
	if agent == nil {
		f.Record(ref)
		fault := f.Add(faults.UnknownAgent, at, ref.Span, "there is no agent `%s`", syntax.Clip(ref.Name))
		if f.Suggest(fault, ref) == "" {
			fault.Fix = f.createAgent(ref.Name)
		}
		return nil
	}
	ref.Decl, ref.Doc = agent.Decl, agent.Description
	f.Record(ref)
	blame := func(code faults.Code, cause faults.Fault) {
		fault := f.Add(code, at, ref.Span, "the agent `%s` cannot run: %s", syntax.Clip(ref.Name), cause.Message)
		findings.Relate(fault, cause.Location, strings.TrimSuffix(cause.Message+"; "+cause.Hint, "; "))
	}
	if cause := agent.Broken(); cause != nil {
		blame(faults.BrokenAgent, *cause)
		return nil
	}
	var blamed []faults.Code
	for _, cause := range agent.Faults {
		if !slices.Contains(blamed, cause.Code) {
			blamed = append(blamed, cause.Code)
			blame(cause.Code, cause)
		}
	}
	return agent
}

func (f *file) createAgent(name string) *faults.Fix {
	folder := f.checker.Catalog.Places.NewAgents
	if folder == "" || !syntax.IsName(strings.ReplaceAll(name, "-", "_")) {
		return nil
	}
	return &faults.Fix{Title: "Create the agent `" + name + "`", Draft: true, Create: &faults.NewFile{
		Path: filepath.Join(folder, name+".md"),
		Text: "---\nname: " + syntax.Scalar(name) + "\ndescription: TODO\ntools: read, grep, find, ls\n---\n\n" +
			"TODO: say who this agent is, and how it works.\n",
	}}
}

func (f *file) matchAmong(n *node, from *flow.Address) {
	among := n.values.Get("among")
	if among == nil {
		return
	}
	listed := make(map[string]bool, len(among.Items))
	var missing, extra []string
	for _, item := range among.Items {
		listed[item.Str()] = true
		if !from.Type.Has(item.Str()) {
			extra = append(extra, item.Str())
		}
	}
	if len(extra) == 0 && len(listed) == len(from.Type.Values) {
		return
	}
	// Past this many, a message would not show them and a fix would be no help.
	const most = 100
	var all []string
	for _, value := range from.Type.Values[:min(len(from.Type.Values), len(listed)+most)] {
		all = append(all, syntax.Scalar(value))
		if !listed[value] {
			missing = append(missing, value)
		}
	}
	fault := f.Add(faults.AmongMismatch, n.at("among"), among.Span, "`among` must list exactly the values of `%s`", syntax.Clip(from.Text))
	if missing != nil {
		fault.Hint = "it lacks " + findings.Alternatives(missing, "`")
	} else {
		fault.Hint = "that is never " + findings.Alternatives(extra, "`")
	}
	findings.Relate(fault, from.Type.Decl, "its values")
	if len(all) == len(from.Type.Values) {
		pair := n.values.Pair("among")
		fault.Fix = faults.Replace("List the enum's values", pair.Span(), "among: ["+strings.Join(all, ", ")+"]")
	}
}

// memoryKey names a remembering subagent. Its scope is nil for the whole flow.
type memoryKey struct {
	agent string
	scope *node
}

func (f *file) joinMemory(n *node, agents []*syntax.Value) {
	memory := n.values.Get("memory")
	scope := f.enclosing(n, "memory", "`flow` or the id of a block around the node", func(*node) bool { return true }, flow.FlowScope)
	if scope == nil && memory.Str() != flow.FlowScope || f.Muted {
		return
	}
	if copies := n.around((*node).makesCopies); copies != nil && (scope == nil || !scope.within(copies)) {
		fault := f.Add(faults.MemoryOutsideCopies, n.at("memory"), memory.Span,
			"one subagent cannot work in several copies, so its memory must open inside `%s`", syntax.Clip(copies.id))
		fault.Hint = "write `memory: " + copies.id + "` for one subagent in each copy"
		findings.Relate(fault, f.File.At(copies.values.Pair("copies").Span()), "the copies are made here")
	}
	if n.values.Get("output") == nil {
		return
	}
	var clash *node
	for _, agent := range agents {
		key := memoryKey{agent.Str(), scope}
		if first := f.memories[key]; first == nil {
			f.memories[key] = n
		} else if clash == nil && !types.Same(f.outputOf(first), f.outputOf(n)) {
			clash = first
		}
	}
	if clash != nil {
		fault := f.Add(faults.MemoryOutputMismatch, n.at("output"), n.values.Get("output").Span,
			"this node shares a subagent with `%s`, so their outputs must have one type", syntax.Clip(clash.id))
		fault.Hint = "give both one schema, or another `memory`"
		findings.Relate(fault, f.File.At(clash.values.Get("output").Span), "the first output")
	}
}
