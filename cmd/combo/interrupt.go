package main

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// earlySignals gets a Ctrl+C that comes before a command has anything to stop in order.
var earlySignals = sync.OnceValue(func() chan os.Signal { return make(chan os.Signal, 1) })

// exitOnEarlyInterrupt gives Ctrl+C the exit code that it has during a run, until [interruptible] takes over.
func exitOnEarlyInterrupt() {
	// A shell starts its background jobs deaf to it.
	if signal.Ignored(os.Interrupt) {
		return
	}
	signal.Notify(earlySignals(), os.Interrupt)
	go func() {
		<-earlySignals()
		os.Exit(int(exitInterrupted))
	}()
}

// interruptible returns a context that the first Ctrl+C, SIGTERM or SIGHUP cancels. The second calls kill, and exits.
func interruptible(ctx context.Context, kill func()) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancel(ctx)
	signals, released := make(chan os.Signal, 2), make(chan struct{})
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	signal.Stop(earlySignals())
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	// A reader of the progress that goes away must not end the run. Ignoring the signal would pass that on to children.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		if insisted(signals, released, cancel) {
			kill()
			os.Exit(int(exitInterrupted))
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(released)
		cancel()
	}
}

// stopGrace is the least time that a run gets to stop in order. `timeout`, and wrappers that
// forward signals, deliver one twice: to the process, and to its group.
const stopGrace = 500 * time.Millisecond

// insisted calls cancel at the first signal, and reports whether there is a second before the run is released.
func insisted(signals <-chan os.Signal, released <-chan struct{}, cancel func()) bool {
	if !before(signals, released) {
		return false
	}
	cancel()
	return before(time.After(stopGrace), released) && before(signals, released)
}

// before reports whether something comes before the end.
func before[T any](something <-chan T, end <-chan struct{}) bool {
	select {
	case <-something:
		return true
	case <-end:
		return false
	}
}
