package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
)

// JSONEncoder returns an encoder that writes text as it is, with no escapes for HTML. With no indent, a value takes one line.
func JSONEncoder(w io.Writer, indent string) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	return encoder
}

// JSON returns what a [JSONEncoder] writes for a value, which ends in a line end.
func JSON(value any, indent string) ([]byte, error) {
	var out bytes.Buffer
	err := JSONEncoder(&out, indent).Encode(value)
	return out.Bytes(), err
}

// Cause returns an I/O error without its operation and its path, for a message that names the file as its reader knows it.
func Cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}
