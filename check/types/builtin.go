package types

import "github.com/combo-flows/combo/faults/source"

// The types that the language itself gives.
var (
	// FailureKind is the kind of a failed visit.
	FailureKind = Enum(source.Location{}, "provider", "timeout", "schema", "stopped", "cancelled", "condition",
		"child", "nobody", "unavailable", "empty-message", "unconverged", "too-many", "unmet", "exit")
	// Failure is the error of a failed visit.
	Failure = Object(Required("kind", FailureKind), Required("message", String))
	// Question is a card that a model writes.
	Question = Object(Optional("header", String), Required("question", String),
		Required("options", List(Object(Required("label", String), Optional("description", String)))))
	// Verdict is the output of an agent node with `verdict:`.
	Verdict = Object(Required("approved", Boolean), Optional("remarks", String))
	// CheckResult is the output of a check.
	CheckResult = Object(Required("passed", Boolean), Required("report", String))
	// CommitResult is the output of a commit.
	CommitResult = Object(Required("committed", Boolean), Optional("sha", String), Required("branch", String))
	// Confirmation is the output of a yes or no.
	Confirmation = Object(Required("yes", Boolean))
	// Ledger is the list of open obligations.
	Ledger = List(Object(Required("id", String), Required("text", String)))
	// LoopStop says why a loop ended.
	LoopStop = Enum(source.Location{}, "until", "give-up", "cap")
)

// Required returns a field that is always present.
func Required(name string, t *Type) Field { return Field{Name: name, Type: t} }

// Optional returns a field that may be absent.
func Optional(name string, t *Type) Field { return Field{Name: name, Type: t, Optional: true} }

// Ended returns how a node whose output is t reads once it has ended, with any extra fields.
func Ended(t *Type, extra ...Field) *Type {
	return Object(append([]Field{Required("ok", Boolean), Optional("output", t), Optional("error", Failure)}, extra...)...)
}

// Card returns the output of a card whose answer has type answer.
func Card(answer *Type) *Type {
	return Object(Required("answered", Boolean), Optional("answer", answer), Optional("custom", Boolean))
}
