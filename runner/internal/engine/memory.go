package engine

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// memoryCap ends the process once it holds more than so many bytes.
type memoryCap int64

func limitMemory(bytes int64) memoryCap {
	// Garbage is collected well before it could count against the script.
	debug.SetMemoryLimit(bytes / 2)
	debug.SetMaxStack(int(bytes / 4))
	limitData(2 * bytes)
	return memoryCap(bytes)
}

// during watches the memory while work runs. A script that waits costs no wake-ups.
func (c memoryCap) during(work func()) {
	const interval = 5 * time.Millisecond
	done := make(chan struct{})
	watch := time.AfterFunc(interval, func() {
		for ticks := time.Tick(interval); ; {
			c.enforce()
			select {
			case <-ticks:
			case <-done:
				return
			}
		}
	})
	work()
	watch.Stop()
	close(done)
	c.enforce()
}

func (c memoryCap) enforce() {
	held := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(held)
	if held[0].Value.Uint64()+held[1].Value.Uint64() > uint64(c) {
		os.Exit(ExitMemory)
	}
}
