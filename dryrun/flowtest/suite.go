package flowtest

import (
	"context"
	"runtime"
	"slices"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/dryrun"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/sites"
)

// Suite is one test file.
type Suite struct {
	project.TestFile
	// Faults are the file's own. It has no Tests when there are any, or when its flow has some.
	Faults []faults.Fault
	Tests  []*Test
	// Outcomes, which leave out each Result, and Coverage are set by [Suite.Run].
	Outcomes []Outcome
	Coverage Coverage

	tree *sites.Tree
}

// Load checks a test file against its flow.
func Load(file project.TestFile) *Suite {
	s := &Suite{TestFile: file}
	start := file.File.At(source.Span{})
	switch {
	case file.Flow.Entry == nil:
		s.Faults = []faults.Fault{{
			Code: faults.UnknownFlow, Location: start, Message: "there is no flow `" + file.Flow.Name + "` for these tests",
			Hint: "a test file is named after the flow beside it",
		}}
	case file.Flow.Flow != nil:
		s.tree = sites.Of(file.Flow.Flow)
		s.Tests, s.Faults = Parse(s.tree, file.File)
	}
	return s
}

// Run runs the tests, on every processor, and then proves the rules.
func (s *Suite) Run(ctx context.Context) {
	if len(s.Tests) == 0 {
		return
	}
	s.Outcomes = make([]Outcome, len(s.Tests))
	reached := make([]dryrun.Coverage, len(s.Tests))
	runner.Together(len(s.Tests), runtime.GOMAXPROCS(0), func(i int) {
		if s.Tests[i].Rule != nil {
			return
		}
		s.Outcomes[i] = s.Tests[i].Run(ctx)
		reached[i] = dryrun.Coverage{}
		if result := s.Outcomes[i].Result; result != nil {
			reached[i].Add(s.tree, result.Journal...)
		}
		// A journal can be large, and a file can have many tests.
		s.Outcomes[i].Result = nil
	})
	// A search can take hundreds of megabytes, so only one is made at a time.
	for i, test := range s.Tests {
		if test.Rule != nil {
			s.Outcomes[i] = test.Run(ctx)
		}
	}
	for _, goal := range dryrun.Goals(s.tree) {
		if goal.Site.Call() != nil {
			continue
		}
		s.Coverage.Goals = append(s.Coverage.Goals, goal)
		if !slices.ContainsFunc(reached, func(c dryrun.Coverage) bool { return c[goal] }) {
			s.Coverage.Missed = append(s.Coverage.Missed, goal)
		}
	}
}

// Obstacles returns what keeps the tests from running: the faults of the flow, or of the file.
func (s *Suite) Obstacles() []faults.Fault {
	if s.Faults != nil {
		return s.Faults
	}
	return s.Flow.Faults
}

// Coverage is what tests reach of a flow's own file. The flows that it calls have their own tests, and rules do not count.
type Coverage struct{ Goals, Missed []dryrun.Goal }

// Count counts the goals of one kind.
func (c Coverage) Count(kind dryrun.GoalKind) (reached, all int) {
	count := func(goals []dryrun.Goal) int {
		return len(slices.DeleteFunc(slices.Clone(goals), func(g dryrun.Goal) bool { return g.Kind() != kind }))
	}
	return count(c.Goals) - count(c.Missed), count(c.Goals)
}
