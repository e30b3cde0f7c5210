package flowtest

import (
	"context"
	"runtime"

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
	// Outcomes, which leave out each Result, and the coverage are set by [Suite.Run].
	Outcomes []Outcome
	// Coverage is that of the flow's own file. Callees has that of each flow that it calls, which has tests of its own.
	Coverage Coverage
	Callees  []Coverage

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
	s.Coverage, s.Callees = cover(s.tree, reached)
}

// Obstacles returns what keeps the tests from running: the faults of the flow, or of the file.
func (s *Suite) Obstacles() []faults.Fault {
	if s.Faults != nil {
		return s.Faults
	}
	return s.Flow.Faults
}
