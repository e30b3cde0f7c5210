package attach

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/rundir"
)

const (
	// farewell is how long a run that has ended gives its watchers to take the last frames.
	farewell = 250 * time.Millisecond
	// maxRequest has room for the longest steer with every byte escaped.
	maxRequest = 8 * agent.MaxSteer
)

// Server serves one life of a run. It is safe for concurrent use.
type Server struct {
	feed
	run  *rundir.Writer
	pool *agent.Pool
	// listener is nil while there is no socket.
	listener net.Listener
	ended    context.Context
	end      context.CancelFunc
	serving  sync.WaitGroup
}

// NewServer returns the server of a life, which must be told each of its entries and events, and be closed.
func NewServer(run *rundir.Writer, pool *agent.Pool) *Server {
	s := &Server{feed: newFeed(run.Earlier), run: run, pool: pool}
	s.ended, s.end = context.WithCancel(context.Background())
	return s
}

// Listen opens the socket. Call it once, before the server is shared. A run does
// not need its socket, so a failure is only noted, for those who try to attach.
func (s *Server) Listen() {
	RemoveStale(s.run.Dir)
	listener, path, err := listen()
	note := rundir.Socket{Path: path}
	if err != nil {
		note.Error = err.Error()
	} else {
		s.listener = listener
		s.serving.Go(func() { s.accept(listener) })
	}
	_ = s.run.NoteSocket(note) // Without it, nobody can attach, and nothing else is lost.
}

// Close ends every connection, and removes the socket.
func (s *Server) Close() {
	s.run.ForgetSocket()
	s.end()
	if s.listener != nil {
		_ = s.listener.Close()
		removeSocket(s.listener.Addr().String())
	}
	s.serving.Wait()
}

func (s *Server) accept(listener net.Listener) {
	for s.ended.Err() == nil {
		conn, err := listener.Accept()
		if err == nil {
			s.serving.Go(func() { s.serve(conn) })
		} else if !errors.Is(err, net.ErrClosed) {
			time.Sleep(20 * time.Millisecond) // The process may be out of files for a moment.
		}
	}
}

func (s *Server) serve(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	// A watcher that has stopped reading must not keep the run from exiting.
	stop := context.AfterFunc(s.ended, func() { _ = conn.SetDeadline(time.Now().Add(farewell)) })
	defer stop()
	var asked request
	if json.NewDecoder(io.LimitReader(conn, maxRequest)).Decode(&asked) != nil {
		return
	}
	out := bufio.NewWriter(conn)
	last := frame{Done: true}
	if err := s.answer(asked, out, &last); err != nil {
		last.Refused = err.Error()
	}
	// A watcher that has gone needs no answer.
	_ = json.NewEncoder(out).Encode(last)
	_ = out.Flush()
}

func (s *Server) answer(asked request, out *bufio.Writer, last *frame) error {
	switch asked.Op {
	case opList:
		last.Subagents = s.pool.Statuses()
	case opSteer:
		return s.pool.Steer(asked.Subagent, asked.Text)
	case opStop:
		stopped := s.pool.Stop(asked.Subagent)
		if !stopped {
			return fmt.Errorf("%s is not in a turn, so there is nothing to stop", asked.Subagent)
		}
	case opWatch, opFollow:
		// It joins before it looks, so that a subagent which closes in between is not waited for.
		w := s.join(asked.Subagent)
		defer s.leave(w)
		if asked.Op == opWatch || slices.Contains(s.pool.Live(), asked.Subagent) {
			return s.stream(s.ended, w, out)
		}
	default:
		return fmt.Errorf("the combo that runs it does not know %q", asked.Op)
	}
	return nil
}
