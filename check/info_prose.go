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
		written := f.File.At(span).Text()
		address, resolves := f.proseAddress(n, span)
		if resolves && n.readsFrom(address[0].Name) {
			f.Refs = append(f.Refs, address...)
			continue
		}
		if parts == nil {
			parts = f.vocabularyOf(n)
		}
		// A field of the node's own is likelier to be meant than a node that it does not read.
		if refs := parts.find(written, span.Start); refs != nil {
			address = refs
		}
		f.Refs = append(f.Refs, address...)
	}
}

// proseAddress returns the names of the address in a span. If it does not resolve, as
// `report.md` does not, they mean nothing and only say what could be written in their place.
func (f *file) proseAddress(n *node, span source.Span) (refs []findings.Ref, resolves bool) {
	written := f.File.At(span).Text()
	if !isAddress(splitAddress(written)) {
		return nil, false
	}
	before := len(f.Refs)
	place := func(from, to int) source.Span { return source.Span{Start: span.Start + from, End: span.Start + to} }
	_, mistaken := f.before(n).resolveAddress(written, place, "")
	refs = slices.Clone(f.Refs[before:])
	f.Refs = f.Refs[:before]
	if mistaken {
		for i, ref := range refs {
			refs[i] = findings.Ref{Role: ref.Role, Name: ref.Name, Span: ref.Span, Choices: ref.Choices}
		}
	}
	return refs, !mistaken
}

// readsFrom reports whether an address under the node's `reads` starts with a name.
func (n *node) readsFrom(name string) bool {
	return slices.ContainsFunc(n.items("reads"), func(read *syntax.Value) bool {
		first, _, _ := strings.Cut(read.Str(), ".")
		return first == name
	})
}

// vocabulary gives what a bare word means in a section. A word that could mean two things has the zero Ref.
type vocabulary map[string]findings.Ref

// vocabularyOf returns the declared fields and enum values of what a node gives, and then of what it reads.
func (f *file) vocabularyOf(n *node) vocabulary {
	// A type's unfolded size can be exponential.
	const mostParts = 200
	var read []*types.Type
	for _, address := range n.items("reads") {
		read = append(read, f.before(n).typeOfAddress(address.Str()))
	}
	words := vocabulary{}
	for _, level := range [][]*types.Type{{f.outputOf(n)}, read} {
		// An outer name hides one that is nested deeper.
		for seen := 0; len(level) > 0 && seen < mostParts; {
			level = level[:min(len(level), mostParts)]
			seen += len(level)
			level = words.add(level, mostParts)
		}
	}
	return words
}

// add takes in the words of some types, up to most of each, and returns the types of their fields.
func (v vocabulary) add(level []*types.Type, most int) (next []*types.Type) {
	added := map[string]bool{}
	add := func(ref findings.Ref) {
		known, taken := v[ref.Name]
		switch {
		case ref.Decl.File == nil:
		case !taken:
			v[ref.Name] = ref
			added[ref.Name] = true
		case added[ref.Name] && known.Decl != ref.Decl:
			v[ref.Name] = findings.Ref{}
		}
	}
	for _, t := range level {
		t = itemsOf(t)
		if t == nil {
			continue
		}
		for _, value := range t.Values[:min(len(t.Values), most)] {
			add(findings.ValueRef(t, value))
		}
		for _, field := range t.Fields[:min(len(t.Fields), most)] {
			add(findings.FieldRef(field))
			next = append(next, field.Type)
		}
	}
	return next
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
	if word := strings.Trim(text, `"`); v[word].Role == findings.EnumValue {
		return []findings.Ref{placed(v[word], strings.Index(text, word))}
	}
	path, value, _ := strings.Cut(text, ": ")
	var inside *types.Type
	from := 0
	for step := range strings.SplitSeq(path, ".") {
		name := strings.TrimSuffix(step, "[]")
		ref := v[name]
		if from > 0 {
			ref = fieldOf(inside, name)
		}
		if ref.Decl.File == nil || ref.Role == findings.EnumValue {
			return nil
		}
		refs = append(refs, placed(ref, from))
		inside = itemsOf(ref.Type)
		from += len(step) + len(".")
	}
	if word := strings.Trim(value, `"`); inside != nil && inside.Kind == types.KindEnum && inside.Has(word) {
		refs = append(refs, placed(findings.ValueRef(inside, word), strings.LastIndex(text, word)))
	}
	return refs
}

// fieldOf returns the zero Ref when t, which may be nil, has no such field.
func fieldOf(t *types.Type, name string) findings.Ref {
	if t == nil {
		return findings.Ref{}
	}
	field, _ := t.Field(name)
	return findings.FieldRef(field)
}
