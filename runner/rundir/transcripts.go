package rundir

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
)

const transcriptSuffix = ".jsonl"

// Transcripts returns the run's transcripts, for a pool to write.
func (w *Writer) Transcripts() agent.Transcripts { return transcripts{w} }

type transcripts struct{ w *Writer }

func (t transcripts) Open(subagent string) (agent.Transcript, []agent.Entry, error) {
	path := t.w.transcriptPath(subagent)
	whole, err := endedLines(path)
	if err != nil {
		return nil, nil, err
	}
	lines, err := openLog(path, whole)
	// An archive of a run may have dropped the folder while it was empty.
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(t.w.join(transcriptsDir), 0o700) == nil {
		lines, err = openLog(path, whole)
	}
	if err != nil {
		return nil, nil, err
	}
	_ = t.w.transcriptNames.change(func() error { return nil }) // Its Sync reports a failure.
	return &transcript{log: lines, names: &t.w.transcriptNames}, parseTranscript(whole), nil
}

func (t transcripts) Has(subagent string) bool {
	_, err := os.Stat(t.w.transcriptPath(subagent))
	return err == nil
}

type transcript struct {
	*log
	// names is nil once the file's own name is durable.
	names *flusher
}

func (t *transcript) Append(entry agent.Entry) error { return t.writeJSON(entry) }

func (t *transcript) Sync() error {
	err := t.log.Sync()
	if err == nil && t.names != nil {
		err, t.names = t.names.Sync(), nil
	}
	return err
}

// ReadTranscripts returns every transcript so far, by its subagent's name.
func (d *Dir) ReadTranscripts() (map[string][]agent.Entry, error) {
	files, err := os.ReadDir(d.join(transcriptsDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(file fs.DirEntry) bool { return !strings.HasSuffix(file.Name(), transcriptSuffix) })
	if err := d.weighTranscripts(files); err != nil {
		return nil, err
	}
	all := map[string][]agent.Entry{}
	for _, file := range files {
		whole, err := endedLines(d.join(transcriptsDir, file.Name()))
		if err != nil {
			return nil, err
		}
		if entries := parseTranscript(whole); len(entries) > 0 {
			all[entries[0].Subagent] = entries
		}
	}
	return all, nil
}

// weighTranscripts refuses transcripts that are too large to hold together.
func (d *Dir) weighTranscripts(files []fs.DirEntry) error {
	total := int64(0)
	for _, file := range files {
		path := d.join(transcriptsDir, file.Name())
		err := withFile(path, func(file *io.SectionReader) error {
			gauge, err := journal.Weigh(file, path, fileLimit)
			if err != nil {
				return err
			}
			// A transcript's reader keeps a text as often as it comes.
			total += max(gauge.Memory(), file.Size())
			return journal.MemoryLimit.Check("the memory that all the transcripts of "+d.Path+" take", total)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// TranscriptFrom returns the whole entries of a subagent's transcript from a byte
// on, and the byte after them. One that has not begun has none.
func (d *Dir) TranscriptFrom(subagent string, offset int64) ([]agent.Entry, int64, error) {
	data, err := endedLinesFrom(d.transcriptPath(subagent), offset)
	return parseTranscript(data), offset + int64(len(data)), err
}

// parseTranscript skips a damaged line, as a power cut leaves after the last
// sync. Entries are numbered, so a conversation that needs that one says so.
func parseTranscript(data []byte) []agent.Entry {
	var entries []agent.Entry
	for line := range bytes.Lines(data) {
		var entry agent.Entry
		if json.Unmarshal(line, &entry) == nil {
			entries = append(entries, entry)
		}
	}
	return entries
}

func (d *Dir) transcriptPath(subagent string) string {
	return d.join(transcriptsDir, fileName(subagent)+transcriptSuffix)
}

// fileName returns a name that any file system takes, and tells from that of any other text.
func fileName(text string) string {
	const longest = 120
	var name strings.Builder
	for _, c := range []byte(text) {
		if 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '-' || c == '_' || c == '#' {
			name.WriteByte(c)
		} else {
			fmt.Fprintf(&name, "%%%02x", c)
		}
	}
	if name.Len() > longest {
		return name.String()[:longest] + "~" + digest([]byte(text))[:16]
	}
	return name.String()
}
