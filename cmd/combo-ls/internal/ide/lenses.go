package ide

import (
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/plan"
)

// Command is something that a lens does.
type Command int

// The commands.
const (
	ShowPlan Command = iota
	RunDry
	ShowPaths
	RunTests
	ShowPreview
	OpenVisit
	TryPrompt
	Rerun
)

// Lens is a line of text to click, above the line that holds Offset.
type Lens struct {
	Offset  int
	Title   string
	Command Command
	// Test and Node are the ID of the one test, or the path of the one node, that it is for, if any.
	Test, Node string
}

// Lenses returns what can be done with the document. A flow's stay while it has
// faults, so that the text does not jump as it is typed.
func (d *Document) Lenses() []Lens {
	top := len(d.File.Text) - len(strings.TrimLeft(d.File.Text, " \t\r\n"))
	switch d.kind {
	case flowFile:
		return append(d.flowLenses(top), d.runLenses(top)...)
	case answersFile:
		return []Lens{{top, "Dry run on these answers", RunDry, "", ""}, {top, "Preview", ShowPreview, "", ""}}
	case testsFile:
		lenses := []Lens{{top, "Run all tests", RunTests, "", ""}}
		for _, test := range d.names().tests {
			switch at := test.Decl.Span.Start; {
			case test.Name == "":
			case test.Rule != nil:
				lenses = append(lenses, Lens{at, "Prove rule", RunTests, test.ID, ""})
			default:
				lenses = append(lenses, Lens{at, "Run test", RunTests, test.ID, ""}, Lens{at, "Show in preview", ShowPreview, test.ID, ""})
			}
		}
		return lenses
	case agentFile, otherFile:
		// There is nothing to run.
	}
	return nil
}

func (d *Document) flowLenses(top int) []Lens {
	bound := styled.Count(len(d.faults), "fault")
	if f := d.result.Flow; f != nil {
		bound = "At worst " + plan.Worst(f.Bound())
	}
	lenses := []Lens{
		{top, bound, ShowPlan, "", ""}, {top, "Plan", ShowPlan, "", ""}, {top, "Dry run", RunDry, "", ""}, {top, "Paths", ShowPaths, "", ""},
	}
	if slices.ContainsFunc(project.TestSuffixes[:], func(suffix string) bool {
		return d.snapshot.exists(strings.TrimSuffix(d.Buffer.File.Path, ".md") + suffix)
	}) {
		lenses = append(lenses, Lens{top, "Test", RunTests, "", ""})
	}
	return append(lenses, Lens{top, "Preview", ShowPreview, "", ""})
}

// runLenses returns those about the last real run: above the flow, and above the section of each agent that it visited.
func (d *Document) runLenses(top int) (lenses []Lens) {
	t, info := d.realTrace(), d.names().info
	if t == nil || info == nil {
		return nil
	}
	canRerun := t.Real.Dir.Reusable && !t.Real.Live
	rerun := "Rerun"
	if t.Real.Dir.Flow != d.result.Name {
		rerun += " " + t.Real.Dir.Flow
	}
	if canRerun {
		lenses = append(lenses, Lens{top, rerun, Rerun, "", ""})
	}
	for _, n := range info.Nodes {
		visits := t.visitsOf(n.Path, n.Kind)
		if n.Section == nil || len(visits) == 0 {
			continue
		}
		at := n.Section.Heading.Start
		lenses = append(lenses, Lens{at, t.Node(n.Path, n.Kind).Label(), OpenVisit, "", n.Path})
		if slices.ContainsFunc(visits, t.Real.canTry) {
			lenses = append(lenses, Lens{at, "Try this prompt", TryPrompt, "", n.Path})
		}
		if canRerun {
			lenses = append(lenses, Lens{at, rerun, Rerun, "", ""})
		}
	}
	return lenses
}
