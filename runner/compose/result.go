package compose

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/combo-flows/combo/runner/agent"
)

// Result is how a turn or a workflow ended.
type Result struct {
	// Name is who answered: a subagent, such as "scout#2". It is empty for a [FanOut].
	Name string
	// Text is the answer, and what the next step reads. For a typed answer it is Value as JSON.
	Text  string
	Value any
	// Model ran the turn. It is empty for a workflow of several.
	Model string
	// Visit is what the run's journal calls the turn. It is empty for a workflow of several, and outside a run.
	Visit string
	// Usage counts all the parts, failed ones too. Its WallMs is the whole's own.
	Usage agent.Usage
	// Err is nil, an [*agent.Failure], an [*agent.Pause], or why the work could not be done at all.
	Err error
	// Parts are the results that this one was made from, in order. A turn has none.
	Parts []Result
}

// Kind returns the kind of the failure. It is empty unless Err is one.
func (r Result) Kind() agent.Kind {
	if failure, ok := errors.AsType[*agent.Failure](r.Err); ok {
		return failure.Kind
	}
	return ""
}

// Halted reports whether no work may follow: Err is a pause or an error, and not a model's failure.
func (r Result) Halted() bool { return r.Err != nil && r.Kind() == "" }

// Decode stores a typed answer in what into points to, as [json.Unmarshal] does. It returns Err, if there is one.
func (r Result) Decode(into any) error {
	if r.Err != nil {
		return r.Err
	}
	data, err := json.Marshal(r.Value)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// Join lays results out for a reader, each under a numbered heading. One that failed is marked, and says why.
func Join(results []Result) string {
	var text strings.Builder
	for i, r := range results {
		if i > 0 {
			text.WriteString("\n\n")
		}
		fmt.Fprintf(&text, "## %d. %s", i+1, cmp.Or(r.Name, "branch"))
		body := strings.TrimSpace(r.Text)
		if r.Err != nil {
			text.WriteString(" (failed)")
			body = strings.TrimSpace(r.Err.Error() + "\n\n" + body)
		}
		text.WriteString("\n\n")
		text.WriteString(cmp.Or(body, "(no output)"))
	}
	return text.String()
}

// Sum returns the result of work that began then and was made of parts: their
// usage, and the last one's answer or error.
func Sum(began time.Time, parts ...Result) Result {
	whole := Result{Parts: parts}
	for _, part := range parts {
		whole.Name, whole.Text, whole.Value, whole.Err = part.Name, part.Text, part.Value, part.Err
		whole.Usage = whole.Usage.Add(part.Usage)
	}
	whole.Usage.WallMs = agent.Milliseconds(time.Since(began))
	return whole
}

func failure(kind agent.Kind, format string, args ...any) error {
	return &agent.Failure{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

func notStarted() error { return failure(agent.Stopped, "it was stopped before it started") }

// Culprits returns the visits of the failed turns that the result's own failure comes from. A failure that the
// workflow went on from, as a [Reduce] does, is not among them, nor one after which its subagent answered.
func (r Result) Culprits() (visits []string) {
	if r.Err == nil {
		return nil
	}
	if r.Visit != "" {
		return []string{r.Visit}
	}
	for i, part := range r.Parts {
		recovers := func(later Result) bool { return part.Visit != "" && later.Err == nil && later.Name == part.Name }
		if part.Err != nil && !slices.ContainsFunc(r.Parts[i+1:], recovers) {
			visits = append(visits, part.Culprits()...)
		}
	}
	return visits
}

// AfterClosing calls end, and takes its error unless the result has one already.
func (r *Result) AfterClosing(end func() error) {
	err := end()
	if r.Err == nil {
		r.Err = err
	}
}
