package external

import (
	"bufio"
	"encoding/json"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
)

// rollout follows the file in which Codex saves a thread. Its stdout gives usage
// only when a turn succeeds, and this file gives each request's as it ends. The
// format is Codex's own, so whatever cannot be read here is left to that total.
type rollout struct {
	home, path string
	offset     int64
}

type rolloutRecord struct {
	Type    string
	Payload struct {
		Type, Model string
		ThreadID    string `json:"thread_id"`
		Usage       codexUsage
	}
}

// read returns the records that have been completed since it was last called.
func (r *rollout) read(thread string) (records []rolloutRecord) {
	if r.path == "" && !r.find(thread) {
		return nil
	}
	file, err := os.Open(r.path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	lines := bufio.NewReader(io.NewSectionReader(file, r.offset, math.MaxInt64-r.offset))
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return records
		}
		var record rolloutRecord
		_ = json.Unmarshal(line, &record) // One of another shape has no type that we know.
		records = append(records, record)
		r.offset += int64(len(line))
	}
}

func (r *rollout) find(thread string) bool {
	if thread == "" {
		return false
	}
	found, _ := fs.Glob(os.DirFS(r.home), "sessions/*/*/*/rollout-*-"+thread+".jsonl")
	if found != nil {
		r.path = filepath.Join(r.home, found[0])
	}
	return found != nil
}
