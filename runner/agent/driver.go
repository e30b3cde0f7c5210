package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/combo-flows/combo/check/catalog"
)

// Driver is one way to run a turn, such as our own loop or another program. It
// keeps what it must remember in the [Work], and is safe for concurrent use.
type Driver interface {
	// Model names the model that would run a turn.
	Model(agent *catalog.Agent, turn Turn) string
	// Run takes a turn to its end, or until ctx is done. Its error is as [Result.Err].
	Run(ctx context.Context, work *Work) (Reply, error)
}

// Composer is a [Driver] that words a turn's message itself, since it knows what its model still has of the conversation.
type Composer interface {
	Driver
	// Compose returns the message that asks the turn's prompt.
	Compose(work *Work) Message
}

// Reply is a turn's answer: Text when it is untyped, else Value.
type Reply struct {
	Text  string
	Value any
}

// Work is a turn as its [Driver] sees it. The prompt is already in the
// conversation, and CarryOn is set only when it was there before. Emit and
// Remaining may be called from any goroutine, and the other methods from one at a time.
type Work struct {
	Turn
	Agent *catalog.Agent
	// Asked is the text of the message that holds the prompt. It is empty when the turn carries on.
	Asked string

	pool     *Pool
	subagent *subagent
	// model is the one in use, and ownModel the one that the turn was given.
	model, ownModel string
	// chosenModel is what a flag, node or flow chose for the turn that was asked for directly. It holds at every depth.
	chosenModel string
	// depth is 0 for a turn that was asked for directly, and 1 for its delegates.
	depth    int
	clock    *clock
	requests *allowance
	// entered is when the turn took its place under the limit. It is zero while it has none.
	entered time.Time
	// billed is when the turn began, or last recorded a request.
	billed time.Time
	usage  Usage
	steers steers
}

// Subagent returns the name of the subagent whose turn this is.
func (w *Work) Subagent() string { return w.subagent.spec.Name }

// Remembers is that of the subagent's [Spec].
func (w *Work) Remembers() bool { return w.subagent.spec.Remembers }

// Messages returns the conversation so far, which the caller must not change.
func (w *Work) Messages() []Message { return slices.Clip(w.subagent.conversation.messages) }

// Add appends a message to the conversation and its transcript. A write that
// fails is reported by the next [Work.Admit], and by the turn's result.
func (w *Work) Add(message Message) {
	message.Text = w.pool.redact(message.Text)
	message.Thinking = w.pool.redact(message.Thinking)
	if message.Echo != nil {
		message.Echo = []byte(w.pool.redact(string(message.Echo)))
	}
	message.Calls = slices.Clone(message.Calls)
	for i, call := range message.Calls {
		message.Calls[i].Arguments = w.pool.redact(call.Arguments)
	}
	w.subagent.conversation.write(Entry{Type: MessageEntry, Message: &message})
}

// Compact replaces the messages with one from the user. The transcript keeps them.
func (w *Work) Compact(summary string) {
	w.Emit(Event{Type: Compacted, Text: fmt.Sprintf("%d messages were replaced by a summary", len(w.Messages()))})
	w.subagent.conversation.write(Entry{Type: CompactionEntry, Text: w.pool.redact(summary)})
}

// ChangeModel says that the turn goes on with another model, and why. What it spends from here on is that model's.
func (w *Work) ChangeModel(model, why string) {
	w.model = model
	w.Emit(Event{Type: ModelChanged, Model: model, Text: why})
	w.subagent.conversation.write(Entry{Type: ModelEntry, Model: model, Text: w.pool.redact(why)})
}

// State returns what was last remembered under a key, in this turn or an earlier one.
func (w *Work) State(key string) string { return w.subagent.conversation.state[key] }

// Remember keeps a value with the conversation, such as another program's session id.
func (w *Work) Remember(key, value string) {
	value = w.pool.redact(value)
	if w.State(key) != value {
		w.subagent.conversation.write(Entry{Type: StateEntry, Key: key, Text: value})
	}
}

// Admit must be called once before each request to a model, which it counts. The turn must end with its error.
func (w *Work) Admit() error {
	if err := w.Halted(); err != nil {
		return err
	}
	if !w.requests.take() {
		return w.RequestsSpent()
	}
	return nil
}

// Halted is [Work.Admit] for a request that no model answers, which is not counted.
func (w *Work) Halted() error {
	if w.subagent.conversation.err != nil {
		return w.subagent.conversation.err
	}
	return w.pool.admit()
}

// Spend must be called with each request's usage as it arrives. The turn must end with its error.
func (w *Work) Spend(usage Usage) error { return w.spend(usage, nil) }

// SpendUnfinished is [Work.Spend] for a request that broke off before its last
// figures. The guess at the rest counts against the budget, and in no usage.
func (w *Work) SpendUnfinished(reported, guess Usage) error { return w.spend(reported, &guess) }

func (w *Work) spend(usage Usage, guess *Usage) error {
	w.usage = w.usage.Add(usage)
	w.pool.config.Cap.spend(w.model, usage, guess)
	w.Emit(Event{Type: RequestEnded, Model: w.model, Usage: &usage})
	if w.pool.config.Record == nil {
		return nil
	}
	request := Request{
		Visit: w.Visit, Subagent: w.subagent.spec.Name, Parent: w.subagent.spec.Parent, Model: w.model, Usage: usage, Guess: guess,
	}
	if request.Parent != "" {
		// A delegate's turn has no end in the journal, so each of its requests carries the time since the last.
		request.Usage.WallMs = Milliseconds(time.Since(w.billed))
		request.Usage.BusyMs = request.Usage.WallMs
		w.billed = time.Now()
	}
	if w.model != w.ownModel {
		request.InPlaceOf = w.ownModel
	}
	return w.pool.config.Record(request)
}

// Remaining returns what is left of the turn's bound.
func (w *Work) Remaining() time.Duration { return w.clock.remaining() }

// maxEventText is the most bytes of text in an event that is no delta. The transcript has the rest.
const maxEventText = 2000

// Emit sends an event of this turn to the displays.
func (w *Work) Emit(event Event) {
	if w.pool.config.Events == nil {
		return
	}
	event.Subagent = w.subagent.spec.Name
	event.Visit = w.Visit
	event.Text = w.pool.redact(event.Text)
	if event.IsDelta() {
		event.After = int(w.subagent.conversation.last.Load())
	} else if len(event.Text) > maxEventText {
		event.Text = strings.ToValidUTF8(event.Text[:maxEventText], "") + "…"
	}
	w.pool.config.Events.Emit(event)
}
