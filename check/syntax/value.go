package syntax

import (
	"math"
	"strings"

	"github.com/combo-flows/combo/faults/source"
)

// Kind is what a YAML value is, by the 1.2 core schema.
type Kind uint8

// The kinds of value.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Map
)

// Style is how a value is written.
type Style uint8

// The styles. A collection is Inline or Block; a scalar is any but Inline.
const (
	Plain Style = iota
	SingleQuoted
	DoubleQuoted
	Block
	Inline
)

// Value is a YAML value. An alias has its own Span and shares the parts of its anchor.
type Value struct {
	Kind  Kind
	Style Style
	// Span is the value as written, quotes and brackets included. It is empty for
	// a key with nothing after it.
	Span source.Span
	// Text is a scalar's decoded text, whatever its kind.
	Text  string
	Items []*Value
	// Pairs are in written order, with no key repeated.
	Pairs []Pair

	// content is where Text is written: inside any quotes, and at the anchor for an alias.
	content source.Span
}

// Pair is one entry of a mapping. Its key is known by its Text.
type Pair struct{ Key, Value *Value }

// Span returns the key and its value.
func (p Pair) Span() source.Span { return p.Key.Span.To(p.Value.Span) }

// Pair returns a mapping's entry.
func (v *Value) Pair(key string) (Pair, bool) {
	for _, pair := range v.Pairs {
		if pair.Key.Text == key {
			return pair, true
		}
	}
	return Pair{}, false
}

// Get returns a mapping's value, or nil.
func (v *Value) Get(key string) *Value {
	pair, _ := v.Pair(key)
	return pair.Value
}

// Str returns a string's text, trimmed. It is empty for nil and for any other kind.
func (v *Value) Str() string {
	if v == nil || v.Kind != String {
		return ""
	}
	return strings.TrimSpace(v.Text)
}

// True reports whether v is the boolean true. v may be nil.
func (v *Value) True() bool { return v != nil && v.Kind == Bool && strings.EqualFold(v.Text, "true") }

// Float returns a number's value. It is 0 for nil and for any other kind.
func (v *Value) Float() float64 {
	if v == nil || v.Kind != Number {
		return 0
	}
	number, _ := parseNumber(v.Text)
	return number
}

// Data returns the value as encoding/json would give it. A number that JSON
// cannot hold comes as its text.
func (v *Value) Data() any {
	switch v.Kind {
	case Null:
		return nil
	case Bool:
		return v.True()
	case Number:
		if number := v.Float(); !math.IsNaN(number) && !math.IsInf(number, 0) {
			return number
		}
	case List:
		list := make([]any, len(v.Items))
		for i, item := range v.Items {
			list[i] = item.Data()
		}
		return list
	case Map:
		object := make(map[string]any, len(v.Pairs))
		for _, pair := range v.Pairs {
			object[pair.Key.Text] = pair.Value.Data()
		}
		return object
	case String:
	}
	return v.Text
}

// Noun returns the value as a message names it: "the number 5", "a list".
func (v *Value) Noun() string {
	switch {
	case v.Kind == Null:
		return "nothing"
	case v.Kind == Bool:
		return "the boolean " + v.Text
	case v.Kind == Number:
		return "the number " + Clip(v.Text)
	case v.Kind == String && v.Str() == "":
		return "a blank string"
	case v.Kind == String:
		return "the string " + Quote(Clip(v.Text))
	case v.Kind == List && len(v.Items) == 0:
		return "an empty list"
	case v.Kind == List:
		return "a list"
	case len(v.Pairs) == 0:
		return "an empty mapping"
	default:
		return "a mapping"
	}
}

// Clip shortens a user's text to what a message can quote.
func Clip(text string) string { return source.Head(text, 60) }
