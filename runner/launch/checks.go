package launch

import (
	"context"
	"errors"
	"fmt"

	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/process"
)

// checks runs scripts as they were at launch.
type checks struct {
	run     *Run
	scripts map[string]string
}

func (c checks) Check(ctx context.Context, check runner.Check) (bool, string, error) {
	content, ok := c.scripts[check.Script]
	if !ok {
		return false, "", fmt.Errorf("the snapshot in %s lacks the script %s", c.run.Dir.Path, check.Script)
	}
	vars := map[string]string{"COMBO_ROOT": c.run.Dir.Tree(), "COMBO_INPUT": check.Input}
	if check.Item != nil {
		vars["COMBO_ITEM"] = *check.Item
	}
	script := process.Script{Path: check.Script, Content: content, Dir: check.Dir, Vars: vars, Timeout: check.Timeout}
	passed, report, err := c.run.processes.Check(ctx, script)
	report = c.run.redact(report)
	if errors.Is(err, process.ErrTimeout) {
		return false, "", &agent.Failure{Kind: agent.Timeout, Message: timedOut(check, report)}
	}
	return passed, report, c.run.unavailable(ctx, err)
}

func timedOut(check runner.Check, report string) string {
	message := fmt.Sprintf("%s did not end within %s", check.Script, check.Timeout)
	if report != "" {
		message += "; its output so far:\n" + report
	}
	return message
}
