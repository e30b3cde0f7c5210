package check

import (
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults/source"
)

// recordProse records the names that a node's section holds between backticks: addresses, and
// the fields and enum values of what the node gives or reads. A rename rewrites whatever has a
// Decl, so a word gets one only when all the text between its backticks means something.
func (f *file) recordProse(n *node) {
	text := &prose{file: f.File, span: source.Span{Start: n.section.Heading.End, End: n.section.Prose.End}}
	var parts vocabulary
	for _, span := range text.codeSpans() {
		before := len(f.Refs)
		resolves := f.recordAddress(n, span)
		if resolves && n.readsFrom(f.Refs[before].Name) {
			continue
		}
		if parts == nil {
			parts = f.vocabularyOf(n)
		}
		// A field of the node's own is likelier to be meant than a node that it does not read.
		if refs := parts.find(f.File.At(span).Text(), span.Start); refs != nil {
			f.Refs = append(f.Refs[:before], refs...)
		}
	}
}

// recordAddress records the names of the address in a span, and reports whether it resolves. If it
// does not, like `report.md`, they mean nothing and only say what could be written in their place.
func (f *file) recordAddress(n *node, span source.Span) bool {
	written := f.File.At(span).Text()
	if !isAddress(splitAddress(written)) {
		return false
	}
	before := len(f.Refs)
	place := func(from, to int) source.Span { return source.Span{Start: span.Start + from, End: span.Start + to} }
	_, mistaken := f.before(n).resolveAddress(written, place, "")
	if mistaken {
		for i, ref := range f.Refs[before:] {
			f.Refs[before+i] = findings.Ref{Role: ref.Role, Name: ref.Name, Span: ref.Span, Choices: ref.Choices}
		}
	}
	return !mistaken
}

// readsFrom reports whether an address under the node's `reads` starts with a name.
func (n *node) readsFrom(name string) bool {
	return slices.ContainsFunc(n.items("reads"), func(read *syntax.Value) bool {
		first, _, _ := strings.Cut(read.Str(), ".")
		return first == name
	})
}

// vocabulary is the types whose fields and enum values a section may name by a bare word, in levels.
// What the node gives comes before what it reads, and an outer type before those nested in it.
type vocabulary [][]*types.Type

func (f *file) vocabularyOf(n *node) vocabulary {
	var read []*types.Type
	for _, address := range n.items("reads") {
		read = append(read, f.before(n).typeOfAddress(address.Str()))
	}
	return vocabulary{}.with([]*types.Type{f.outputOf(n)}).with(read)
}

// with adds a level, whose types may be nil, and then those of its fields.
func (v vocabulary) with(level []*types.Type) vocabulary {
	// A type's unfolded size can be exponential.
	for budget := 100; len(level) > 0 && budget > 0; {
		level = level[:min(len(level), budget)]
		budget -= len(level)
		var next []*types.Type
		for i := range level {
			level[i] = itemsOf(level[i])
			for j := 0; level[i] != nil && j < len(level[i].Fields) && len(next) < budget; j++ {
				next = append(next, level[i].Fields[j].Type)
			}
		}
		v = append(v, level)
		level = next
	}
	return v
}

// meaning returns what a word means in the first level that declares it. It is the zero Ref if that is nothing, or two things.
func (v vocabulary) meaning(word string) (found findings.Ref) {
	for _, level := range v {
		for _, t := range level {
			switch ref := partOf(t, word); {
			case ref.Decl.File == nil:
			case found.Decl.File != nil && found.Decl != ref.Decl:
				return findings.Ref{}
			default:
				found = ref
			}
		}
		if found.Decl.File != nil {
			break
		}
	}
	return found
}

// itemsOf returns the type inside any lists. t may be nil.
func itemsOf(t *types.Type) *types.Type {
	for t != nil && t.Kind == types.KindList {
		t = t.Elem
	}
	return t
}

// find returns the names in a text that starts at an offset, such as `bug`, `tasks[].text` or `kind: bug`, or nil.
func (v vocabulary) find(text string, at int) (refs []findings.Ref) {
	placed := func(ref findings.Ref, from int) findings.Ref {
		ref.Span = source.Span{Start: at + from, End: at + from + len(ref.Name)}
		return ref
	}
	if whole := v.meaning(strings.Trim(text, `"`)); whole.Decl.File != nil {
		return []findings.Ref{placed(whole, strings.Index(text, whole.Name))}
	}
	path, value, _ := strings.Cut(text, ": ")
	var inside *types.Type
	from := 0
	for step := range strings.SplitSeq(path, ".") {
		name := strings.TrimSuffix(step, "[]")
		ref := partOf(inside, name)
		if from == 0 {
			ref = v.meaning(name)
		}
		if ref.Decl.File == nil || ref.Role == findings.EnumValue {
			return nil
		}
		refs = append(refs, placed(ref, from))
		inside = itemsOf(ref.Type)
		from += len(step) + len(".")
	}
	if given := partOf(inside, strings.Trim(value, `"`)); given.Role == findings.EnumValue {
		refs = append(refs, placed(given, strings.LastIndex(text, given.Name)))
	}
	return refs
}

// partOf returns the field or the enum value of t that has a name, or else a Ref with no Decl. t may be nil.
func partOf(t *types.Type, name string) findings.Ref {
	switch {
	case t == nil:
		return findings.Ref{}
	case t.Kind == types.KindEnum && t.Has(name):
		return findings.ValueRef(t, name)
	}
	field, _ := t.Field(name)
	return findings.FieldRef(field)
}
