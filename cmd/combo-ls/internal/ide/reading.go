package ide

import (
	"github.com/combo-flows/combo/check"
	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/dryrun/answers"
	"github.com/combo-flows/combo/dryrun/flowtest"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/runner/sites"
)

// reading is what the checker makes of one text.
type reading struct {
	kind   kind
	entry  *catalog.Entry
	faults []faults.Fault
	// refs is empty when the text does not parse.
	refs []findings.Ref
	// result is the flow's own, or that of the flow that a script is about. info is set for a flow that parses.
	result *check.Result
	info   *check.Info
	// agent is set for an agent.
	agent *catalog.Agent
	// tree is set for a script whose flow has no fault or has a draft, and then one of tests and answers.
	tree    *sites.Tree
	tests   []*flowtest.Test
	answers *answers.Set
}

func (v *view) read(kind kind, entry *catalog.Entry) reading {
	r := reading{kind: kind, entry: entry}
	if kind == agentFile {
		r.agent, r.refs = v.checker.Catalog.InspectAgent(entry)
		r.faults = r.agent.Faults
		return r
	}
	if kind.isScript() {
		var checker *check.Checker
		checker, r.result = v.subjectOf(entry.Path)
		r.readScript(checker)
		return r
	}
	r.result = v.checker.Inspect(entry)
	r.faults, r.info = r.result.Faults, r.result.Info
	if r.info != nil {
		r.refs = r.info.Refs
		v.tree.Store(r.info.Document)
	}
	return r
}

func (r reading) parsed() bool { return len(r.refs) > 0 || len(r.faults) == 0 }

// mend reads a text again without a few lines that keep it from parsing. It gives
// up at the line numbered spare, if any.
func (v *view) mend(r reading, spare int) reading {
	const mostLines = 4
	for range mostLines {
		if r.parsed() {
			break
		}
		fault := r.faults[0]
		text, mended := syntax.Mend(fault)
		if !mended || fault.File.LineOf(fault.Span.Start) == spare {
			break
		}
		r = v.read(r.kind, v.edited(r.entry, text))
	}
	return r
}

// nodeOf returns the node of this file that a name stands for, or nil.
func (r reading) nodeOf(ref findings.Ref) *check.NodeInfo {
	if ref.Role == findings.Node && r.info != nil {
		for _, n := range r.info.Nodes {
			if n.Decl == ref.Decl {
				return n
			}
		}
	}
	return nil
}

// inBody reports whether an offset is past the frontmatter.
func (r reading) inBody(offset int) bool {
	return r.info != nil && offset >= r.info.Document.Body.Start
}

// conditions returns the scalar of each condition of a flow, or of a test file's rules.
func (r reading) conditions() (scalars []*syntax.Value) {
	if r.info != nil {
		return r.info.Conditions
	}
	for _, test := range r.tests {
		if test.Rule != nil && test.Rule.Condition != nil {
			scalars = append(scalars, test.Rule.Condition)
		}
	}
	return scalars
}

// conditionAt returns the span of the condition that holds offset.
func (r reading) conditionAt(offset int) (source.Span, bool) {
	for _, v := range r.conditions() {
		if v.Span.Touches(offset) {
			return v.Span, true
		}
	}
	return source.Span{}, false
}

// refAt returns the name at a cursor. A word in backticks is one only if it means something.
func (r reading) refAt(offset int) (findings.Ref, bool) {
	ref, found := findings.RefAt(r.refs, offset)
	return ref, found && (!r.inBody(offset) || resolves(ref))
}

func resolves(ref findings.Ref) bool { return ref.Decl.File != nil || ref.Type != nil || ref.Doc != "" }
