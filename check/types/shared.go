package types

import "slices"

// Memo compares each pair of types once, since types share their parts and many
// nodes may read the same two. Its zero value is ready. It is not safe for concurrent use.
type Memo struct {
	shared  sharing
	overlap map[[2]*Type]bool
}

// Overlap reports whether two enums have a value in common.
func (m *Memo) Overlap(a, b *Type) bool {
	if m.overlap == nil {
		m.overlap = map[[2]*Type]bool{}
	}
	overlap, known := m.overlap[[2]*Type{a, b}]
	if !known {
		overlap = slices.ContainsFunc(a.Values, b.Has)
		m.overlap[[2]*Type{a, b}] = overlap
	}
	return overlap
}

// Shared returns what two types have in common, or nil when that is nothing.
// Lists share by element, objects keep the fields that share something, and any
// other types must be the same.
func (m *Memo) Shared(a, b *Type) *Type {
	if m.shared == nil {
		m.shared = sharing{}
	}
	return m.shared.of(a, b)
}

type sharing map[[2]*Type]*Type

func (s sharing) of(a, b *Type) *Type {
	switch {
	case a.Kind != b.Kind:
		return nil
	case a == b:
		return a
	case a.Kind == KindList || a.Kind == KindObject:
		shared, known := s[[2]*Type{a, b}]
		if !known {
			shared = s.parts(a, b)
			s[[2]*Type{a, b}] = shared
		}
		return shared
	case !Same(a, b):
		return nil
	case b.Free:
		return b
	default:
		return a
	}
}

func (s sharing) parts(a, b *Type) *Type {
	if a.Kind == KindList {
		if elem := s.of(a.Elem, b.Elem); elem != nil {
			return List(elem)
		}
		return nil
	}
	var fields []Field
	for _, field := range a.Fields {
		other, ok := b.Field(field.Name)
		if !ok {
			continue
		}
		field.Type = s.of(field.Type, other.Type)
		if field.Type != nil {
			field.Optional = field.Optional || other.Optional
			fields = append(fields, field)
		}
	}
	if fields == nil {
		return nil
	}
	return Object(fields...)
}
