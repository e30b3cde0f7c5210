package script

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/combo-flows/combo/runner/internal/engine"
	"github.com/combo-flows/combo/runner/internal/process"
)

const (
	// maxMessageBytes bounds one prompt, or the result.
	maxMessageBytes = 8 << 20
	// maxSentBytes bounds all that a script sends, since this process holds it.
	maxSentBytes = 256 << 20
)

// limitError is a limit that the engine has passed.
type limitError string

func (l limitError) Error() string { return string(l) }

// child is a running engine.
type child struct {
	limits   Limits
	orders   *io.PipeWriter
	messages *bufio.Scanner
	received int
	kill     context.CancelCauseFunc
	// watchdog kills an engine whose turn lasts past deadline.
	watchdog *time.Timer
	deadline time.Time
	// stop ends the process, and waits for it.
	stop func()
}

func startChild(ctx context.Context, command []string, limits Limits) *child {
	ctx, kill := context.WithCancelCause(ctx)
	stdin, orders := io.Pipe()
	messages, stdout := io.Pipe()
	c := &child{limits: limits, orders: orders, messages: bufio.NewScanner(messages), kill: kill}
	c.messages.Buffer(nil, maxMessageBytes)
	var running sync.WaitGroup
	running.Go(func() {
		var stderr head
		code, err := new(process.Runner).Run(ctx, process.Command{Args: command, Stdin: stdin, Stdout: stdout, Stderr: &stderr})
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		} else if err == nil {
			err = c.death(code, string(stderr))
		}
		stdin.CloseWithError(err)
		stdout.CloseWithError(err)
	})
	c.stop = func() {
		kill(nil)
		_ = messages.Close()
		running.Wait()
	}
	return c
}

// death says why the engine ended of itself.
func (c *child) death(code int, stderr string) error {
	says := func(words string) bool { return strings.Contains(stderr, words) }
	if code == engine.ExitMemory || says("out of memory") || says("cannot allocate memory") || says("stack exceeds") || says("makeslice") {
		return limitError(fmt.Sprintf("it needs more than its %d MiB of memory", c.limits.Memory>>20))
	}
	first, _, _ := strings.Cut(strings.TrimSpace(stderr), "\n")
	return fmt.Errorf("its engine ended with code %d: %s", code, first)
}

// turn gives an order, and returns the message that ends the engine's turn. see gets those before it.
func (c *child) turn(order engine.Order, see func(engine.Message) error) (engine.Message, error) {
	line, err := json.Marshal(order)
	if err != nil {
		return engine.Message{}, err
	}
	c.deadline = time.Now().Add(c.limits.Busy)
	c.watchdog = time.AfterFunc(c.limits.Busy, func() {
		c.kill(limitError(fmt.Sprintf("it ran for %s without waiting for an agent, as an endless loop does", c.limits.Busy)))
	})
	defer c.watchdog.Stop()
	_, _ = c.orders.Write(append(line, '\n')) // When the engine is gone, the read says why.
	for {
		message, err := c.read()
		if err != nil || message.Type == engine.Idle || message.Type == engine.Returned || message.Type == engine.Failed {
			return message, err
		}
		if err := see(message); err != nil {
			return message, err
		}
	}
}

// hold stops the clock of the engine's turn, until release is called.
func (c *child) hold() (release func()) {
	c.watchdog.Stop()
	left := time.Until(c.deadline)
	return func() {
		c.deadline = time.Now().Add(left)
		c.watchdog.Reset(left)
	}
}

func (c *child) read() (message engine.Message, err error) {
	// An engine that was ended may leave half a line, which comes with the error.
	if !c.messages.Scan() || c.messages.Err() != nil {
		// A scanner hides io.EOF, which is the cause of a context whose client has gone.
		if err = cmp.Or(c.messages.Err(), io.ErrUnexpectedEOF); errors.Is(err, bufio.ErrTooLong) {
			err = limitError(fmt.Sprintf("a prompt or its result is longer than %d MiB", maxMessageBytes>>20))
		}
		return message, err
	}
	c.received += len(c.messages.Bytes())
	if c.received > maxSentBytes {
		return message, limitError(fmt.Sprintf("its prompts come to more than %d MiB", maxSentBytes>>20))
	}
	return message, json.Unmarshal(c.messages.Bytes(), &message)
}

// head keeps the start of what is written to it, which is where Go says why it crashed.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), 1000-len(*h))]...)
	return len(p), nil
}

// ServeEngine is the child process in which a script runs: see [Options.Engine]. It returns when its input ends.
func ServeEngine(stdin io.Reader, stdout io.Writer) error { return engine.Serve(stdin, stdout) }
