package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/combo-flows/combo/dryrun/flowtest"
	"github.com/combo-flows/combo/dryrun/show"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/render"
	"github.com/combo-flows/combo/faults/styled"
)

func (a *app) testCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "test [flow, test file or folder]...",
		Short:             "Run the tests of flows, with no model",
		Long:              "Run the <flow>.test.yaml files beside flows. With no argument, run all of the project's.\nNo model is called.",
		Example:           "  combo test\n  combo test triage --coverage\n  combo test --format junit > flows.xml",
		ValidArgsFunction: completeAnyFlows,
	}
	coverage := cmd.Flags().Bool("coverage", false, "show the nodes, cases and loop exits that no test reaches")
	format := formatFlag(cmd, "junit")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		suites, err := runSuites(cmd.Context(), args)
		if err != nil {
			return err
		}
		document := flowtest.Describe(suites, *coverage)
		switch *format {
		case formatJSON:
			err = a.stdout.JSON(document)
		case "junit":
			var text []byte
			text, err = flowtest.JUnit(suites)
			a.stdout.Printf("%s", text)
		default:
			a.stdout.Lines(append(suiteLines(suites, *coverage), testsVerdict(document))...)
		}
		if err != nil {
			return err
		}
		return failedUnless(document.OK)
	}
	return cmd
}

func runSuites(ctx context.Context, args []string) ([]*flowtest.Suite, error) {
	p, err := openProject()
	if err != nil {
		return nil, err
	}
	files, err := p.Tests(args...)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, errors.New("there is no test file; `combo paths <flow> --save .pi/flows/<flow>.test.yaml` writes a first one")
	}
	suites := make([]*flowtest.Suite, len(files))
	for i, file := range files {
		suites[i] = flowtest.Load(file)
		suites[i].Run(ctx)
	}
	return suites, nil
}

func suiteLines(suites []*flowtest.Suite, coverage bool) (lines []styled.Line) {
	for _, suite := range suites {
		lines = append(lines, styled.New(styled.Strong, faults.ShortPath(suite.File.Path)))
		lines = append(lines, render.Text(suite.Obstacles())...)
		for _, outcome := range suite.Outcomes {
			lines = append(lines, show.Test(outcome)...)
		}
		if coverage && len(suite.Outcomes) > 0 {
			lines = append(lines, show.Coverage(suite.Coverage)...)
		}
		if lines[len(lines)-1] != nil {
			lines = append(lines, nil)
		}
	}
	return lines
}

func testsVerdict(d flowtest.Document) styled.Line {
	text := fmt.Sprintf("%d passed, %d failed", d.Passed, d.Failed)
	if len(d.Faults) > 0 {
		text += ", and " + styled.Count(len(d.Faults), "fault") + " kept other tests from running"
	}
	if d.OK {
		return styled.New(styled.Good, text)
	}
	return styled.New(styled.Bad, text)
}
