package lsp

import (
	"path/filepath"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/combo-flows/combo/cmd/combo-ls/internal/ide"
	"github.com/combo-flows/combo/faults/source"
)

// mapper converts between a snapshot's paths and spans, and the client's URIs and positions.
type mapper struct {
	snapshot *ide.Snapshot
	encoding protocol.PositionEncodingKind
	parts    diagnosticParts
}

func (s *server) mapper() mapper { return mapper{s.snapshot, s.can.encoding, s.can.diagnostics} }

// pathOf returns the path of a file's URI, and nothing for any other URI.
func pathOf(u uri.URI) string {
	if !u.IsFile() {
		return ""
	}
	return filepath.Clean(u.FsPath())
}

// uriOf returns the URI under which the client opened a path, or else the plain one.
func (m mapper) uriOf(path string) uri.URI {
	if b := m.snapshot.Buffer(path); b != nil {
		return uri.URI(b.Name)
	}
	return uri.File(path)
}

// uriOfFile is uriOf for a file that may be shipped. It is empty when no copy of that can be written.
func (m mapper) uriOfFile(file *source.File) uri.URI {
	path, err := m.snapshot.Generated.PathOf(file)
	if err != nil {
		return ""
	}
	return m.uriOf(path)
}

func (m mapper) location(at source.Location) protocol.Location {
	return protocol.Location{URI: m.uriOfFile(at.File), Range: m.rangeOf(at.File, at.Span)}
}

// locationAmong is location for one of many. uris remembers the files met so far.
func (m mapper) locationAmong(uris map[*source.File]uri.URI, at source.Location) protocol.Location {
	if _, known := uris[at.File]; !known {
		uris[at.File] = m.uriOfFile(at.File)
	}
	return protocol.Location{URI: uris[at.File], Range: m.rangeOf(at.File, at.Span)}
}

// units returns the width of a character that takes size bytes.
func (m mapper) units(r rune, size int) int {
	switch m.encoding {
	case protocol.PositionEncodingKindUTF8:
		return size
	case protocol.PositionEncodingKindUTF32:
		return 1
	default:
		return utf16.RuneLen(r)
	}
}

// width returns the length of text in the client's units.
func (m mapper) width(text string) uint32 {
	width := 0
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		text = text[size:]
		if size == 1 {
			width++
		} else {
			width += m.units(r, size)
		}
	}
	return uint32(width)
}

// margin returns the width of the byte order mark that the client has, and file lacks, at the start of a line.
func (m mapper) margin(file *source.File, line int) uint32 {
	if line > 1 || strings.HasPrefix(file.Text, ide.ByteOrderMark) {
		return 0
	}
	if b := m.snapshot.Buffer(file.Path); b != nil && strings.HasPrefix(b.Text, ide.ByteOrderMark) {
		return m.width(ide.ByteOrderMark)
	}
	return 0
}

// offset returns the offset of a position. One past the end of its line or of the
// file is moved back to that end, and one inside a character to its start.
func (m mapper) offset(file *source.File, p protocol.Position) int {
	line := file.Line(int(p.Line) + 1)
	at, left := line.Start, int(p.Character)-int(m.margin(file, int(p.Line)+1))
	for at < line.End {
		r, size := utf8.DecodeRuneInString(file.Text[at:line.End])
		left -= m.units(r, size)
		if left < 0 {
			break
		}
		at += size
	}
	return at
}

func (m mapper) span(file *source.File, r protocol.Range) source.Span {
	start, end := m.offset(file, r.Start), m.offset(file, r.End)
	return source.Span{Start: min(start, end), End: max(start, end)}
}

func (m mapper) position(file *source.File, offset int) protocol.Position {
	line := file.LineOf(offset)
	span := file.Line(line)
	return protocol.Position{Line: uint32(line - 1), Character: m.margin(file, line) + m.width(file.Text[span.Start:min(offset, span.End)])}
}

func (m mapper) rangeOf(file *source.File, span source.Span) protocol.Range {
	return protocol.Range{Start: m.position(file, span.Start), End: m.position(file, span.End)}
}

// document returns an open file of ours, as the user sees it, or nil.
func (m mapper) document(u uri.URI) (*ide.Document, error) {
	path := pathOf(u)
	return m.snapshot.Showing(path).Document(path)
}

// cursor returns an open file of ours and an offset in it, or nil.
func (m mapper) cursor(at protocol.TextDocumentPositionParams) (*ide.Document, int, error) {
	d, err := m.document(at.TextDocument.URI)
	if d == nil {
		return nil, 0, err
	}
	return d, m.offset(d.File, at.Position), nil
}
