package git

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/combo-flows/combo/runner/internal/unshared"
)

// abandoned is how long a lock must stand unchanged before it is taken for a dead command's.
const abandoned = 2 * time.Second

// longestCommand is how long after its note one of our commands may still take a lock, hooks included.
const longestCommand = 10 * time.Minute

// locking runs commands that take locks on the user's index, HEAD and a branch. A note
// stands while they run, so after a kill a lock can be known for ours: it was
// taken soon after the note. Any other lock is the user's, and git reports it.
func (r *Repo) locking(branch string, commands func() error) error {
	r.locks.Lock()
	defer r.locks.Unlock()
	note := filepath.Join(r.own.gitDir, "combo-busy")
	if noted, err := os.Stat(note); err == nil {
		earlier, _ := os.ReadFile(note)
		for _, lock := range []string{
			filepath.Join(r.own.gitDir, "index.lock"), filepath.Join(r.own.gitDir, "HEAD.lock"), r.lockOf(string(earlier)),
			filepath.Join(r.common, "packed-refs.lock"), filepath.Join(r.common, "packed-refs.new"),
		} {
			removeAbandoned(lock, noted.ModTime())
		}
	}
	if err := os.WriteFile(note, []byte(branch), 0o600); err != nil {
		return err
	}
	err := commands()
	r.step()
	// A git that was itself killed, or stopped, may not have cleaned up.
	if refused, ok := errors.AsType[*refusal](err); err == nil || ok && refused.code <= 128 {
		_ = os.Remove(note)
	}
	return err
}

func (r *Repo) lockOf(branch string) string { return filepath.Join(r.common, heads, branch+".lock") }

func removeAbandoned(lock string, since time.Time) {
	for begun := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		info, err := os.Stat(lock)
		if err != nil || info.ModTime().Before(since) || info.ModTime().Sub(since) > longestCommand || time.Since(begun) > 2*abandoned {
			return
		}
		if time.Since(info.ModTime()) > abandoned {
			_ = os.Remove(lock)
			return
		}
	}
}

// vanishes waits a moment for a lock of the user's, such as an editor takes for its `git status`, and reports whether it is gone.
func vanishes(lock string) bool {
	for begun := time.Now(); unshared.Exists(lock); time.Sleep(10 * time.Millisecond) {
		if time.Since(begun) > time.Second {
			return false
		}
	}
	return true
}
