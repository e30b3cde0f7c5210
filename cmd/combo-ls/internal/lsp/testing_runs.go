package lsp

import (
	"context"
	"fmt"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/cmd/combo-ls/internal/ide"
	"github.com/combo-flows/combo/dryrun"
	"github.com/combo-flows/combo/dryrun/flowtest"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/styled"
)

// testRun is an [ide.TestRun]. `combo.runTests` answers with one for each file, in order.
type testRun struct {
	List      *testList      `json:"list,omitzero"`
	Obstacles []testMessage  `json:"obstacles,omitzero"`
	Verdicts  []verdict      `json:"verdicts,omitzero"`
	Coverage  []flowCoverage `json:"coverage,omitzero"`
	Reads     []string       `json:"reads,omitzero"`
	Text      string         `json:"text"`
}

// verdict is how a test went. It passed if it has no miss.
type verdict struct {
	ID     string        `json:"id"`
	Misses []testMessage `json:"misses,omitzero"`
	// Breached is set for a rule that `combo.breach` has a run for.
	Breached bool `json:"breached,omitzero"`
}

type testMessage struct {
	Message  string             `json:"message"`
	Location *protocol.Location `json:"location,omitzero"`
	Detail   string             `json:"detail,omitzero"`
	Sides    *sides             `json:"sides,omitzero"`
}

type sides struct {
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
}

type flowCoverage struct {
	URI   uri.URI        `json:"uri"`
	Nodes []*coveredGoal `json:"nodes"`
}

// coveredGoal is a node, or one of its branches: a case or a loop exit.
type coveredGoal struct {
	Range    protocol.Range `json:"range"`
	Reached  bool           `json:"reached"`
	Label    string         `json:"label,omitzero"`
	Branches []coveredGoal  `json:"branches,omitzero"`
}

func (m *message) runTests(ctx context.Context, arg testingArgument) ([]testRun, error) {
	choices := make([]ide.TestChoice, len(arg.Files))
	for i, file := range arg.Files {
		choices[i] = ide.TestChoice{Path: pathOf(file.URI), Only: file.Only, Except: file.Except}
		if _, isTest := project.TestedFlow(choices[i].Path); !isTest {
			return nil, fmt.Errorf("%s is not a test file", file.URI)
		}
	}
	runs, err := m.snapshot.RunTests(ctx, choices, arg.Coverage)
	shown := make([]testRun, len(runs))
	for i, run := range runs {
		shown[i] = m.testRun(run)
	}
	return shown, err
}

func (m mapper) testRun(run ide.TestRun) testRun {
	shown := testRun{List: m.testList(run.List), Reads: run.Reads, Text: run.Text}
	for _, fault := range run.Obstacles {
		shown.Obstacles = append(shown.Obstacles, m.testMessage(fault))
	}
	for _, outcome := range run.Outcomes {
		shown.Verdicts = append(shown.Verdicts, m.verdict(outcome))
	}
	for _, c := range run.Coverage {
		// A shipped flow has no URI when its copy cannot be written.
		if covered := m.flowCoverage(c); covered.URI != "" {
			shown.Coverage = append(shown.Coverage, covered)
		}
	}
	return shown
}

func (m mapper) verdict(outcome flowtest.Outcome) verdict {
	v := verdict{ID: outcome.Test.ID, Breached: outcome.Breach != nil}
	for _, miss := range outcome.Misses {
		shown := m.testMessage(miss.AsFaults()[0])
		shown.Detail = styled.Escape(miss.Detail)
		if miss.Sides != nil {
			shown.Sides = &sides{styled.Escape(miss.Sides.Expected), styled.Escape(miss.Sides.Actual)}
		}
		v.Misses = append(v.Misses, shown)
	}
	return v
}

func (m mapper) testMessage(fault faults.Fault) testMessage {
	shown := testMessage{Message: styled.EscapeLine(fault.Message)}
	if fault.Hint != "" {
		shown.Message += "; " + styled.EscapeLine(fault.Hint)
	}
	if fault.File == nil {
		return shown
	}
	if at := m.location(fault.Location); at.URI != "" {
		shown.Location = &at
	}
	return shown
}

func (m mapper) flowCoverage(c flowtest.Coverage) flowCoverage {
	missed := map[dryrun.Goal]bool{}
	for _, goal := range c.Missed {
		missed[goal] = true
	}
	covered := flowCoverage{URI: m.uriOfFile(c.File)}
	for _, goal := range c.Goals {
		shown := coveredGoal{Range: m.rangeAt(goal.Location()), Reached: !missed[goal]}
		if goal.Kind() == dryrun.NodeGoal {
			covered.Nodes = append(covered.Nodes, &shown)
			continue
		}
		// The path would be the one from the tested flow, which may be a caller.
		shown.Label = goal.Site.ID + strings.TrimPrefix(goal.String(), goal.Site.Path)
		node := covered.Nodes[len(covered.Nodes)-1]
		node.Branches = append(node.Branches, shown)
	}
	return covered
}
