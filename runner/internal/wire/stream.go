package wire

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"time"
)

const (
	// maxStream and maxLines bound a stream, which spends two or three lines and some hundreds of bytes on each token.
	maxStream = 256 << 20
	maxLines  = 1_000_000
	// maxCommas bounds the values in one event, each of which takes far more memory decoded than written.
	maxCommas = 200_000
	// lastWords is how long a server may be silent once it has said why its reply ends. Only usage is still to come.
	lastWords = 10 * time.Second
)

// stream is a reply's body as an SDK gets it: one whole event at a time, with no
// keep-alive, and with an error in the place of an event that reports one.
type stream struct {
	x     *exchange
	body  io.ReadCloser
	lines *bufio.Scanner
	// read counts the bytes of the body, and scanned its lines.
	read, scanned int
	// event is the name of the event being read, and held its data so far when that takes several lines.
	event string
	held  []byte
	// started is set by the first line that is not blank, and done by "[DONE]" or a body that is no stream.
	started, done bool
	pending       bytes.Buffer
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func newStream(x *exchange, body io.ReadCloser) *stream {
	s := &stream{x: x, body: body}
	s.lines = bufio.NewScanner(readerFunc(func(p []byte) (int, error) {
		if x.reply.stop == "" {
			x.watchdog.Reset(x.silence)
		} else {
			x.watchdog.Reset(min(x.silence, lastWords))
		}
		n, err := body.Read(p)
		s.read += n
		if s.read > maxStream {
			return 0, bufio.ErrTooLong
		}
		return n, err
	}))
	s.lines.Buffer(nil, maxReply)
	return s
}

func (s *stream) Read(p []byte) (int, error) {
	for s.pending.Len() == 0 {
		if err := s.next(); err != nil {
			return 0, err
		}
	}
	return s.pending.Read(p)
}

// line returns the next line. Its error is [io.EOF] for a whole body and for a broken one: only the events can tell them apart.
func (s *stream) line() ([]byte, error) {
	more := s.lines.Scan()
	s.scanned++
	if s.scanned > maxLines || errors.Is(s.lines.Err(), bufio.ErrTooLong) {
		return nil, errTooLarge()
	}
	if !more {
		return nil, io.EOF
	}
	return bytes.TrimSpace(bytes.TrimPrefix(s.lines.Bytes(), []byte("\ufeff"))), nil
}

func (s *stream) next() error {
	line, err := s.line()
	if err != nil {
		return err
	}
	if len(line) == 0 {
		err := s.data(s.held)
		s.event, s.held = "", nil
		return err
	}
	first := !s.started
	s.started = true
	switch field, value, _ := bytes.Cut(line, []byte(":")); string(field) {
	case "event":
		s.event = string(bytes.TrimSpace(value))
	case "data":
		return s.dataLine(bytes.TrimSpace(value))
	case "error":
		return classify(0, nil, value)
	case "", "id", "retry":
	default:
		if first {
			return s.whole(line)
		}
	}
	return nil
}

// dataLine takes a line of an event's data. Not every server ends an event with a
// blank line, so only an object that its first line leaves open waits for one.
func (s *stream) dataLine(value []byte) error {
	switch {
	case s.lines.Err() != nil && !json.Valid(value):
		return nil // After a broken connection the scanner still gives the last line, which may be half of one.
	case s.held == nil && (!bytes.HasPrefix(value, []byte("{")) || bytes.HasSuffix(value, []byte("}"))):
		return s.data(value)
	}
	s.held = append(s.held, value...)
	if len(s.held) > maxReply {
		return errTooLarge()
	}
	return nil
}

// whole reads a body that is no stream: an error, or a reply from a server that does not stream.
func (s *stream) whole(first []byte) error {
	body := bytes.Clone(first)
	for {
		line, err := s.line()
		body = append(append(body, ' '), line...)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil || len(body) > maxReply {
			return errTooLarge()
		}
	}
	switch {
	case tooWide(body):
		return errTooLarge()
	case reportsError(body) || body[0] != '{':
		failure := classify(0, nil, body)
		if body[0] == '<' {
			failure.Kind = Refused
			failure.Message = "a web page came back, so check the base URL: " + failure.Message
		}
		return failure
	case !s.x.model.API.Traits().HasDialects:
		s.x.events++
		return &Error{Kind: Refused, Message: "the server did not stream its reply, which the api " + string(s.x.model.API) + " needs"}
	}
	s.done = true
	return s.data(body)
}

func tooWide(data []byte) bool { return bytes.Count(data, []byte(",")) > maxCommas }

// data passes on an event, for the SDK to read.
func (s *stream) data(data []byte) error {
	switch {
	case len(data) == 0 || s.event == "ping":
		return nil
	case tooWide(data):
		return errTooLarge()
	case s.event == "error" || reportsError(data):
		return classify(0, nil, data)
	}
	s.x.events++
	s.done = s.done || string(data) == "[DONE]"
	named := s.x.model.API.Traits().NamesEvents
	if named {
		s.pending.WriteString("event: " + s.event + "\n")
	}
	// The space after the brace keeps go-openai from taking `{"error":null` for an error.
	s.pending.WriteString("data: ")
	if rest, ok := bytes.CutPrefix(data, []byte("{")); ok {
		s.pending.WriteString("{ ")
		data = rest
	}
	s.pending.Write(data)
	s.pending.WriteByte('\n')
	if named {
		s.pending.WriteByte('\n')
	}
	return nil
}

func reportsError(data []byte) bool {
	if !bytes.Contains(data, []byte(`"error"`)) {
		return false
	}
	var event struct {
		Type, Object string
		Error        any
	}
	_ = json.Unmarshal(data, &event) // What is not JSON is found out by its reader.
	return event.Error != nil || event.Type == "error" || event.Object == "error"
}

// Close reads the last bytes of a reply that ended, so that its connection is used again.
func (s *stream) Close() error {
	if s.x.reply.stop != "" {
		impatience := time.AfterFunc(50*time.Millisecond, func() { _ = s.body.Close() })
		defer impatience.Stop()
		_, _ = io.CopyN(io.Discard, s.body, 4096)
	}
	return s.body.Close()
}
