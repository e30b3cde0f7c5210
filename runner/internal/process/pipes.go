package process

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// linger is how long a pipe may stay silent and open after its group is dead.
// Only a daemon that left the group can hold it that long.
const linger = 200 * time.Millisecond

// afterlife bounds what is read from a pipe after its group is dead. It is more than a pipe holds.
const afterlife = 2 << 20

// pipes carries a child's streams. They are not left to os/exec, whose Wait
// does not return while a grandchild holds one open.
type pipes struct {
	childEnds []*os.File
	outputs   []*output
	stdin     *os.File
}

// output copies one stream to its writer.
type output struct {
	pipe *os.File
	done chan error

	mu    sync.Mutex
	dead  bool
	extra int
}

func connect(cmd *exec.Cmd, command Command) (*pipes, error) {
	p := &pipes{}
	var errIn, errOut, errErr error
	if command.Stdin != nil {
		cmd.Stdin, errIn = p.feed(command.Stdin)
	}
	if command.Stdout != nil {
		cmd.Stdout, errOut = p.drain(command.Stdout)
	}
	if command.Stderr == command.Stdout {
		cmd.Stderr = cmd.Stdout
	} else if command.Stderr != nil {
		cmd.Stderr, errErr = p.drain(command.Stderr)
	}
	if err := errors.Join(errIn, errOut, errErr); err != nil {
		p.started()
		return nil, errors.Join(err, p.finish())
	}
	return p, nil
}

func (p *pipes) feed(from io.Reader) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.childEnds = append(p.childEnds, r)
	p.stdin = w
	go func() {
		_, _ = io.Copy(w, from) // A child need not read all of its input.
		_ = w.Close()
	}()
	return r, nil
}

func (p *pipes) drain(to io.Writer) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	out := &output{pipe: r, done: make(chan error, 1)}
	p.childEnds = append(p.childEnds, w)
	p.outputs = append(p.outputs, out)
	go func() {
		_, err := io.Copy(to, out)
		_ = r.Close()
		out.done <- err
	}()
	return w, nil
}

// started gives up this process's hold on the child's ends.
func (p *pipes) started() {
	for _, end := range p.childEnds {
		_ = end.Close()
	}
}

// finish waits for what the dead group wrote, and returns its writers' errors.
func (p *pipes) finish() error {
	if p.stdin != nil {
		_ = p.stdin.Close()
	}
	var err error
	for _, out := range p.outputs {
		out.mu.Lock()
		out.dead = true
		_ = out.pipe.SetReadDeadline(time.Now().Add(linger))
		out.mu.Unlock()
	}
	for _, out := range p.outputs {
		err = errors.Join(err, <-out.done)
	}
	return err
}

// Read ends the stream once the group is dead and the pipe is empty. The
// deadline is set anew for each read, so a slow writer loses nothing.
func (o *output) Read(b []byte) (int, error) {
	o.mu.Lock()
	dead := o.dead
	o.mu.Unlock()
	if dead {
		if o.extra > afterlife {
			return 0, io.EOF
		}
		_ = o.pipe.SetReadDeadline(time.Now().Add(linger))
	}
	n, err := o.pipe.Read(b)
	if dead {
		// A daemon's trickle of small writes must use the allowance up too.
		o.extra += len(b)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return n, io.EOF
	}
	return n, err
}
