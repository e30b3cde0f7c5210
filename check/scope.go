package check

import (
	"slices"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// scope is what can be read at one point of a flow: in a sequence, after its first `ended` nodes.
// It is a place in the tree and not a table, so making one costs nothing.
type scope struct {
	f     *file
	in    *sequence
	ended int
}

// before returns the scope in which a node starts.
func (f *file) before(n *node) scope { return scope{f, n.in, n.index} }

// afterBody returns the scope at the end of an iteration of a loop.
func (f *file) afterBody(loop *node) scope {
	return scope{f, loop.sequences[0], len(loop.sequences[0].nodes)}
}

// outer returns the scope in which the block around s starts.
func (s scope) outer() (scope, bool) {
	if s.in.owner == nil {
		return s, false
	}
	return s.f.before(s.in.owner), true
}

// binding is what a name stands for.
type binding struct {
	root flow.Root
	// node is the node or the block that it names, or the map that an item is of.
	node *node
}

func (s scope) lookup(name string) (binding, bool) {
	switch name {
	case "input":
		return binding{root: flow.RootInput}, true
	case "diff":
		return binding{root: flow.RootDiff}, true
	}
	named := s.f.byID[name]
	for more := true; more; s, more = s.outer() {
		switch block := s.in.owner; {
		case named != nil && named.in == s.in && named.index < s.ended:
			return binding{flow.RootNode, named}, true
		case named != nil && named == block && block.lends():
			return binding{flow.RootBlock, named}, true
		case name == "item" && block != nil && block.is(flow.KindMap):
			return binding{flow.RootItem, block}, true
		}
	}
	return binding{}, false
}

// lends reports whether the nodes inside a block can read anything under its id.
func (n *node) lends() bool { return n.is(flow.KindLoop) || n.hasLedger() }

func (n *node) hasLedger() bool { return n.values.Get("ledger") != nil }

// Quiet reports whether a mistake has made a name meaningless.
func (s scope) Quiet(name string) bool {
	if name == "item" && !s.f.quiet[name] {
		b, found := s.lookup(name)
		return found && s.f.itemType(b.node) == nil
	}
	return s.f.quiet[name]
}

// Resolve returns what a name means. If it means nothing here, it adds a fault that says why.
func (s scope) Resolve(name string, span source.Span, code faults.Code, at string) (findings.Ref, bool) {
	b, found := s.lookup(name)
	if found {
		ref := s.f.refTo(b, name)
		ref.Span, ref.Choices = span, s.choices
		return ref, true
	}
	ref := findings.Ref{Role: findings.Node, Name: name, Span: span, Choices: s.choices}
	fault := s.f.Add(code, at, span, "nothing here is called `%s`", syntax.Clip(name))
	switch hidden := s.f.byID[name]; {
	case hidden != nil:
		ref.Decl = hidden.decl
		fault.Message, fault.Hint = s.whyHidden(hidden)
		findings.Relate(fault, hidden.decl, "it is here")
	case name == "item":
		fault.Message = "`item` is a map's item, and this is not inside a map"
	case name == "previous" || name == "carry" || name == "ledger":
		fault.Hint = "inside a loop, it is under the loop's id, as in `rounds." + name + "`"
	case name == "output" || name == "ok" || name == "error":
		fault.Hint = "it is under a node's id, as in `plan." + name + "`"
	default:
		s.f.Suggest(fault, ref)
	}
	s.noteStray(name, fault)
	return ref, false
}

func (f *file) refTo(b binding, name string) findings.Ref {
	ref := findings.Ref{Role: findings.Value, Name: name, Type: f.typeOfBinding(b)}
	switch b.root {
	case flow.RootNode, flow.RootBlock:
		ref.Role, ref.Decl = findings.Node, b.node.decl
	case flow.RootInput:
		ref.Doc = "The value that the flow was started with."
		if f.input != nil {
			ref.Decl = f.File.At(f.values.Pair("input").Key.Span)
		}
	case flow.RootItem:
		ref.Doc = "The current item of the nearest map."
		if key := b.node.values.Pair(b.node.variant.Key().Name).Key; key != nil {
			ref.Decl = f.File.At(key.Span)
		}
	case flow.RootDiff:
		ref.Doc = "The changes in the tree against `HEAD`, untracked files included. `diff.own` is the run's part of them."
	}
	return ref
}

// choices lists the names in scope, nearest first.
func (s scope) choices() []findings.Choice {
	var choices []findings.Choice
	add := func(name string) {
		if b, found := s.lookup(name); found {
			ref := s.f.refTo(b, name)
			choices = append(choices, findings.Choice{Role: ref.Role, Name: name, Type: ref.Type, Doc: ref.Doc})
		}
	}
	for at, more := s, true; more; at, more = at.outer() {
		for _, n := range slices.Backward(at.in.nodes[:at.ended]) {
			if s.f.byID[n.id] == n {
				add(n.id)
			}
		}
		if block := at.in.owner; block != nil && s.f.byID[block.id] == block {
			add(block.id)
		}
	}
	add("item")
	add("input")
	add("diff")
	return choices
}

// whyHidden explains why a node of the file cannot be read from here.
func (s scope) whyHidden(hidden *node) (message, hint string) {
	name := "`" + syntax.Clip(hidden.id) + "`"
	// top is the node, or the block around it, that shares a sequence with this scope.
	for top := hidden; top != nil; top = top.parent() {
		for at, more := s, true; more; at, more = at.outer() {
			if at.in != top.in {
				continue
			}
			block := "`" + syntax.Clip(top.id) + "`"
			switch {
			case top == hidden && top.index >= at.ended && top.parent() != nil && top.parent().is(flow.KindLoop):
				hint = "its last iteration is `" + syntax.Clip(top.parent().id) + ".previous." + hidden.id + "`"
			case top != hidden && top.index < at.ended:
				hint = readThrough(top, hidden)
			}
			switch {
			case top.index > at.ended:
				return name + " runs later", hint
			case top == hidden:
				return name + " has not ended yet", hint
			case top.index < at.ended:
				return name + " is inside " + block + ", which shows only its output", hint
			case at == s:
				return name + " is inside " + block + ", so it has not run yet", hint
			default:
				return name + " is in another branch or case of " + block, hint
			}
		}
	}
	return name + " cannot be read from here", ""
}

// readThrough says how to read a node through the output of the block around it, if that can be done.
func readThrough(block, hidden *node) string {
	output := "`" + syntax.Clip(block.id) + ".output"
	switch {
	case hidden.parent() == block && block.is(flow.KindLoop):
		return "read it as " + output + ".last." + hidden.id + "`"
	case hidden.parent() == block && hidden.in.last() == hidden:
		return "read it through " + output + "`"
	}
	return ""
}

// enclosing resolves a key that names a block around n, or one of some words. It
// returns the block, or nil after adding a fault. wanted says which blocks qualify.
func (f *file) enclosing(n *node, key, wanted string, qualifies func(*node) bool, words ...string) *node {
	v := n.values.Get(key)
	ref := findings.Ref{Role: findings.Node, Name: v.Str(), Span: v.StrSpan(f.File), Choices: func() []findings.Choice {
		choices := findings.Choices(findings.Word, words...)()
		for block := n.parent(); block != nil; block = block.parent() {
			if qualifies(block) && block.id != "" {
				choices = append(choices, findings.Choice{Role: findings.Node, Name: block.id})
			}
		}
		return choices
	}}
	if slices.Contains(words, ref.Name) {
		ref.Role = findings.Word
		f.Record(ref)
		return nil
	}
	block := n.around(func(block *node) bool { return block.id == ref.Name })
	if named := f.byID[ref.Name]; named != nil {
		ref.Decl = named.decl
	}
	f.Record(ref)
	if block != nil && qualifies(block) {
		return block
	}
	fault := f.Add(faults.UnknownScope, n.at(key), ref.Span, "`%s` takes %s, and `%s` is not one", key, wanted, syntax.Clip(ref.Name))
	if block != nil && block.knows("ledger") {
		entry := "ledger: " + block.id
		fault.Hint = "add `" + entry + "` to that block"
		fault.Fix = &faults.Fix{Title: "Add `" + entry + "`", Edits: []faults.Edit{syntax.AddPair(f.File, block.mapping, entry)}}
	} else {
		f.Suggest(fault, ref)
	}
	return nil
}

// typeOfBinding returns the type of a name as a condition sees it: a node is an Ended.
func (f *file) typeOfBinding(b binding) *types.Type {
	switch b.root {
	case flow.RootNode:
		return f.endedType(b.node)
	case flow.RootBlock:
		return f.blockType(b.node)
	case flow.RootItem:
		return f.itemType(b.node)
	case flow.RootInput:
		return f.input
	case flow.RootDiff:
		return types.Text
	}
	return nil
}
