package show

import (
	"fmt"
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/dryrun"
	"github.com/combo-flows/combo/dryrun/answers"
	"github.com/combo-flows/combo/faults/render"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/agent"
)

// Paths draws the endings that a flow decides and success, each with its answers,
// then the other failures and what was not reached.
func Paths(f *flow.Flow, report *dryrun.Report) (lines []styled.Line) {
	var others []dryrun.Ending
	// above holds the answers of the ending that was drawn last.
	var above []*answers.Entry
	for _, ending := range report.Endings {
		switch {
		case !ending.OK && !ending.Decided():
			others = append(others, ending)
		case ending.End == nil:
			lines = append(lines, titleOf(ending), faint("  no answers are shown, since those of the endings above used up the budget"), nil)
			above = nil
		default:
			lines = append(lines, shown(f, ending, report.ReadsInput)...)
			lines = append(lines, answersAfter(above, ending.Answers.Entries)...)
			lines = append(lines, nil)
			above = ending.Answers.Entries
		}
	}
	return slices.Concat(lines, failuresFromOutside(others), unreached(report), verdict(f, report))
}

func titleOf(ending dryrun.Ending) styled.Line {
	if ending.OK {
		return good("success")
	}
	return bad(ending.String()).Add(styled.Faint, "  "+render.Place(ending.Culprit))
}

// shown draws an ending that has a run, all but its answers.
func shown(f *flow.Flow, ending dryrun.Ending, withInput bool) []styled.Line {
	lines := []styled.Line{titleOf(ending)}
	if !ending.OK {
		lines = append(lines, styled.Lines(styled.Plain, "  ", ending.End.Error.Message)...)
	}
	if withInput {
		lines = append(lines, faint("    # with the input "+answers.Brief(ending.Input, f.Input)))
	}
	return lines
}

// answersAfter draws the answers of an ending. If they begin with very many of those above, it says so in one line.
func answersAfter(above, entries []*answers.Entry) (lines []styled.Line) {
	const mostRepeated = 100
	same := 0
	for same < min(len(above), len(entries)) && above[same] == entries[same] {
		same++
	}
	if same > mostRepeated {
		// The last of them is drawn, to show where the two runs part.
		lines = append(lines, faint("    # as in the ending above, up to:"))
		entries = entries[same-1:]
	}
	rest := &answers.Set{Entries: entries}
	return append(lines, styled.Lines(styled.Faint, "", strings.TrimSuffix(rest.Brief("    "), "\n"))...)
}

// failuresFromOutside gives one line to the failures of models, and one to each other node. The endings are sorted by node.
func failuresFromOutside(endings []dryrun.Ending) (lines []styled.Line) {
	var turns []string
	for len(endings) > 0 {
		site := endings[0].Site
		var kinds []string
		for ; len(endings) > 0 && endings[0].Site == site; endings = endings[1:] {
			kinds = append(kinds, strings.Replace(string(endings[0].Kind), string(agent.Stopped), "stopped (declined)", 1))
		}
		if site.Kind() == flow.KindAgent {
			turns = append(turns, site.Path)
		} else {
			lines = append(lines, bad(strings.Join(kinds, " or ")+" at "+site.Path))
		}
	}
	if turns != nil {
		lines = append(lines, bad("a failed turn (provider, timeout or schema) at "+strings.Join(turns, ", ")))
	}
	if lines != nil {
		lines = append(lines, nil)
	}
	return lines
}

func unreached(report *dryrun.Report) (lines []styled.Line) {
	word := "unreachable"
	if len(report.Doubts) > 0 {
		word = "not reached"
	}
	for _, goal := range report.Missed() {
		lines = append(lines, missed(word+": ", goal))
	}
	if lines != nil {
		lines = append(lines, nil)
	}
	return lines
}

// missed warns of a goal, and says where it is written.
func missed(words string, goal dryrun.Goal) styled.Line {
	return styled.New(styled.Warning, "! ").Add(styled.Plain, words+goal.String()).Add(styled.Faint, "  "+render.Place(goal.Location()))
}

func verdict(f *flow.Flow, report *dryrun.Report) []styled.Line {
	found := fmt.Sprintf("%s can end in %s", f.Name, styled.Count(len(report.Endings), "way"))
	if !slices.ContainsFunc(report.Endings, func(e dryrun.Ending) bool { return e.OK }) {
		found += ", and none is success"
	}
	if len(report.Doubts) == 0 {
		return []styled.Line{styled.New(styled.Plain, found+". The search was exhaustive.")}
	}
	first := styled.New(styled.Plain, found+". There may be more, since the search was ")
	lines := []styled.Line{first.Add(styled.Warning, "not exhaustive").Add(styled.Plain, ":")}
	for _, doubt := range report.Doubts {
		lines = append(lines, styled.New(styled.Plain, "  "+doubt))
	}
	return lines
}
