package lsp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"runtime/debug"
	"strings"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/combo-flows/combo/cmd/combo-ls/internal/ide"
)

// Options configures a server.
type Options struct {
	ide.Options
	Version string
	// Log gets the errors that no request can carry.
	Log *log.Logger
}

// Serve answers one client until it says to exit or its input ends. It is an
// error for the client to exit without shutting the server down first.
func Serve(ctx context.Context, in io.ReadCloser, out io.Writer, o Options) error {
	return newServer(in, out, o).serve(ctx)
}

func newServer(in io.ReadCloser, out io.Writer, o Options) *server {
	// protocol.NewServer is not used: it handles notifications out of order.
	conn := jsonrpc2.NewConn(newStream(in, out), jsonrpc2.WithCodec(codec{}))
	s := &server{options: o, conn: conn, snapshot: ide.New(o.Options), exited: make(chan error, 1)}
	s.publisher = newPublisher(s)
	return s
}

func (s *server) serve(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	s.lifetime = ctx
	var publishing sync.WaitGroup
	defer publishing.Wait()
	defer stop()
	publishing.Go(s.publisher.run)
	history := &s.snapshot.History
	publishing.Go(func() { s.followRuns(history) })
	s.conn.Go(ctx, s.guarded(protocol.CancelHandler(s.handle)))
	select {
	case err := <-s.exited:
		return err
	case <-s.conn.Done():
		if err := s.conn.Err(); !errors.Is(err, io.EOF) {
			return err
		}
		return nil
	}
}

// guarded keeps the connection open whatever a handler does: a panic, or a notification's error, would close it.
func (s *server) guarded(handler jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, req *jsonrpc2.Request) (result any, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				result, err = nil, s.panicked(cause)
			}
			if err != nil && !req.IsCall() {
				if !errors.Is(err, jsonrpc2.ErrMethodNotFound) && !strings.HasPrefix(req.Method(), "$/") {
					s.options.Log.Printf("%s: %v", req.Method(), err)
				}
				err = nil
			}
		}()
		// A request's context is pooled. One derived from it would watch it from a goroutine, and crash once it is reused.
		return handler(context.WithoutCancel(ctx), req)
	}
}

// handle runs notifications in the order in which they came. A request takes
// the snapshot of its place in that order, and then runs beside the others.
func (s *server) handle(ctx context.Context, req *jsonrpc2.Request) (any, error) {
	if err := s.admit(req.Method()); err != nil {
		return nil, err
	}
	m := &message{server: s, mapper: s.mapper(), params: req.Params()}
	if req.IsCall() && req.Method() != protocol.MethodInitialize && req.Method() != protocol.MethodShutdown {
		// A request looks at the disk again: a rename must never edit a file as it used to be.
		m.snapshot = m.snapshot.Refreshed()
		jsonrpc2.Async(ctx)
	}
	if req.Params() == nil && !takesNothing(req.Method()) {
		return nil, jsonrpc2.ErrMethodNotFound
	}
	result, err := protocol.ServerHandler(m, jsonrpc2.MethodNotFoundHandler)(ctx, req)
	if err != nil && ctx.Err() != nil {
		return nil, protocol.ErrRequestCancelled
	}
	return result, err
}

func takesNothing(method string) bool {
	return method == protocol.MethodShutdown || method == protocol.MethodExit
}

// admit refuses a message that comes before `initialize` or after `shutdown`.
func (s *server) admit(method string) error {
	switch {
	case method == protocol.MethodExit:
	case s.stage == unborn && method != protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "the server has not been initialized")
	case s.stage == serving && method == protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is already initialized")
	case s.stage == shutDown:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is shut down")
	}
	return nil
}

func (s *server) panicked(cause any) error {
	s.options.Log.Printf("panic: %v\n%s", cause, debug.Stack())
	return jsonrpc2.NewError(jsonrpc2.InternalError, fmt.Sprint("a fault in combo-ls itself: ", cause))
}

// survive is deferred by work that no request waits on, so that a panic in it is only logged.
func (s *server) survive() {
	if cause := recover(); cause != nil {
		_ = s.panicked(cause)
	}
}

// codec is the protocol's own encoding, which knows its unions.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error) {
	if raw, encoded := v.(jsonrpc2.RawMessage); encoded {
		return raw, nil
	}
	return protocol.Marshal(v)
}

func (codec) Unmarshal(data []byte, v any) error {
	if raw, encoded := v.(*jsonrpc2.RawMessage); encoded {
		*raw = bytes.Clone(data)
		return nil
	}
	return protocol.Unmarshal(data, v)
}
