package check

import (
	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

func (n *node) makesCopies() bool { return n.values.Get("copies").True() }

func (n *node) fork() flow.Fork {
	land := n.str("land")
	return flow.Fork{
		Copies: n.makesCopies(), LandOK: land == "ok" || land == "each", LandEach: land == "each",
		FailFast: n.values.Get("fail-fast").True(),
	}
}

// refuseLandEach reports a `land: each` on a map whose items run together.
func (f *file) refuseLandEach(n *node) {
	written := n.values.Get("land")
	fault := f.Add(faults.KeyType, n.at("land"), written.Span, "`land: each` needs items that run one at a time")
	fault.Hint = "remove `concurrency`, or write `land: ok` to land them all at the end"
	concurrency := n.values.Get("concurrency").Span
	findings.Relate(fault, f.File.At(concurrency), "this many run at once")
	fault.Fix = faults.Replace("Run one item at a time", concurrency, "1")
}

// branchType returns the type of one branch or item in the output of a block.
func (f *file) branchType(block *node, s *sequence, extra ...types.Field) *types.Type {
	if block.makesCopies() {
		extra = append(extra, types.Required("landed", types.Boolean), types.Optional("refused", types.String))
	}
	return types.Ended(f.outputOf(s.last()), extra...)
}

// requireCopies reports a block whose parts run together, because of one of its keys, and write to one tree.
func (f *file) requireCopies(n *node, because, parts string, under effects) effects {
	if under.writer.File == nil || under.needsCopies || n.makesCopies() || f.Muted {
		return effects{}
	}
	fault := f.Add(faults.CopiesNeeded, n.at("copies"), n.values.Pair(because).Key.Span,
		"these %s run at the same time, and would write to one tree", parts)
	findings.Relate(fault, under.writer, "this can write")
	if agent := under.writingAgent; agent != nil && agent.Shadows != nil && !agent.Shadows.Writes() {
		findings.Relate(fault, agent.Decl, "this agent can write, and takes the place of one that cannot")
	}
	fault.Hint = "add `copies: true`, so that each works in its own copy"
	edit := syntax.AddPair(f.File, n.mapping, "copies: true")
	if written := n.values.Get("copies"); written != nil {
		edit = faults.Edit{Span: written.Span, Text: "true"}
	}
	if under.commits {
		fault.Hint = "move the commit after the block, and add `copies: true` if anything else writes"
	} else {
		fault.Fix = &faults.Fix{Title: "Add `copies: true`", Edits: []faults.Edit{edit}}
	}
	return effects{needsCopies: true}
}

// refuseCommit reports a commit that n makes inside copies, itself or through
// calls. path is the commit's, and span what n says that leads to it.
func (f *file) refuseCommit(copies *node, path string, span source.Span) *faults.Fault {
	fault := f.Add(faults.CommitInCopies, path+".commit", span, "`%s` commits inside a copy, whose changes land as a patch", syntax.Clip(path))
	fault.Hint = "commit after `" + syntax.Clip(copies.id) + "` has ended"
	findings.Relate(fault, f.File.At(copies.values.Pair("copies").Span()), "the copies are made here")
	return fault
}
