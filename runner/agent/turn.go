package agent

import (
	"context"
	"errors"
	"slices"
	"time"
)

// run takes a turn from the queue to its checkpoint.
func (w *Work) run(ctx context.Context) Result {
	var result Result
	err := w.start(ctx)
	if err == nil {
		began := time.Now()
		w.billed = began
		var reply Reply
		w.openSteers()
		reply, err = w.subagent.driver.Run(ctx, w)
		w.dropSteers()
		result.Text, result.Value = reply.Text, reply.Value
		w.leave()
		w.usage.Turns++
		w.usage.WallMs = Milliseconds(time.Since(began))
		err = w.finish(w.explain(ctx, err))
	} else {
		w.leave()
		w.usage = Usage{}
		err = w.explain(ctx, err)
	}
	result.Model = w.model
	result.Usage = w.usage
	result.Checkpoint = w.subagent.spec.Checkpoint
	result.Err = err

	failure, paused := outcome(err)
	if err != nil && failure == nil {
		w.pool.Halt(err)
	}
	if err != nil && failure == nil && paused == "" {
		failure = &Failure{Stopped, err.Error()}
	}
	w.Emit(Event{Type: TurnEnded, Model: w.model, Usage: new(w.usage), Error: failure, Paused: paused})
	return result
}

// start waits for the turn's place, and adds its prompt to the conversation.
func (w *Work) start(ctx context.Context) error {
	if err := w.enter(ctx, func() { w.Emit(Event{Type: TurnQueued}) }); err != nil {
		return err
	}
	err := w.pool.admit()
	if err == nil && w.subagent.conversation == nil {
		w.subagent.conversation, err = openConversation(w.pool.config.Transcripts, w.subagent.spec)
	}
	if err != nil {
		return err
	}
	paused := w.subagent.conversation.pausedTurn
	w.CarryOn = w.CarryOn && paused != nil && paused.Visit == w.Visit
	w.Emit(Event{Type: TurnStarted, Model: w.model})
	w.subagent.conversation.write(Entry{Type: TurnEntry, Visit: w.Visit, Model: w.model})
	if !w.CarryOn {
		for _, call := range Unanswered(w.Messages()) {
			w.Add(call.Return("", errors.New("the turn ended before this call returned")))
		}
		w.addPrompt()
	}
	return w.subagent.conversation.err
}

func (w *Work) addPrompt() {
	// Secrets go first, since a composer measures and compares the text.
	w.Prompt = w.pool.redact(w.Prompt)
	w.Parts = slices.Clone(w.Parts)
	for i, part := range w.Parts {
		w.Parts[i].Text = w.pool.redact(part.Text)
	}
	message := Message{Role: UserRole, Text: w.Prompt}
	if composer, ok := w.subagent.driver.(Composer); ok {
		message = composer.Compose(w)
	}
	w.Asked = message.Text
	w.Add(message)
}

// finish records the end of a turn. It returns err, unless that cannot be done.
func (w *Work) finish(err error) error {
	failure, paused := outcome(err)
	w.subagent.conversation.write(Entry{Type: TurnEndEntry, Visit: w.Visit, Usage: new(w.usage), Error: failure, Paused: paused})
	checkpoint, writeErr := w.subagent.conversation.checkpoint()
	if writeErr != nil {
		return writeErr
	}
	w.subagent.spec.Checkpoint = checkpoint
	return err
}

// explain turns a driver's error into the turn's.
func (w *Work) explain(ctx context.Context, err error) error {
	failure, _ := outcome(err)
	if ctx.Err() != nil && (failure != nil || errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx))) {
		return interruption(ctx)
	}
	if failure != nil {
		return &Failure{failure.Kind, w.pool.redact(failure.Message)}
	}
	if pause, ok := errors.AsType[*Pause](err); ok {
		return &Pause{pause.Reason, w.pool.redact(pause.Message)}
	}
	return err
}

func outcome(err error) (*Failure, Reason) {
	if pause, ok := errors.AsType[*Pause](err); ok {
		return nil, pause.Reason
	}
	failure, _ := errors.AsType[*Failure](err)
	return failure, ""
}

// enter takes a place under the limit, and runs the clock. It calls queued if it has to wait.
func (w *Work) enter(ctx context.Context, queued func()) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if places := w.pool.config.Limit.places; !places.TryAcquire(1) {
		queued()
		if err := places.Acquire(ctx, 1); err != nil {
			return err
		}
	}
	w.entered = time.Now()
	w.clock.run(1)
	return nil
}

// leave gives up the turn's place, if it has one.
func (w *Work) leave() {
	if w.entered.IsZero() {
		return
	}
	w.usage.BusyMs += Milliseconds(time.Since(w.entered))
	w.entered = time.Time{}
	w.clock.run(-1)
	w.pool.config.Limit.places.Release(1)
}
