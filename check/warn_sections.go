package check

import (
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// section warns of the addresses in a node's section that will not give the model what they name.
func (w *warner) section(n *node) {
	spec, isAgent := n.checked.Spec.(*flow.Agent)
	if !isAgent {
		return
	}
	sets := w.shownTo(n, spec)
	isShown := func(address string) bool {
		return slices.ContainsFunc(sets, func(s shown) bool { return s.touches(address) })
	}
	text := &prose{file: w.f.File, span: source.Span{Start: n.section.Heading.End, End: n.section.Prose.End}}
	warned := map[string]bool{}
	for m := range text.mentions() {
		switch {
		case w.full():
			return
		case !m.template && (warned[m.address] || isShown(m.address)):
		case !isAddress(splitAddress(m.address)) || w.f.before(n).typeOfAddress(m.address) == nil:
		case m.template:
			w.template(n, text, m, isShown(m.address))
		case !namesOwnField(n, spec, m.address) && text.isCodeSpan(m.span):
			warned[m.address] = true
			w.unreadAddress(n, m)
		}
	}
}

func (w *warner) unreadAddress(n *node, m mention) {
	id, address := syntax.Clip(n.id), syntax.Clip(m.address)
	warning := w.report.Add(faults.UnreadAddress, n.path, m.span, "`%s` does not read `%s`, so its model never sees it", id, address)
	warning.Hint = "add it to `reads`, or drop the backticks if the word means something else"
	warning.Fix = w.addRead(n, m.address)
}

func (w *warner) template(n *node, text *prose, m mention, isShown bool) {
	if text.isSample(m.span) {
		return
	}
	address := syntax.Clip(m.address)
	warning := w.report.Add(faults.TemplateSyntax, n.path, m.span,
		"nothing in a section is substituted, so the model sees `%s` as it is written", syntax.Clip(w.f.File.At(m.span).Text()))
	warning.Hint = "write `" + address + "` in backticks"
	fix := &faults.Fix{Title: "Change to `" + address + "`"}
	if !isShown {
		warning.Hint += ", and add it to `reads`"
		fix = w.addRead(n, m.address)
		if fix == nil {
			return
		}
		fix.Title = "Change to `" + address + "`, and add it to `reads`"
	}
	switch {
	case text.isCodeSpan(m.span):
		fix.Edits = append(fix.Edits, faults.Edit{Span: m.span, Text: m.address})
	case text.standsApart(m.span):
		fix.Edits = append(fix.Edits, faults.Edit{Span: m.span, Text: "`" + m.address + "`"})
	default:
		// It is part of a command or a path, which only its author can reword.
		return
	}
	warning.Fix = fix
}

// addRead returns the fix that makes a node read an address, or nil when no edit does just that.
func (w *warner) addRead(n *node, address string) *faults.Fix {
	edit, possible := readsEdit(w.f.File, n, syntax.Scalar(address))
	if !possible {
		return nil
	}
	// A flow that reads the diff runs only in a repository, and `diff` is also a command.
	name, _ := splitAddress(address)
	return &faults.Fix{Title: "Add `" + syntax.Clip(address) + "` to `reads`", Edits: []faults.Edit{edit}, Manual: name == "diff"}
}

func readsEdit(file *source.File, n *node, entry string) (edit faults.Edit, possible bool) {
	insert := func(at int, text string) faults.Edit {
		return faults.Edit{Span: source.Span{Start: at, End: at}, Text: text}
	}
	pair, found := n.mapping.Pair("reads")
	if !found {
		return syntax.AddPair(file, n.mapping, "reads: ["+entry+"]"), true
	}
	list := pair.Value
	written := file.At(pair.Span()).Text()
	switch {
	case strings.ContainsAny(written, "&*"):
		// Through an anchor or an alias, other nodes may share the list.
		return edit, false
	case len(list.Items) == 0:
		return insert(list.Span.Start+len("["), entry), true
	}
	last := list.Items[len(list.Items)-1]
	if list.Style == syntax.Inline {
		return insert(last.Span.End, ", "+entry), true
	}
	line := file.Line(file.LineOf(last.Span.Start))
	dash := file.Text[line.Start:last.Span.Start]
	return insert(line.End, file.Newline()+dash+entry), strings.TrimSpace(dash) == "-" && last.Style != syntax.Block
}
