package process

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// record notes a live group, and returns the function that forgets it. A note is
// an empty file named "<pid>_<start time>". It is not synced, since no process
// outlives the machine, and the mark stands in for one that cannot be written.
func (r *Runner) record(g *group) (forget func()) {
	r.live.Store(g, nil)
	if r.Records == "" {
		return func() { r.live.Delete(g) }
	}
	note := filepath.Join(r.Records, fmt.Sprintf("%d_%s", g.leader, startTime(g.leader)))
	if err := os.WriteFile(note, nil, 0o600); errors.Is(err, fs.ErrNotExist) && os.MkdirAll(r.Records, 0o700) == nil {
		_ = os.WriteFile(note, nil, 0o600)
	}
	return func() {
		r.live.Delete(g)
		_ = os.Remove(note)
	}
}

// mark is an environment entry that every descendant inherits. It identifies
// those whose leader is gone, and those started just before a kill.
func (r *Runner) mark() string {
	sum := sha256.Sum256([]byte(r.Records))
	return fmt.Sprintf("COMBO_PROCESS=%x", sum[:12])
}

// EndLeftovers ends the processes that a killed Runner with the same Records
// left behind, and waits until they are gone. A process that merely took over
// the id of one is left alone. Call it before the first command, and only once
// that Runner is known to be dead.
func (r *Runner) EndLeftovers() error {
	if r.Records == "" {
		return nil
	}
	notes, err := os.ReadDir(r.Records)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	r.readEnd()
	var leaders []int
	for _, note := range notes {
		id, started, _ := strings.Cut(note.Name(), "_")
		if pid, err := strconv.Atoi(id); err == nil && pid > 1 && started != "" && started == startTime(pid) {
			leaders = append(leaders, pid)
		}
	}
	if err := endLeftovers(leaders, r.mark()); err != nil {
		return err
	}
	for _, note := range notes {
		// A resume that is then refused must leave that time for the next.
		if note.Name() != endedFile || r.outlivedUntil.IsZero() {
			_ = os.Remove(filepath.Join(r.Records, note.Name()))
		}
	}
	return nil
}
