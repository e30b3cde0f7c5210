package findings

import (
	"sort"

	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults/source"
)

// Role is what a name stands for.
type Role string

// The roles.
const (
	// Key is a key of the language, and Word one of the fixed values that a key takes.
	Key  Role = "key"
	Word Role = "word"
	// Node is a node's id wherever it is written: in an address, a scope or a heading.
	Node Role = "node"
	// Value is input, item or diff.
	Value Role = "value"
	// Field is a field of an object, a branch of a parallel included.
	Field     Role = "field"
	Variable  Role = "variable"
	Function  Role = "function"
	EnumValue Role = "enum value"
	TypeName  Role = "type"
	Agent     Role = "agent"
	Flow      Role = "flow"
	Script    Role = "script"
	Tool      Role = "tool"
	Skill     Role = "skill"
)

// Ref is one name in a file, whether or not it resolves.
type Ref struct {
	Role Role
	Name string
	// Span is the name alone, inside any quotes.
	Span source.Span
	// Decl is the name that declares it, in any file. Two refs mean one thing when
	// their Decl has one path and span. It is nowhere when the name does not
	// resolve or is the language's own.
	Decl source.Location
	// Type is that of the value that the name gives, if any.
	Type *types.Type
	// Optional is set for a field that may be absent.
	Optional bool
	// Enum is set for an agent under `among`. It is the Decl of the enum that has the name as a value.
	Enum source.Location
	// Doc says what it means, in Markdown.
	Doc string
	// Choices lists all that could be written in its place. It is nil for a new name.
	Choices func() []Choice
}

// Choice is a name that could be written at some place.
type Choice struct {
	Role Role
	Name string
	Type *types.Type
	Doc  string
	// Optional is set for a field that may be absent, and Builtin for one of the language's own.
	Optional, Builtin bool
}

// Choices returns the choices of a fixed set of names.
func Choices(role Role, names ...string) func() []Choice {
	return func() []Choice {
		choices := make([]Choice, len(names))
		for i, name := range names {
			choices[i] = Choice{Role: role, Name: name}
		}
		return choices
	}
}

// RefAt returns the name, of some sorted by position, that a cursor at offset is in or just after.
func RefAt(refs []Ref, offset int) (Ref, bool) {
	i := sort.Search(len(refs), func(i int) bool { return refs[i].Span.Start > offset })
	if i > 0 && refs[i-1].Span.Touches(offset) {
		return refs[i-1], true
	}
	return Ref{}, false
}
