package journal

import (
	"errors"
	"reflect"
	"unsafe"
)

// Size is how large a value is when it is printed as JSON, indented by two spaces.
type Size struct {
	// Bytes counts each number, and each escaped character, as a few.
	Bytes int64
	// Depth is how many lists and objects lie inside each other.
	Depth int
	// Repeated is how many of the bytes are further copies of a large object that it holds more than once.
	Repeated int64

	lines int64
}

// SizeOf measures a value. A block's output may hold another's many times over, and doubles with each
// level of that, so a part that is shared is walked once.
func SizeOf(value any) Size {
	var m measurer
	size := m.of(value)
	size.Repeated = m.repeated
	return size
}

// Within reports whether a value of this size is within a limit, and could be read back.
func (s Size) Within(limit Limit) bool {
	return s.Depth <= mostLevels && limit.Check("", s.Bytes) == nil
}

// Check returns the error for a value, which is called what, that is not [Size.Within] a limit.
func (s Size) Check(what string, limit Limit) error {
	if s.Depth > mostLevels {
		return errors.New(what + " is nested more than 1,000 deep")
	}
	return limit.Check(what, s.Bytes)
}

type measurer struct {
	known    map[unsafe.Pointer]Size
	repeated int64
}

func (m *measurer) of(value any) Size {
	const scalar, worthKeeping = 5, 4 << 10
	size := Size{Bytes: int64(len("{\n}")), Depth: 1, lines: 2}
	switch value := value.(type) {
	case string:
		return Size{Bytes: quotedLength(value), lines: 1}
	case []any:
		for _, item := range value {
			size.add(m.of(item), 0)
		}
	case map[string]any:
		identity := reflect.ValueOf(value).UnsafePointer()
		if known, ok := m.known[identity]; ok {
			m.repeated += known.Bytes
			return known
		}
		for name, member := range value {
			size.add(m.of(member), len(name)+len(`"": `))
		}
		if size.Bytes > worthKeeping {
			if m.known == nil {
				m.known = map[unsafe.Pointer]Size{}
			}
			m.known[identity] = size
		}
	default:
		return Size{Bytes: scalar, lines: 1}
	}
	return size
}

func (s *Size) add(part Size, label int) {
	s.Bytes += int64(label+len(",\n")) + part.Bytes + 2*part.lines
	s.lines += part.lines
	s.Depth = max(s.Depth, part.Depth+1)
}

func quotedLength(text string) int64 {
	length := len(text) + len(`""`)
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"' || c == '\\' || c == '\n' || c == '\t':
			length++
		case c < ' ':
			length += len(`u0000`)
		}
	}
	return int64(length)
}
