package git

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
)

// withLineEnds returns the version that a change leaves, with the line ends that it should have on disk if those were never seen.
func (w *watched) withLineEnds(ctx context.Context, c change) (version, error) {
	v := c.After
	if v.Raw != "" || !v.isFile() {
		return v, nil
	}
	size, isStaged := w.reader.inRepo().sizeOnDisk(ctx, c.Path, v.ID)
	err := w.reader.eachBlob(ctx, []string{v.ID}, func(_ int, content io.Reader) error {
		text, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		// The index knows how long a committed file was on disk. Any other follows the file that it replaces.
		asItIs := c.Before.ID != "" && c.Before.Raw == c.Before.ID
		withCRLF := !asItIs && w.reader.hasOtherLineEnds(c.Path, c.Before.ID)
		if isStaged {
			asItIs = size == len(text)
			withCRLF = size == len(text)+bytes.Count(text, []byte("\n"))
		}
		switch {
		case asItIs:
			v.Raw = v.ID
		case withCRLF && !bytes.Contains(text, []byte("\r\n")):
			v.Raw, err = w.reader.writeBlob(ctx, strings.ReplaceAll(string(text), "\n", "\r\n"))
		}
		return err
	})
	return v, err
}

// sizeOnDisk returns the size that a file had when git last saw it hold a blob, if the index says.
func (t tree) sizeOnDisk(ctx context.Context, name, id string) (size int, known bool) {
	out, _ := t.git(ctx, "ls-files", "--stage", "--debug", "--", ":(literal)"+name) // Without an answer, the size is not known.
	_, after, _ := strings.Cut(out, "\n  size: ")
	_, err := fmt.Sscan(after, &size)
	return size, err == nil && size > 0 && strings.Contains(out, id)
}
