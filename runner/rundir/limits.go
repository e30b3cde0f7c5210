package rundir

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/combo-flows/combo/runner/journal"
)

// fileLimit bounds a transcript and the manifest, each of which is read whole.
const fileLimit journal.Limit = 128 << 20

// withFile gives read a file as long as it is now, since a live run may be adding to it.
func withFile(path string, read func(*io.SectionReader) error) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	// Opening a pipe would wait for ever.
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(read(io.NewSectionReader(file, 0, info.Size())), file.Close())
}

// readFrom returns a file of JSON from an offset on, unless that is past a limit.
func readFrom(path string, offset int64) (data []byte, err error) {
	err = withFile(path, func(file *io.SectionReader) error {
		rest := io.NewSectionReader(file, offset, max(file.Size()-offset, 0))
		if _, err := journal.Weigh(rest, path, fileLimit); err != nil {
			return err
		}
		data = make([]byte, rest.Size())
		n, err := io.ReadFull(rest, data)
		data = data[:n]
		// A resume may have cut off a torn line meanwhile.
		if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})
	return data, err
}

// Room implements the walker's BoundedJournal, so that a run stops before it writes what could not be read.
func (w *Writer) Room(block *journal.VisitEnd) error {
	var coming []journal.Entry
	if block != nil {
		size, what, limit := journal.SizeOf(block.Output), "the output of "+block.Path, journal.OutputLimit
		if size.Repeated > size.Bytes/4*3 {
			what, limit = what+", which repeats other outputs many times over,", journal.RepeatLimit
		}
		if err := size.Check(what, limit); err != nil {
			return err
		}
		if !journal.IsLong(block) {
			return nil
		}
		coming = append(coming, block)
		// The run's end may repeat it.
		if journal.Parent(block.Path) == "" {
			coming = append(coming, block)
		}
	}
	w.journal.mu.Lock()
	defer w.journal.mu.Unlock()
	return w.journal.gauge.Room(coming...)
}
