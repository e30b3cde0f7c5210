package rundir

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/runner/journal"
)

// flusher lets callers that come together share one flush.
type flusher struct {
	flush func() error
	// turn is held during a flush.
	turn sync.Mutex

	mu sync.Mutex
	// changes counts what was noted, and durable how much of that a flush has covered.
	changes, durable int64
	flushes          int64
	// err is the first failure. After one, what the disk holds is unknown, so it stands for ever.
	err error
}

// change makes a change, unless an earlier one failed. Changes come one at a time.
func (f *flusher) change(act func() error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err == nil {
		f.changes++
		f.err = act()
	}
	return f.err
}

// Sync returns once every change so far is durable.
func (f *flusher) Sync() error {
	wanted, durable, err := f.state()
	if err != nil || durable >= wanted {
		return err
	}
	f.turn.Lock()
	defer f.turn.Unlock()
	covered, durable, err := f.state()
	if err != nil || durable >= wanted {
		return err
	}
	err = f.flush()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.durable, f.flushes, f.err = covered, f.flushes+1, cmp.Or(f.err, err)
	return f.err
}

func (f *flusher) state() (changes, durable int64, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.changes, f.durable, f.err
}

// log is a file of lines that only grows. It is safe for concurrent use.
type log struct {
	flusher
	file *os.File
	// kept is the length of the file's whole lines when it was opened. What
	// follows them is cut off by the first write, so that merely opening changes nothing.
	kept int64
	// torn is set while something follows them, and unended while the last lacks its line end.
	torn, unended bool
	// gauge, unless nil, has taken every line, and limit bounds their length.
	gauge *journal.Gauge
	limit journal.Limit
}

// openLog opens or makes a transcript, whose whole lines are given.
func openLog(path string, whole []byte) (*log, error) {
	l, err := openLogAt(path, int64(len(whole)))
	if err != nil {
		return nil, err
	}
	l.gauge, l.limit = &journal.Gauge{}, fileLimit
	_, _ = l.gauge.Write(whole)
	return l, nil
}

// openLogAt opens or makes the file at path, whose whole lines have that length.
func openLogAt(path string, kept int64) (*log, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	last := []byte{'\n'}
	if err == nil && kept > 0 {
		_, err = file.ReadAt(last, kept-1)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	l := &log{file: file, kept: kept, unended: last[0] != '\n'}
	l.torn, l.flush = info.Size() > l.kept, file.Sync
	return l, nil
}

func (l *log) write(lines []byte) error {
	return l.stream(func(to io.Writer) error {
		_, err := to.Write(lines)
		return err
	})
}

// stream adds the lines that emit writes, unless a reader would then refuse the file. It may call emit twice.
func (l *log) stream(emit func(io.Writer) error) error {
	return l.change(func() error {
		if l.gauge != nil {
			if err := emit(l.gauge); err != nil {
				return err
			}
			if err := l.gauge.Check("the file", l.limit); err != nil {
				return fmt.Errorf("with one more line in %s, %w", l.file.Name(), err)
			}
		}
		if l.torn {
			// By its name, since Windows cannot cut a file through a handle that appends.
			if err := os.Truncate(l.file.Name(), l.kept); err != nil {
				return err
			}
		}
		if l.unended {
			if _, err := l.file.WriteString("\n"); err != nil {
				return err
			}
		}
		l.torn, l.unended = false, false
		return emit(l.file)
	})
}

func (l *log) writeJSON(value any) error {
	line, err := source.JSON(value, "")
	if err != nil {
		return err
	}
	return l.write(line)
}

// Close closes the file. l may be nil.
func (l *log) Close() error {
	if l == nil {
		return nil
	}
	return l.file.Close()
}

// endedLines returns a transcript up to its last line end. One that does not exist is empty.
func endedLines(path string) ([]byte, error) { return endedLinesFrom(path, 0) }

func endedLinesFrom(path string, offset int64) ([]byte, error) {
	data, err := readFrom(path, offset)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data[:bytes.LastIndexByte(data, '\n')+1], err
}

// endedLength returns the length of a file up to its last line end, and reads no more of it than it must.
func endedLength(path string) (length int64, err error) {
	err = withFile(path, func(file *io.SectionReader) error {
		buffer := make([]byte, 64<<10)
		for length = file.Size(); length > 0; {
			piece := buffer[:min(length, int64(len(buffer)))]
			length -= int64(len(piece))
			if _, err := file.ReadAt(piece, length); err != nil {
				return err
			}
			if end := bytes.LastIndexByte(piece, '\n'); end >= 0 {
				length += int64(end) + 1
				break
			}
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	return length, err
}
