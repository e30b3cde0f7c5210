package check

import (
	"cmp"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
)

// parallelNode has a sequence for each branch.
type parallelNode struct {
	names  []*syntax.Value
	byName map[string]*sequence
}

func (p *parallelNode) read(f *file, n *node) {
	// A lone branch is a fault, and its nodes are still read.
	branches := cmp.Or(n.values.Get("parallel"), n.mapping.Get("parallel"))
	if branches == nil {
		return
	}
	defer f.Mute(n.guessed("parallel"))()
	p.byName = make(map[string]*sequence, len(branches.Pairs))
	for _, branch := range branches.Pairs {
		name, at := branch.Key.Text, findings.At(n.at("parallel"), branch.Key.Text)
		f.shape(n, func() {
			if syntax.IsName(name) {
				nodesForm().Check(f.Report, branch, n.at("parallel"))
			} else {
				f.Add(faults.KeyType, at, branch.Key.Span, "`%s` cannot name a branch", syntax.Clip(name)).Hint = "use " + syntax.NameRule
			}
		})
		p.names = append(p.names, branch.Key)
		p.byName[name] = f.readSequence(n, branch.Value, at)
	}
}

func (p *parallelNode) output(f *file, n *node) *types.Type {
	fields := make([]types.Field, len(p.names))
	for i, name := range p.names {
		fields[i] = types.Field{Name: name.Text, Type: f.branchType(n, n.sequences[i]), Decl: f.File.At(name.StrSpan(f.File))}
	}
	return types.Object(fields...)
}

func (p *parallelNode) resolve(f *file, n *node, body resolved) (flow.Spec, effects) {
	spec := &flow.Parallel{Fork: n.fork()}
	for i, field := range f.outputOf(n).Fields {
		f.Record(findings.Ref{Role: findings.Field, Name: field.Name, Span: field.Decl.Span, Decl: field.Decl, Type: field.Type})
		spec.Branches = append(spec.Branches, flow.Branch{Name: field.Name, Do: body.sequences[i]})
	}
	return spec, f.requireCopies(n, "parallel", "branches", body.effects)
}
