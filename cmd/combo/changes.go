package main

import (
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/launch"
)

// changeLines say what a run has done to its tree.
func changeLines(changes launch.Changes) (lines []styled.Line) {
	if len(changes.Changed) > 0 {
		label := "changed " + styled.Count(len(changes.Changed), "file") + ": "
		lines = append(lines, styled.New(styled.Faint, label).Add(styled.Plain, styled.FirstOf(changes.Changed, launch.MostPaths)))
	}
	for _, warning := range changes.Warnings() {
		lines = append(lines, styled.New(styled.Warning, "! ").Add(styled.Plain, warning))
	}
	if changes.Branch != "" && len(changes.Changed) > 0 {
		lines = append(lines, styled.New(styled.Plain, "Its work is on the branch ").Add(styled.Accent, changes.Branch))
	}
	return lines
}
