package process

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"
)

// ReportLimit is the most bytes that a check's report has.
const ReportLimit = 8000

// mostOutput is the bytes after which a check is taken never to stop printing.
const mostOutput = 64 << 20

// ErrFlood means that a check was killed for printing too much.
var ErrFlood = errors.New("it printed more than 64 MiB, which is the limit of a check, and was killed")

// longestKey is how much output is held back, since the rest of a key in it may be yet to come.
const longestKey = 16 << 10

// spool is a writer that keeps a script's output in a file, with no key in it.
type spool struct {
	file   *os.File
	redact func(string) string
	// stop ends the script, once it has printed too much or the file cannot be written.
	stop func()

	pending []byte
	// printed counts the bytes that came, and size those in the file.
	printed, size int64
	err           error
}

// Write never fails, so that the script is ended by stop and not by a broken pipe, which it could ignore.
func (s *spool) Write(p []byte) (int, error) {
	if s.err != nil {
		return len(p), nil
	}
	s.pending = append(s.pending, p...)
	s.printed += int64(len(p))
	if len(s.pending) > 16*longestKey {
		s.flush(longestKey)
	}
	if s.printed > mostOutput {
		s.err = ErrFlood
	}
	if s.err != nil {
		s.stop()
	}
	return len(p), nil
}

// flush writes what is pending, but for at least its last hold bytes.
func (s *spool) flush(hold int) {
	text := string(s.pending)
	redacted := s.redact(text)
	// A cut inside a key would leave both of its halves as they are.
	cut := len(text) - hold
	for !strings.HasSuffix(redacted, s.redact(text[cut:])) {
		cut--
	}
	written, err := s.file.WriteString(strings.TrimSuffix(redacted, s.redact(text[cut:])))
	s.size += int64(written)
	s.err = err
	s.pending = append(s.pending[:0], text[cut:]...)
}

// report returns the output, or both of its ends around a mark. store, unless nil, keeps the whole of one that is cut.
func (s *spool) report(store func(io.ReadSeeker) (string, error)) (string, error) {
	if s.err == nil {
		s.flush(0)
	}
	head, errHead := s.text(0)
	tail, errTail := s.text(max(s.size-ReportLimit, 0))
	if err := errors.Join(errHead, errTail); err != nil {
		return "", err
	}
	if s.size <= ReportLimit && len(head) <= ReportLimit {
		return head, s.err
	}
	mark := "[Cut here: the middle of the output is left out.]"
	if store != nil && s.err == nil {
		path, err := store(io.NewSectionReader(s.file, 0, s.size))
		if err != nil {
			return "", err
		}
		mark = fmt.Sprintf("[Cut here: the middle of the output is left out. The file %s holds all %d bytes.]", path, s.size)
	}
	room := max(ReportLimit-len(mark)-len("\n\n"), 0)
	head = firstLines(head, room/2)
	return head + "\n" + mark + "\n" + lastLines(tail, room-len(head)), s.err
}

// text returns a report's worth of the file from an offset, as valid UTF-8.
func (s *spool) text(offset int64) (string, error) {
	data, err := io.ReadAll(io.NewSectionReader(s.file, offset, ReportLimit))
	return strings.ToValidUTF8(string(data), "\uFFFD"), err
}

// firstLines returns the start of a text in at most room bytes. It ends with a line, unless that would waste half of the room.
func firstLines(text string, room int) string {
	end := min(room, len(text))
	if line := strings.LastIndexByte(text[:end], '\n'); line > room/2 {
		return text[:line]
	}
	return strings.ToValidUTF8(text[:end], "")
}

// lastLines is to the end of a text what [firstLines] is to its start.
func lastLines(text string, room int) string {
	start := max(len(text)-room, 0)
	if line := strings.IndexByte(text[start:], '\n'); line >= 0 && line < (len(text)-start)/2 {
		return text[start+line+1:]
	}
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	return text[start:]
}
