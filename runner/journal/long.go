package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/combo-flows/combo/faults/source"
)

// longLine is the length from which a line is written and read piece by piece. The output of a map
// over a thousand items may be hundreds of megabytes, all of which is already in memory once.
const longLine = 1 << 20

// valueOf returns an entry's value, if it has one, with its key and a copy of the entry that lacks it.
func valueOf(entry Entry) (key string, value any, bare Entry) {
	switch e := entry.(type) {
	case *VisitEnd:
		c := *e
		c.Output = nil
		return "output", e.Output, &c
	case *RunEnd:
		c := *e
		c.Output = nil
		return "output", e.Output, &c
	case *Carry:
		return "value", e.Value, &Carry{Path: e.Path}
	case *MapItems:
		return "items", e.Items, &MapItems{Path: e.Path}
	}
	return "", nil, entry
}

func setValue(entry Entry, value any) error {
	switch e := entry.(type) {
	case *VisitEnd:
		e.Output = value
	case *RunEnd:
		e.Output = value
	case *Carry:
		e.Value = value
	case *MapItems:
		items, ok := value.([]any)
		if !ok && value != nil {
			return errors.New("its items are not a list")
		}
		e.Items = items
	}
	return nil
}

// ValueSize measures the output, the carry or the items that an entry holds.
func ValueSize(entry Entry) Size {
	_, value, _ := valueOf(entry)
	return SizeOf(value)
}

// IsLong reports whether an entry holds a value of more than a megabyte.
func IsLong(entry Entry) bool { return ValueSize(entry).Bytes > longLine }

// WriteLine writes an entry as one line of JSON, in little more memory than its longest text takes.
func WriteLine(w io.Writer, entry Entry) error {
	key, value, bare := valueOf(entry)
	long := IsLong(entry)
	if !long {
		bare = entry
	}
	line, err := AppendLine(nil, bare)
	if err != nil {
		return err
	}
	if err := TextLimit.Check("an entry of the journal", int64(len(line))); err != nil {
		return err
	}
	if !long {
		_, err = w.Write(line)
		return err
	}
	line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("}\n")), []byte(`,"`+key+`":null`))
	out := &valueWriter{w: w}
	out.encoder = source.JSONEncoder(&out.pending, "")
	out.pending.Write(line)
	out.pending.WriteString(`,"` + key + `":`)
	out.value(value)
	out.pending.WriteString("}\n")
	out.flush()
	return out.err
}

type valueWriter struct {
	w       io.Writer
	pending bytes.Buffer
	encoder *json.Encoder
	err     error
}

func (v *valueWriter) value(value any) {
	if v.err != nil {
		return
	}
	switch value := value.(type) {
	case []any:
		v.pending.WriteByte('[')
		for i, item := range value {
			v.separate(i)
			v.value(item)
		}
		v.pending.WriteByte(']')
	case map[string]any:
		v.pending.WriteByte('{')
		for i, name := range slices.Sorted(maps.Keys(value)) {
			v.separate(i)
			v.value(name)
			v.pending.WriteByte(':')
			v.value(value[name])
		}
		v.pending.WriteByte('}')
	default:
		if v.err = v.encoder.Encode(value); v.err == nil {
			v.pending.Truncate(v.pending.Len() - len("\n"))
		}
	}
	if v.pending.Len() > longLine {
		v.flush()
	}
}

func (v *valueWriter) separate(index int) {
	if index > 0 {
		v.pending.WriteByte(',')
	}
}

func (v *valueWriter) flush() {
	if v.err == nil {
		_, v.err = v.pending.WriteTo(v.w)
	}
}

// errNotJSON is wrapped by the error for a line that is not whole JSON.
var errNotJSON = errors.New("it is not a JSON object")

// parseLong is [ParseLine] for a line that is not to be held whole.
func parseLong(line io.Reader, kept *texts) (Entry, error) {
	decoder := json.NewDecoder(line)
	whole, err := decodeValue(decoder, kept, mostLevels+1)
	if err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errNotJSON
	}
	fields, _ := whole.(map[string]any)
	name, _ := fields["type"].(string)
	key, _, _ := valueOf(blank(name))
	value := fields[key]
	delete(fields, key)
	if err := TextLimit.Check("the entry", SizeOf(fields).Bytes); err != nil {
		return nil, err
	}
	bare, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	entry, err := ParseLine(bare)
	if err != nil {
		return nil, err
	}
	kept.share(entry)
	return entry, setValue(entry, value)
}

// decodeValue reads the next value, which may have so many levels.
func decodeValue(decoder *json.Decoder, kept *texts, levels int) (any, error) {
	token, err := nextToken(decoder)
	if text, ok := token.(string); ok {
		return kept.once(text), kept.check()
	}
	opening, ok := token.(json.Delim)
	if !ok {
		return token, err
	}
	if levels < 0 {
		return nil, errTooDeep
	}
	// An object's names and members come in turn.
	parts := []any{}
	for decoder.More() {
		part, err := decodeValue(decoder, kept, levels-1)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	if _, err := nextToken(decoder); err != nil || opening == '[' {
		return parts, err
	}
	object := make(map[string]any, len(parts)/2)
	for pair := range slices.Chunk(parts, 2) {
		object[pair[0].(string)] = pair[1]
	}
	return object, nil
}

func nextToken(decoder *json.Decoder) (json.Token, error) {
	token, err := decoder.Token()
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.As(err, new(*json.SyntaxError)) {
		return nil, errNotJSON
	}
	return token, err
}
