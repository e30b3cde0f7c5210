package types

import (
	"hash/maphash"
	"sync"
	"sync/atomic"

	"github.com/combo-flows/combo/faults/source"
)

// Kind is the outermost shape of a type.
type Kind string

// The kinds. Text is an agent's prose: it is read whole, and never by a condition.
const (
	KindText    Kind = "text"
	KindString  Kind = "string"
	KindNumber  Kind = "number"
	KindBoolean Kind = "boolean"
	KindEnum    Kind = "enum"
	KindList    Kind = "list"
	KindObject  Kind = "object"
)

// Type is immutable. Types share their parts, so a walk over one must be
// bounded by a value or by a budget: its unfolded size can be exponential.
type Type struct {
	Kind Kind
	// Free marks a string that a person typed, which no literal can be expected to match.
	Free bool
	// Values are an enum's, in written order.
	Values []string
	// Elem is a list's element.
	Elem *Type
	// Fields are an object's, in written order.
	Fields      []Field
	Description string
	// Decl is where an enum's values are written, if anywhere.
	Decl source.Location

	// shape is a hash of all that [Same] compares, which makes comparing constant in time.
	shape   uint64
	partial bool
	// schema is the compiled JSON Schema, once a value has been tested.
	schema atomic.Pointer[Schema]
	// index gives the place of each field or value by name, when there are many.
	index func() map[string]int
}

// Field is a field of an object.
type Field struct {
	Name     string
	Type     *Type
	Optional bool
	// IsNode is set when the name is a node's id, as under a loop's `last`.
	IsNode bool
	// Decl is the name that declares it: a schema's key, a node's id or a
	// branch's name. It is nowhere for a field of the language's own.
	Decl source.Location
}

// The scalar types.
var (
	Text       = scalar(KindText)
	String     = scalar(KindString)
	Number     = scalar(KindNumber)
	Boolean    = scalar(KindBoolean)
	FreeString = &Type{Kind: KindString, Free: true, shape: String.shape}
)

var shapeSeed = maphash.MakeSeed()

func hash(name string, optional bool, inner uint64) uint64 {
	type part struct {
		name     string
		optional bool
		inner    uint64
	}
	return maphash.Comparable(shapeSeed, part{name, optional, inner})
}

func scalar(kind Kind) *Type { return &Type{Kind: kind, shape: hash(string(kind), false, 0)} }

// Enum returns the enum of distinct values, written at decl.
func Enum(decl source.Location, values ...string) *Type {
	var sum uint64
	for _, value := range values {
		sum += hash(value, false, 0)
	}
	t := &Type{Kind: KindEnum, Values: values, Decl: decl, shape: hash(string(KindEnum), false, sum)}
	t.indexNames()
	return t
}

// List returns the type of a list of elem.
func List(elem *Type) *Type {
	return &Type{Kind: KindList, Elem: elem, shape: hash(string(KindList), false, elem.hash()), partial: elem.Partial()}
}

// Object returns the type of an object whose fields have distinct names.
func Object(fields ...Field) *Type {
	t := &Type{Kind: KindObject, Fields: fields}
	var sum uint64
	for _, field := range fields {
		sum += hash(field.Name, field.Optional, field.Type.hash())
		t.partial = t.partial || field.Type.Partial()
	}
	t.shape = hash(string(KindObject), false, sum)
	t.indexNames()
	return t
}

// Same reports whether a and b are one type. The order of fields and values,
// descriptions and Free do not count.
func Same(a, b *Type) bool { return a.shape == b.shape }

// Partial reports whether t, or any part of it, is the type of a mistake.
func (t *Type) Partial() bool { return t == nil || t.partial }

// Described returns t with a description for the model.
func (t *Type) Described(description string) *Type {
	return &Type{
		Kind: t.Kind, Values: t.Values, Elem: t.Elem, Fields: t.Fields, Description: description, Decl: t.Decl,
		shape: t.shape, partial: t.partial, index: t.index,
	}
}

func (t *Type) hash() uint64 {
	if t == nil {
		return 0
	}
	return t.shape
}

// Field returns an object's field, or false for any other name or type.
func (t *Type) Field(name string) (Field, bool) {
	if i := t.find(name); i >= 0 && t.Kind == KindObject {
		return t.Fields[i], true
	}
	return Field{}, false
}

// Has reports whether t is an enum with that value.
func (t *Type) Has(value string) bool { return t.Kind == KindEnum && t.find(value) >= 0 }

// IsString reports whether the type's values are strings: text, string or an enum.
func (t *Type) IsString() bool {
	return t.Kind == KindText || t.Kind == KindString || t.Kind == KindEnum
}

func (t *Type) names() int { return len(t.Values) + len(t.Fields) }

func (t *Type) name(i int) string {
	if t.Kind == KindEnum {
		return t.Values[i]
	}
	return t.Fields[i].Name
}

func (t *Type) indexNames() {
	const scanned = 16
	if t.names() <= scanned {
		return
	}
	t.index = sync.OnceValue(func() map[string]int {
		index := make(map[string]int, t.names())
		for i := range t.names() {
			index[t.name(i)] = i
		}
		return index
	})
}

func (t *Type) find(name string) int {
	if t.index != nil {
		if i, ok := t.index()[name]; ok {
			return i
		}
		return -1
	}
	for i := range t.names() {
		if t.name(i) == name {
			return i
		}
	}
	return -1
}
