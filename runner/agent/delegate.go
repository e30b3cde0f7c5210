package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/combo-flows/combo/check/catalog"
)

// SubagentToolName is the tool that an agent must hold to delegate.
const SubagentToolName = "subagent"

const (
	// maxDepth is how many levels of delegates there may be below a turn.
	maxDepth = 2
	// maxTasks is the most tasks in one call, and defaultFanOut how many run at once when the agent does not say.
	maxTasks      = 16
	defaultFanOut = 4
	// maxReport is the most bytes of one delegate's answer that its parent reads.
	maxReport = 50_000
)

// task is one delegate's work. It is remembered as JSON while the call is paused.
type task struct {
	Agent string `json:"agent"`
	Task  string `json:"task"`

	Subagent   string     `json:"subagent,omitempty"`
	Checkpoint Checkpoint `json:"checkpoint,omitempty"`
	// Report is set when the task has ended, well or not.
	Report *string `json:"report,omitempty"`
}

// SubagentTool returns the `subagent` tool of this turn. At the deepest level it
// refuses, since a model that misses a tool keeps trying to call it.
func (w *Work) SubagentTool() Tool {
	var description strings.Builder
	description.WriteString("Hand tasks to other agents, and get their answers. The tasks of one call run at the same time. " +
		"An agent sees nothing but its task, so put in it all that it needs. The agents:")
	for _, agent := range w.pool.config.Roster {
		fmt.Fprintf(&description, "\n- %s: %s", agent.Name, agent.Description)
	}
	schema := fmt.Appendf(nil, `{"type":"object","properties":{"tasks":{"type":"array","minItems":1,"maxItems":%d,"items":`+
		`{"type":"object","properties":{"agent":{"type":"string"},"task":{"type":"string"}},`+
		`"required":["agent","task"],"additionalProperties":false}`+
		`}},"required":["tasks"],"additionalProperties":false}`, maxTasks)
	return Tool{Name: SubagentToolName, Description: description.String(), Schema: schema, Run: w.delegate}
}

func (w *Work) delegate(ctx context.Context, arguments json.RawMessage) (string, error) {
	if w.depth >= maxDepth {
		return "", fmt.Errorf("you are %d levels of delegation deep, and %d is the most: do this work yourself", w.depth, maxDepth)
	}
	// A call that was paused goes on from where its delegates were.
	key := fmt.Sprintf("delegates %d %.8x", len(w.Messages()), sha256.Sum256(arguments))
	var call struct {
		Tasks []*task `json:"tasks"`
	}
	if err := json.Unmarshal([]byte(cmp.Or(w.State(key), string(arguments))), &call); err != nil {
		return "", err
	}
	if err := w.assign(call.Tasks); err != nil {
		return "", err
	}
	// The parent gives up its place while it waits, or its delegates might never get one.
	w.leave()
	err := w.runTasks(ctx, call.Tasks)
	if _, paused := errors.AsType[*Pause](err); paused {
		state, _ := json.Marshal(call)
		w.Remember(key, string(state))
	} else {
		w.Remember(key, "")
	}
	// It takes a place again even after an error, since the model may be told of that and go on.
	enterErr := w.enter(ctx, func() {})
	if err = cmp.Or(err, enterErr); err != nil {
		return "", err
	}
	return reports(call.Tasks), nil
}

// assign names a subagent for each task that has none.
func (w *Work) assign(tasks []*task) error {
	for _, t := range tasks {
		if w.rostered(t.Agent) == nil {
			return fmt.Errorf("%q is not one of the agents that this tool lists, so no task was started", t.Agent)
		}
	}
	for _, t := range tasks {
		// The count starts over in each life, so a name that an earlier one gave is skipped.
		for t.Subagent == "" {
			w.subagent.delegates++
			if name := DelegateName(w.Subagent(), t.Agent, w.subagent.delegates); !w.pool.config.Transcripts.Has(name) {
				t.Subagent = name
			}
		}
	}
	return nil
}

func (w *Work) rostered(name string) *catalog.Agent {
	roster := w.pool.config.Roster
	if i := slices.IndexFunc(roster, func(a *catalog.Agent) bool { return a.Name == name }); i >= 0 {
		return roster[i]
	}
	return nil
}

// runTasks runs the tasks that have not ended. Its error is a pause, or one that stops the run.
func (w *Work) runTasks(ctx context.Context, tasks []*task) error {
	var group errgroup.Group
	group.SetLimit(cmp.Or(w.Agent.Concurrency, defaultFanOut))
	usages := make([]Usage, len(tasks))
	var trees Trees
	for i, t := range tasks {
		if t.Report != nil {
			continue
		}
		group.Go(func() error {
			leave, err := trees.Enter(ctx, w.Dir, w.writes(w.rostered(t.Agent)))
			if err != nil {
				return err
			}
			defer leave()
			usages[i], err = w.runTask(ctx, t)
			return err
		})
	}
	err := group.Wait()
	for _, usage := range usages {
		w.usage = w.usage.Add(usage)
	}
	return err
}

// writes reports whether a delegate can change the tree, itself or through delegates of its own.
func (w *Work) writes(delegate *catalog.Agent) bool {
	return delegate.Writes() && slices.ContainsFunc(w.pool.config.Roster, (*catalog.Agent).WritesItself)
}

func (w *Work) runTask(ctx context.Context, t *task) (Usage, error) {
	agent := w.rostered(t.Agent)
	child, err := w.pool.open(Spec{Name: t.Subagent, Parent: w.Subagent(), Agent: agent, Checkpoint: t.Checkpoint})
	if err != nil {
		return Usage{}, err
	}
	turn := Turn{Visit: w.Visit, Prompt: ClosePrompt(nil, t.Task), Dir: w.Dir, Model: w.delegateModel(agent), CarryOn: t.Checkpoint != ""}
	result := child.ask(ctx, turn, w)
	t.Checkpoint = result.Checkpoint
	failure, _ := outcome(result.Err)
	switch {
	case failure != nil:
		t.Report = new("This task failed: " + failure.Error())
	case result.Err == nil:
		t.Report = &result.Text
	default:
		err = result.Err
	}
	return result.Usage, cmp.Or(child.Close(), err)
}

func reports(tasks []*task) string {
	sections := make([]string, len(tasks))
	for i, t := range tasks {
		report := *t.Report
		if len(report) > maxReport {
			report = strings.ToValidUTF8(report[:maxReport], "") + fmt.Sprintf("\n[cut at %d of %d bytes]", maxReport, len(report))
		}
		sections[i] = fmt.Sprintf("## Task %d (%s)\n\n%s", i+1, t.Agent, report)
	}
	return strings.Join(sections, "\n\n")
}
