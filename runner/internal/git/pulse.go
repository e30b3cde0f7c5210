package git

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// pulseEvery is how closely a later life knows when a killed one's command stopped being watched.
// What the command changed after the last pulse is taken for the person's, which loses nothing.
const pulseEvery = 5 * time.Millisecond

func (w *watched) pulseFile() string { return filepath.Join(w.record.dir, "pulse"+w.key) }

// startPulse keeps the time in a file until it is stopped.
//
// After a kill, that time tells the changes of the command that was at work from those that the person
// has made since. It is read off the file system, whose clock is coarser than this process's.
func startPulse(path string) (stop func(), err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	beat(file)
	stopped := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		ticker := time.NewTicker(pulseEvery)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				beat(file)
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		beating.Wait()
		_ = file.Close()
	}, nil
}

// beat may fail, as on a full disk. An earlier time errs on the person's side.
func beat(file *os.File) {
	const width = 20
	_, _ = file.WriteAt([]byte{'\n'}, width)
	if info, err := file.Stat(); err == nil {
		_, _ = file.WriteAt(fmt.Appendf(nil, "%*d", width, info.ModTime().UnixNano()), 0)
	}
}

// afterlife is how long after a kill its commands may end, for all that changed until then to be theirs.
// It is too short for a person to have seen the kill and saved a file.
const afterlife = 300 * time.Millisecond

// watchedUntil returns the time before which a change was made by what a killed life had at work.
func (w *watched) watchedUntil() time.Time {
	pulse := lastPulse(w.pulseFile())
	ended := w.record.repo.processes.OutlivedUntil()
	if ended.Before(pulse) || ended.Sub(pulse) > afterlife {
		return pulse
	}
	// A command's last write and its end often fall in one tick of the clock.
	return ended.Add(time.Nanosecond)
}

// lastPulse returns the time in a pulse's file, or the zero time.
func lastPulse(path string) time.Time {
	content, _ := os.ReadFile(path)
	nanoseconds, err := strconv.ParseInt(strings.TrimSpace(string(content)), 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(0, nanoseconds)
}
