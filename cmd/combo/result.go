package main

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
)

func requireFlag(cmd *cobra.Command, into *string) {
	cmd.Flags().StringVar(into, "require", "", "exit with 4 unless this `condition` on the output holds, as in output.approved")
}

// requirement types the condition of --require, or refuses it with its faults. It is nil without that flag.
func (a *app) requirement(cmd *cobra.Command, f *flow.Flow, condition, format string) (*runner.Requirement, error) {
	if !cmd.Flags().Changed("require") {
		return nil, nil
	}
	required, found := runner.Require(f, condition)
	if found != nil {
		return nil, a.refuse(found, format)
	}
	return required, nil
}

// notRun reports an error that came before a run could start or resume.
func (a *app) notRun(err error, format string) error {
	if errors.As(err, new(*runner.BadValue)) {
		return usageError{err}
	}
	if refusal, ok := errors.AsType[*runner.Refusal](err); ok && format == formatJSON {
		return a.printJSON(struct {
			OK      bool   `json:"ok"`
			Refused string `json:"refused"`
		}{false, refusal.Why}, false)
	}
	return err
}

// runResult is how a run ended, as the JSON of `dry-run`, `run` and `resume` starts.
type runResult struct {
	OK     bool            `json:"ok"`
	Output json.RawMessage `json:"output,omitempty"`
	journal.Setback
	Unscripted string `json:"unscripted,omitempty"`
	// Unmet says why the output does not meet --require.
	Unmet    string             `json:"unmet,omitempty"`
	Absorbed []journal.Absorbed `json:"absorbed,omitempty"`
	Unlanded []journal.Copy     `json:"unlanded,omitempty"`
	Usage    agent.Usage        `json:"usage"`
}

// resultOf returns the result of a life that ended so. unmet is as [launch.Result.Unmet].
func resultOf(f *flow.Flow, end *journal.RunEnd, unmet string) runResult {
	r := runResult{OK: end.OK, Setback: end.Setback, Unmet: unmet, Absorbed: end.Absorbed, Unlanded: end.Unlanded, Usage: end.Usage}
	if end.Output != nil {
		r.Output = types.Marshal(end.Output, f.Output(), "")
	}
	return r
}

// status returns the command's error, which is nil when the run passed.
func (r runResult) status() error {
	switch {
	case r.Paused != "":
		return exitPaused
	case r.Unmet != "":
		return exitUnmet
	}
	return failedUnless(r.OK)
}

// printOutput prints a run's output, a string bare, if it has one.
func (a *app) printOutput(f *flow.Flow, output any) {
	if output != nil {
		a.stdout.Printf("%s\n", strings.TrimSuffix(types.Show(output, f.Output()), "\n"))
	}
}
