package check

import (
	"slices"
	"strings"
	"sync"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// matchSections gives each agent node its section, and reports those that are missing or stray.
func (f *file) matchSections() []syntax.Section {
	preamble, sections := f.doc.Sections()
	first := make(map[string]*syntax.Section, len(sections))
	for i := range slices.Backward(sections) {
		section := &sections[i]
		first[section.Name] = section
		if n := f.byID[section.Name]; n != nil {
			n.section = section
		}
	}
	misspelt := map[string]*faults.Fault{}
	for i := range sections {
		meant, fault := f.checkSection(&sections[i], first[sections[i].Name])
		misspelt[meant] = fault
	}
	meantAsHeadings := f.requireSections(misspelt)
	firstLine := source.Span{Start: preamble.Start, End: min(preamble.End, f.File.Line(f.File.LineOf(preamble.Start)).End)}
	if preamble.Start < preamble.End && !meantAsHeadings[f.File.LineOf(preamble.Start)] {
		f.Add(faults.BodyPreamble, "", firstLine, "no turn reads the text before the first section").Hint =
			"move it under a `## <id>` heading, or into a YAML comment"
	}
	return sections
}

// requireSections reports each agent node that has no section. misspelt holds the faults of the stray
// headings, by the id that each was meant for. It returns the lines that were meant to start a section and do not.
func (f *file) requireSections(misspelt map[string]*faults.Fault) map[int]bool {
	fenced, near := sync.OnceValue(f.doc.FencedHeadings), sync.OnceValue(f.doc.NearHeadings)
	lines := map[int]bool{}
	for _, n := range f.nodes {
		if !n.lacksSection() || n.dead() {
			continue
		}
		fault := f.Add(faults.SectionMissing, n.path, n.decl.Span, "`%s` has no prompt", syntax.Clip(n.id))
		fault.Hint = "add a `## " + syntax.Clip(n.id) + "` section to the body"
		hidden, isFenced := fenced()[n.id]
		switch headings := near()[strings.ToLower(n.id)]; {
		case isFenced:
			findings.Relate(fault, f.File.At(hidden), "this is inside a code fence; close that, and start each fence on a line of its own")
		case misspelt[n.id] != nil:
			findings.ShareCause(fault, misspelt[n.id])
		case headings != nil:
			f.offerHeading(fault, n.id, headings)
			lines[f.File.LineOf(headings[0].Heading.Start)] = true
		default:
			fault.Fix = f.addSection(n.id)
		}
	}
	return lines
}

// offerHeading explains a missing section by the first of some lines that nearly start it.
func (f *file) offerHeading(fault *faults.Fault, id string, headings []syntax.Section) {
	line := f.File.At(headings[0].Heading)
	fault.Message += ", since `" + syntax.Clip(line.Text()) + "` starts no section"
	fault.Hint = "write `## " + syntax.Clip(id) + "`, at the start of the line"
	findings.Relate(fault, line, "this is read as prose")
	fault.Fix = faults.ChangeTo(line.Span, "## "+id)
	// `### Tests` may well be a heading inside another node's prompt.
	fault.Fix.Manual = len(headings) > 1 || headings[0].Name != id
}

func (n *node) lacksSection() bool { return n.hasSection() && n.section == nil && n.id != "" }

// checkSection reports the first thing wrong with a heading, and returns the id that it misspells, if any, with that fault.
func (f *file) checkSection(section, first *syntax.Section) (string, *faults.Fault) {
	n, name := f.byID[section.Name], syntax.Clip(section.Name)
	ref := findings.Ref{Role: findings.Node, Name: section.Name, Span: section.NameSpan, Choices: f.sectionChoices}
	if n != nil {
		ref.Decl = n.decl
	}
	f.Record(ref)
	switch {
	case section != first:
		fault := f.Add(faults.SectionDuplicate, section.Name, section.Heading, "`%s` already has a section", name)
		findings.Relate(fault, f.File.At(first.Heading), "the first one")
	case n == nil && f.quiet[section.Name], n != nil && n.dead():
	case n == nil:
		fault := f.Add(faults.SectionUnknown, section.Name, section.Heading, "no node is called `%s`, so no turn reads this section", name)
		fault.Hint = "for a heading inside a prompt, write `###`"
		return f.Suggest(fault, ref), fault
	case !n.hasSection():
		fault := f.Add(faults.SectionNotAgent, n.path, section.Heading,
			"only an agent node has a section, and `%s` is %s", name, nodeNoun(n.variant))
		findings.Relate(fault, n.decl, "the node")
	case section.Prose.Start == section.Prose.End:
		f.Add(faults.SectionEmpty, section.Name, section.Heading, "the section of `%s` is empty", name).Hint = "say what the agent should do"
	}
	return "", nil
}

func (f *file) sectionChoices() []findings.Choice {
	var choices []findings.Choice
	for _, n := range f.nodes {
		if n.lacksSection() {
			choices = append(choices, findings.Choice{Role: findings.Node, Name: n.id})
		}
	}
	return choices
}

func (f *file) addSection(id string) *faults.Fix {
	text := "\n## " + id + "\nTODO: say what the agent should do.\n"
	end := len(f.File.Text)
	if f.File.Line(f.File.Lines()).Start < end {
		text = "\n" + text
	}
	fix := faults.Replace("Add the section `## "+id+"`", source.Span{Start: end, End: end}, strings.ReplaceAll(text, "\n", f.File.Newline()))
	fix.Draft = true
	return fix
}
