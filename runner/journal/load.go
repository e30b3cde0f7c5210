package journal

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// File is a journal that has been read.
type File struct {
	Entries []Entry
	// Whole is its length without a last line that is not whole JSON, which a kill has torn.
	// A writer cuts the file to that length, and adds a line end if what remains lacks one.
	Whole int64
	// Gauge has taken all of it, for a writer to go on with.
	Gauge *Gauge
}

// Parse is [Load] for a journal in memory.
func Parse(data []byte) (entries []Entry, whole int, err error) {
	file, err := Load(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
	return file.Entries, int(file.Whole), err
}

// Load reads a journal. One past a [Limit] is refused with a [*TooLarge], before any of it is parsed.
func Load(source *io.SectionReader) (File, error) {
	gauge, err := Weigh(source, "the journal", FileLimit)
	if err != nil {
		return File{}, err
	}
	file, kept := File{Gauge: gauge}, &texts{kept: map[string]string{}}
	lines := bufio.NewReaderSize(io.NewSectionReader(source, 0, source.Size()), int(min(source.Size()+1, longLine)))
	// torn is the error of a line that a kill may have left, which holds only if nothing follows.
	var torn error
	for number := 1; ; number++ {
		l, err := nextLine(lines)
		switch {
		case err != nil:
			return File{}, err
		case l.length == 0:
			return file, nil
		case torn != nil && !l.blank:
			return File{}, torn
		case torn != nil:
			continue
		case l.blank:
			file.Whole += l.length
			continue
		}
		entry, err := l.parse(io.NewSectionReader(source, file.Whole, l.length), kept)
		if err == nil {
			file.Entries, file.Whole = append(file.Entries, entry), file.Whole+l.length
			continue
		}
		torn = fmt.Errorf("line %d of the journal: %w", number, err)
		// A line with a carriage return in it is many, saved with other line ends.
		if !errors.Is(err, errNotJSON) || l.hasReturn {
			return File{}, torn
		}
	}
}

// Weigh passes a file of JSON, which is called what, through a gauge. It stops as soon as that is past a limit.
func Weigh(source *io.SectionReader, what string, file Limit) (*Gauge, error) {
	if err := file.Check(what, source.Size()); err != nil {
		return nil, err
	}
	gauge, buffer := &Gauge{}, make([]byte, min(source.Size(), longLine))
	for offset := int64(0); offset < source.Size(); offset += longLine {
		n, err := source.ReadAt(buffer, offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		_, _ = gauge.Write(buffer[:n])
		if err := gauge.Check(what, file); err != nil {
			return nil, err
		}
	}
	if gauge.inText || gauge.line > 0 {
		_, _ = gauge.Write([]byte("\n"))
	}
	return gauge, nil
}

type line struct {
	// text is nil for a long line, and otherwise holds until the next is read.
	text             []byte
	length           int64
	blank, hasReturn bool
}

// nextLine returns a line of length 0 at the end.
func nextLine(lines *bufio.Reader) (line, error) {
	l := line{blank: true}
	for {
		piece, err := lines.ReadSlice('\n')
		text := bytes.TrimSpace(piece)
		l.length += int64(len(piece))
		l.blank = l.blank && len(text) == 0
		l.hasReturn = l.hasReturn || bytes.IndexByte(text, '\r') >= 0
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if l.length == int64(len(piece)) {
			l.text = text
		}
		if errors.Is(err, io.EOF) {
			return l, nil
		}
		return l, err
	}
}

func (l line) parse(source io.Reader, kept *texts) (Entry, error) {
	if l.text == nil {
		return parseLong(bufio.NewReaderSize(source, longLine), kept)
	}
	entry, err := ParseLine(l.text)
	if err != nil {
		return nil, err
	}
	kept.share(entry)
	return entry, kept.check()
}
