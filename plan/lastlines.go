package plan

import (
	"strings"

	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/journal"
)

// LastLines says what a run absorbed and left on branches, and why it did not pass.
// unmet is why its output does not meet a requirement, if so. There may be no line.
func LastLines(end *journal.RunEnd, unmet string) (lines []styled.Line) {
	for _, absorbed := range end.Absorbed {
		lines = append(lines, styled.New(styled.Warning, "! ").Add(styled.Plain, absorbed.String()))
	}
	for _, c := range end.Unlanded {
		lines = append(lines, styled.New(styled.Warning, "! ").Add(styled.Plain, c.Path+" did not land; its work is on the branch "+c.Branch))
	}
	bad := styled.New(styled.Bad, "✗ ")
	switch {
	case end.Error != nil:
		// What git or a script printed may take several lines.
		first, rest, _ := strings.Cut(end.Error.Error(), "\n")
		lines = append(lines, bad.Add(styled.Plain, end.Path+": "+first))
		return append(lines, styled.Lines(styled.Plain, "    ", rest)...)
	case end.Paused != "":
		return append(lines, styled.New(styled.Warning, "paused ("+string(end.Paused)+") ").Add(styled.Plain, "at "+end.Path+": "+end.Why))
	case unmet != "":
		return append(lines, bad.Add(styled.Plain, "the run ended well, but --require "+unmet))
	}
	return lines
}
