package main

import (
	"github.com/spf13/cobra"

	"github.com/combo-flows/combo/check"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/plan"
)

func (a *app) flowsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "flows",
		Short: "List the flows that are found, and where",
		Long:  "List the flows that are found: where each is from, what it shadows, its worst case, and any faults.",
		Args:  cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
	}
	format := formatFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error { return a.listFlows(*format) }
	return cmd
}

type listedFlow struct {
	listed
	Input string `json:"input,omitempty"`
}

func (a *app) listFlows(format string) error {
	p, err := openProject()
	if err != nil {
		return err
	}
	results, err := p.Flows()
	if err != nil {
		return err
	}
	out := struct {
		OK    bool         `json:"ok"`
		Flows []listedFlow `json:"flows"`
	}{OK: true}
	rows := headings("flow", "from", "takes", "at most", "")
	for _, result := range results {
		f, worst := listFlow(result), ""
		if f.OK {
			worst = plan.Worst(*f.Bounds)
		}
		out.OK = out.OK && f.OK
		out.Flows = append(out.Flows, f)
		rows = append(rows, f.rows(f.Input, worst)...)
	}
	if format == formatJSON {
		return a.printJSON(out, out.OK)
	}
	a.stdout.Lines(styled.Table(rows)...)
	return failedUnless(out.OK)
}

func listFlow(result *check.Result) listedFlow {
	f := listedFlow{listed: listed{checkedFile: checkedFlowFile(result, nil), Origin: result.Entry.Folder.Origin}}
	for hidden := result.Entry.Shadows; hidden != nil; hidden = hidden.Shadows {
		f.Shadows = append(f.Shadows, faults.ShortPath(hidden.Path))
	}
	if f.OK {
		f.Description = result.Flow.Description
		f.Input = result.Flow.Input.Brief(30)
	}
	return f
}
