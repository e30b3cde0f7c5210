package check

import (
	"strings"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// callNode holds its callee, which is nil when that is unknown, cyclic or broken.
type callNode struct{ callee *Result }

func (*callNode) read(f *file, n *node) {
	if entry := f.checker.Catalog.Flow(n.str("flow")); entry != nil {
		f.calls = append(f.calls, entry)
	}
}

// findCallees checks every flow that this one calls, since any node's type may depend on one.
func (f *file) findCallees() {
	routes := map[*catalog.Entry][]string{}
	f.result.unrolled = len(f.nodes)
	for _, n := range f.nodes {
		call, isCall := n.kind.(*callNode)
		if !isCall {
			continue
		}
		call.callee = f.callee(n, routes)
		if call.callee == nil {
			f.quiet[n.id] = true
			continue
		}
		f.result.unrolled += call.callee.unrolled
		f.result.callDepth = max(f.result.callDepth, call.callee.callDepth+1)
		if span := n.values.Get("flow").Span; f.result.unrolled > maxUnrolledNodes {
			f.Exceed(span, "with its calls unrolled, the flow has more than 200,000 nodes")
		} else if f.result.callDepth > syntax.MaxNesting {
			f.Exceed(span, "calls are nested more than %d deep", syntax.MaxNesting)
		}
	}
}

// callee returns the good flow that a node calls, or nil after saying why there
// is none. routes remembers the way back from each callee to this flow.
func (f *file) callee(n *node, routes map[*catalog.Entry][]string) *Result {
	name := n.values.Get("flow")
	if name == nil {
		return nil
	}
	defer f.Mute(n.dead())()
	ref := findings.Ref{Role: findings.Flow, Name: name.Str(), Span: name.StrSpan(f.File), Choices: f.checker.flowChoices}
	defer func() { f.Record(ref) }()
	entry := f.checker.Catalog.Flow(ref.Name)
	if entry == nil {
		f.Suggest(f.Add(faults.UnknownFlow, n.at("flow"), ref.Span, "there is no flow `%s`", syntax.Clip(ref.Name)), ref)
		return nil
	}
	route, known := routes[entry]
	if !known {
		route = f.checker.route(entry, f.result.Entry)
		routes[entry] = route
	}
	if route != nil {
		ref.Decl = entry.File().At(source.Span{})
		way := syntax.Clip(strings.Join(route, " → "))
		fault := f.Add(faults.CallCycle, n.at("flow"), ref.Span, "this call leads back here: %s → %s", f.result.Name, way)
		fault.Hint = "repeat work with a `loop`, which has a bound"
		return nil
	}
	callee := f.checker.Entry(entry)
	ref.Decl = callee.name
	if callee.Flow == nil {
		fault := f.Add(faults.BrokenFlow, n.at("flow"), ref.Span, "the flow `%s` has faults of its own", syntax.Clip(ref.Name))
		findings.Relate(fault, callee.Faults[0].Location, callee.Faults[0].Message)
		return nil
	}
	ref.Doc, ref.Type = callee.Flow.Description, callee.Flow.Output()
	return callee
}

func (c *callNode) output(*file, *node) *types.Type {
	if c.callee == nil {
		return nil
	}
	return c.callee.Flow.Output()
}

func (c *callNode) resolve(f *file, n *node, _ resolved) (flow.Spec, effects) {
	input := f.before(n).address(n.values.Get("input"), n.at("input"))
	if c.callee == nil {
		f.unresolved++
		return nil, effects{}
	}
	callee, name := c.callee.Flow, f.File.At(n.values.Get("flow").StrSpan(f.File))
	fits := func(t *types.Type) bool {
		return callee.Input.Kind == types.KindString || t.Partial() || types.Same(t, callee.Input)
	}
	if input != nil && !fits(input.Type) {
		fault := f.Add(faults.FlowInputMismatch, n.at("input"), input.Written.Span, "`%s` takes %s, and `%s` is %s",
			callee.Name, callee.Input.Noun(), syntax.Clip(input.Text), input.Type.Noun())
		fault.Hint = "the two types must be the same, field for field"
		suggestField(fault, input, fits)
	}
	for _, use := range c.callee.scripts {
		f.useScript(scriptUse{script: use.script, at: n.path + "/" + use.at, written: use.written, from: name})
	}
	if copies := n.around((*node).makesCopies); copies != nil && c.callee.effects.commits {
		f.refuseCommitsOf(callee, copies, n.path, name.Span)
	}
	own := c.callee.effects
	if own.writer.File != nil {
		own.writer = name
	}
	return &flow.Call{Flow: callee, Input: input}, own
}

// refuseCommitsOf reports each commit of a flow that is called at path, inside copies.
func (f *file) refuseCommitsOf(callee *flow.Flow, copies *node, path string, span source.Span) {
	for n := range callee.All() {
		switch spec := n.Spec.(type) {
		case *flow.Agent, *flow.Choice, *flow.Parallel, *flow.Map, *flow.Loop, *flow.Check, *flow.Run, *flow.Ask, *flow.Require, *flow.Value:
			// They commit nothing themselves, and All yields the nodes under a block.
		case *flow.Commit:
			findings.Relate(f.refuseCommit(copies, path+"/"+n.Path, span), n.Decl, "the commit")
		case *flow.Call:
			f.refuseCommitsOf(spec.Flow, copies, path+"/"+n.Path, span)
		}
	}
}
