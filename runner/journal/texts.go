package journal

import "reflect"

// shortestShared is the fewest bytes that a [longText] can have once its escapes are read.
const shortestShared = longText / len(`\u0000`)

// texts keeps each long text of a journal once, however many blocks repeat it in their outputs.
type texts struct {
	kept map[string]string
	// bytes counts what is kept, with the entries of unknown types.
	bytes int64
}

func (t *texts) once(text string) string {
	if len(text) < shortestShared {
		return text
	}
	if known, ok := t.kept[text]; ok {
		return known
	}
	t.kept[text] = text
	t.bytes += int64(len(text))
	return text
}

// check catches what a [Gauge] cannot know: bytes that grow when they are read as text, and entries that are kept whole.
func (t *texts) check() error {
	return MemoryLimit.Check("the memory that the journal takes", t.bytes)
}

// share replaces every text of an entry, in whichever field, with the one that is kept.
func (t *texts) share(entry Entry) {
	if other, ok := entry.(*Other); ok {
		t.bytes += int64(len(other.JSON))
		return
	}
	t.shareField(reflect.ValueOf(entry))
}

func (t *texts) shareField(field reflect.Value) {
	switch kind := field.Kind(); {
	case kind == reflect.Pointer:
		t.shareField(field.Elem())
	case !field.CanSet():
	case kind == reflect.String:
		field.SetString(t.once(field.String()))
	case kind == reflect.Interface && !field.IsNil():
		field.Set(reflect.ValueOf(t.shareValue(field.Interface())))
	case kind == reflect.Struct:
		for _, inner := range field.Fields() {
			t.shareField(inner)
		}
	case kind == reflect.Slice:
		for i := range field.Len() {
			t.shareField(field.Index(i))
		}
	}
}

func (t *texts) shareValue(value any) any {
	switch value := value.(type) {
	case string:
		return t.once(value)
	case []any:
		for i, item := range value {
			value[i] = t.shareValue(item)
		}
	case map[string]any:
		for name, member := range value {
			// Assigning to a key that is there replaces the key's own bytes too.
			value[t.once(name)] = t.shareValue(member)
		}
	}
	return value
}
