// Package types is the type model of flows, with its JSON Schema, and the validation and printing of
// values.
//
// A [Type] has a [Kind]: text, a string, a number, a boolean, an enum, a list or an object. Text is an
// agent's prose, which is read whole and never by a condition. Types are immutable and share their
// parts. [Enum], [List] and [Object] build them, and [Same] compares two at once, whatever their size.
// builtin.go has the language's own, such as [Ended], which is how a later node sees an earlier one.
//
// A value is what encoding/json gives: string, float64, bool, []any or map[string]any. An absent field
// is left out, never nil. [Type.JSONSchema] tells a model what to give, validate.go judges what it
// gave and says why not in a [Mismatch], and [Show] writes a value for a prompt.
//
// A nil *Type is the type of a mistake, about which nothing more is said. Only a flow with faults has
// one, whole or as a part: see [Type.Partial].
//
// Start with types.go.
package types
