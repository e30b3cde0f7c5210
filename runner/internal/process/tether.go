package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"time"
)

// endedFile, in the folder of [Runner.Records], is written when the last child of a killed Runner ends.
const endedFile = "ended"

// tether tells a later life how long the children of a killed one went on.
//
// Every child inherits one end of a pipe, and a shell waits on the other. That shell hears
// nothing until this process and all of its children are gone, and then writes to a file.
type tether struct {
	mu sync.Mutex
	// held is nil until [Runner.Tether] has started the shell.
	held    *os.File
	watcher *exec.Cmd
}

// Tether makes the end of all later children known to [Runner.OutlivedUntil], should this process be killed.
// Where that cannot be done, as on Windows, whose children end with their parent, it does nothing.
func (r *Runner) Tether() {
	t := &r.tether
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.held != nil || r.Records == "" || runtime.GOOS == "windows" {
		return
	}
	if err := os.MkdirAll(r.Records, 0o700); err != nil {
		return
	}
	ended, err := os.Create(filepath.Join(r.Records, endedFile))
	if err != nil {
		return
	}
	defer func() { _ = ended.Close() }()
	heard, held, err := os.Pipe()
	if err != nil {
		return
	}
	defer func() { _ = heard.Close() }()
	watcher := exec.Command("/bin/sh", "-c", "read line || echo")
	watcher.Stdin = heard
	watcher.Stdout = ended
	watcher.Dir = "/"
	watcher.Env = []string{}
	if _, err := start(watcher); err != nil {
		_ = held.Close()
		return
	}
	t.held, t.watcher = held, watcher
}

// Untether ends what [Runner.Tether] began.
func (r *Runner) Untether() {
	t := &r.tether
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.held == nil {
		return
	}
	// With a line to read, the shell ends at once and writes nothing.
	_, _ = t.held.WriteString("\n")
	_ = t.held.Close()
	_ = t.watcher.Wait()
	_ = os.Remove(filepath.Join(r.Records, endedFile))
	t.held = nil
}

// files returns what a child inherits beside its three streams.
func (t *tether) files() []*os.File {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.held == nil {
		return nil
	}
	return []*os.File{t.held}
}

// OutlivedUntil returns when the children of a killed, tethered Runner with the same Records had all
// ended by themselves. It is zero when that is not known, or when [Runner.EndLeftovers] had to end one.
func (r *Runner) OutlivedUntil() time.Time {
	r.readEnd()
	return r.outlivedUntil
}

// readEnd reads the time once. That must be before any leftover is ended, which would write the file.
func (r *Runner) readEnd() {
	r.endRead.Do(func() {
		info, err := os.Stat(filepath.Join(r.Records, endedFile))
		if err == nil && info.Size() > 0 {
			r.outlivedUntil = info.ModTime()
		}
	})
}
