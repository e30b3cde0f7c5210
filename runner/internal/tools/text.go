package tools

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// sniffed is how many bytes decide whether a file is text. It is git's figure.
const sniffed = 8000

var errBinary = errors.New("it is a binary file")

func binary(text []byte) bool { return bytes.IndexByte(text[:min(len(text), sniffed)], 0) >= 0 }

// decoding reads a file as UTF-8, or as its byte order mark says.
func decoding(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop))
}

// encodingOf returns a file's byte order mark, and the encoding of what follows
// it. UTF-8 is left as it is, so that bytes which are not valid survive an edit.
func encodingOf(saved []byte) (mark string, rest encoding.Encoding) {
	switch {
	case bytes.HasPrefix(saved, []byte("\xef\xbb\xbf")):
		return "\xef\xbb\xbf", encoding.Nop
	case bytes.HasPrefix(saved, []byte("\xff\xfe")):
		return "\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(saved, []byte("\xfe\xff")):
		return "\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return "", encoding.Nop
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// withEndsOf gives text the line end that most lines of model have.
func withEndsOf(model, text string) string {
	crlf, all := strings.Count(model, "\r\n"), strings.Count(model, "\n")
	switch {
	case all == 0:
		return text
	case 2*crlf > all:
		return strings.ReplaceAll(withLF(text), "\n", "\r\n")
	}
	return withLF(text)
}
