package engine

import (
	"cmp"
	_ "embed" // for the prelude
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"github.com/combo-flows/combo/faults/styled"
)

//go:embed prelude.js
var prelude string

const (
	// maxDepth bounds the calls of a script's functions inside each other.
	maxDepth = 2000
	// maxNotes bounds the phases and logs that are sent, and maxNoteBytes each of them.
	maxNotes     = 1000
	maxNoteBytes = 2000
)

// machine is one script, as far as it has run.
type machine struct {
	*Start
	vm       *goja.Runtime
	messages *json.Encoder
	// settleCall is the prelude's `settle`.
	settleCall goja.Callable

	calls, waiting, notes int
	// result and failure are nil until the script has returned, or thrown.
	result, failure *Message
	// unhandled are the rejected promises that nothing has looked at yet.
	unhandled []*goja.Promise
}

func newMachine(start *Start, messages *json.Encoder) *machine {
	m := &machine{Start: start, vm: goja.New(), messages: messages}
	m.vm.SetMaxCallStackSize(maxDepth)
	// A comment could otherwise name a file for `eval` to read.
	m.vm.SetParserOptions(parser.WithDisableSourceMaps)
	m.vm.SetPromiseRejectionTracker(func(promise *goja.Promise, operation goja.PromiseRejectionOperation) {
		if operation == goja.PromiseRejectionReject {
			m.unhandled = append(m.unhandled, promise)
		} else {
			m.unhandled = slices.DeleteFunc(m.unhandled, func(other *goja.Promise) bool { return other == promise })
		}
	})
	return m
}

// send leaves a failure to write for the flush that ends the turn.
func (m *machine) send(message *Message) { _ = m.messages.Encode(message) }

// turn takes one step, and says where that leaves the script. It has ended only once no call is in flight.
func (m *machine) turn(step func() error) {
	if err := step(); err != nil && m.failure == nil {
		m.failure = m.explain(err)
	}
	switch {
	case m.failure != nil:
		m.send(m.failure)
	case m.waiting > 0:
		m.send(&Message{Type: Idle})
	case len(m.unhandled) > 0:
		failure := m.thrown(m.unhandled[0].Result())
		failure.Text += " (nothing awaited it)"
		m.send(failure)
	default:
		m.send(cmp.Or(m.result, &Message{Type: Failed, At: m.Path, Text: "the script awaits a promise that nothing will settle"}))
	}
}

func (m *machine) start() error {
	body, err := m.compile()
	if err != nil {
		return err
	}
	install, err := m.vm.RunScript("prelude", prelude)
	if err != nil {
		return err
	}
	drive, err := callable(install)(nil, m.vm.ToValue(m.host()), m.vm.ToValue(string(m.Args)), m.vm.ToValue(m.Cwd))
	if err != nil {
		return err
	}
	start := callable(drive.ToObject(m.vm).Get("start"))
	m.settleCall = callable(drive.ToObject(m.vm).Get("settle"))
	function, err := m.vm.RunProgram(body)
	if err == nil {
		_, err = start(nil, function)
	}
	return err
}

func callable(value goja.Value) goja.Callable {
	function, _ := goja.AssertFunction(value)
	return function
}

func (m *machine) settle(order []byte) error {
	m.waiting--
	_, err := m.settleCall(nil, m.vm.ToValue(string(order)))
	return err
}

// host is all that the prelude can reach outside the script.
func (m *machine) host() map[string]any {
	return map[string]any{
		"call": func(prompt, options, stack string) int {
			m.calls++
			m.waiting++
			m.send(&Message{Type: Call, Number: m.calls, Text: prompt, Value: json.RawMessage(options), At: m.placeIn(stack)})
			return m.calls
		},
		"note":     m.note,
		"returned": func(result string) { m.result = &Message{Type: Returned, Value: json.RawMessage(result)} },
		"failed":   m.failed,
	}
}

func (m *machine) failed(thrown goja.Value, calls []int) {
	m.failure = m.thrown(thrown)
	m.failure.Calls = calls
}

func (m *machine) note(kind, text string) {
	m.notes++
	switch {
	case m.notes <= maxNotes:
		m.send(&Message{Type: Type(kind), Text: shorten(text)})
	case m.notes == maxNotes+1:
		m.send(&Message{Type: Log, Text: fmt.Sprintf("(only the first %d lines are kept)", maxNotes)})
	}
}

func shorten(text string) string { return styled.Clip(text, maxNoteBytes) }

// explain returns the failure for an error that the script could not catch.
func (m *machine) explain(err error) *Message {
	if overflow, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		return &Message{
			Type: Failed,
			At:   m.placeIn(overflow.String()),
			Text: fmt.Sprintf("its functions call each other more than %d deep", maxDepth),
		}
	}
	if exception, ok := errors.AsType[*goja.Exception](err); ok {
		return m.thrown(exception.Value())
	}
	at, text := m.syntaxError(err)
	return &Message{Type: Failed, At: at, Text: text}
}

// thrown returns the failure for a value that the script threw.
func (m *machine) thrown(value goja.Value) *Message {
	failure := &Message{Type: Failed, At: m.Path, Text: "it threw a value that cannot be shown"}
	// Reading a value may run the script's own code, which may throw again.
	_ = m.vm.Try(func() {
		failure.Text = shorten(value.String())
		object, ok := value.(*goja.Object)
		if !ok {
			return
		}
		field := func(name string) string {
			if value := object.Get(name); value != nil {
				return value.String()
			}
			return goja.Undefined().String()
		}
		failure.At = m.placeIn(field("stack"))
		if field("name") == "AgentError" {
			failure.Kind, failure.Text = field("kind"), shorten(field("message"))
		} else if data, err := object.MarshalJSON(); object.ClassName() != "Error" && err == nil {
			failure.Text = "it threw " + shorten(string(data))
		}
	})
	return failure
}
