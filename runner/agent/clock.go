package agent

import (
	"math"
	"sync"
	"time"
)

// tick is the most that one sleep of the machine costs a turn. The bound is
// counted down a tick at a time, because some systems' clocks run on in sleep.
const tick = time.Second

// clock counts down a turn's bound. A turn shares it with its delegates, and it
// runs while any of them is out of the queue. A nil one never expires.
type clock struct {
	expire func()

	mu      sync.Mutex
	left    time.Duration
	runners int
	// timer ends the step, which began at since. It is nil while the clock stands still.
	timer *time.Timer
	step  time.Duration
	since time.Time
}

// run adds n to the number of turns that are out of the queue.
func (c *clock) run(n int) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.runners += n
	c.restart()
}

// restart counts the step so far, and starts the next if anything runs.
func (c *clock) restart() {
	if c.timer != nil {
		c.timer.Stop()
		c.timer = nil
		c.left -= min(time.Since(c.since), c.step)
	}
	switch {
	case c.left <= 0:
		c.expire()
	case c.runners > 0:
		c.step = min(c.left, tick)
		c.since = time.Now()
		c.timer = time.AfterFunc(c.step, func() { c.run(0) })
	}
}

func (c *clock) remaining() time.Duration {
	if c == nil {
		return math.MaxInt64
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.restart()
	return c.left
}
