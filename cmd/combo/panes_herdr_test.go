//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// fakeHerdr has one workspace, w1, whose tab w1:t1 holds the run's pane w1:p1. It starts no program.
// Its requests and answers have the fields that herdr's socket API documents, and it refuses any other.
type fakeHerdr struct {
	t  testing.TB
	mu sync.Mutex
	// log has a line for each request that changes something, and heard counts them all.
	log   strings.Builder
	heard int
	moved bool
	// answers, for some methods, replace the usual. An empty one is never sent.
	answers map[string]string
}

// herdrParams has the parameters of all the methods. Those that herdr would fill in by itself must be given.
type herdrParams struct {
	Pane      string `json:"pane_id"`
	Workspace string `json:"workspace_id"`
	Label     string
	Focus     *bool
	Root      struct {
		Type    string
		Command []string
	}
	Destination struct {
		Type, Split string
		Tab         string `json:"tab_id"`
		Target      string `json:"target_pane_id"`
	}
}

func (s *stage) besideHerdr() *fakeHerdr {
	socket := filepath.Join(s.sockets, "herdr")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		s.T.Fatal(err)
	}
	s.T.Cleanup(func() { _ = listener.Close() })
	s.env = append(s.env, "HERDR_ENV=1", "HERDR_PANE_ID=w1:p1", "HERDR_SOCKET_PATH="+socket)
	h := &fakeHerdr{t: s.T}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go h.serve(conn)
		}
	}()
	return h
}

func (h *fakeHerdr) serve(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	var request struct {
		ID, Method string
		Params     herdrParams
	}
	in := json.NewDecoder(conn)
	in.DisallowUnknownFields()
	if err := in.Decode(&request); err != nil || request.ID == "" {
		h.t.Errorf("herdr would refuse %+v: %v", request, err)
	}
	answer := h.answer(request.Method, request.Params)
	if answer != "" {
		var line bytes.Buffer
		_ = json.Compact(&line, fmt.Appendf(nil, `{"id": %q, %s}`, request.ID, answer)) // An empty line fails the test.
		fmt.Fprintln(conn, &line)
	}
	_, _ = conn.Read(make([]byte, 1)) // It waits for the client to go.
}

func (h *fakeHerdr) answer(method string, p herdrParams) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.heard++
	if answer, ok := h.answers[method]; ok {
		return answer
	}
	keepsFocus := p.Focus != nil && !*p.Focus
	switch {
	case method == "pane.layout" && p.Pane == "w1:p1":
		panes := `{"pane_id": "w1:p1", "focused": true, "rect": {"x": 0, "y": 0, "width": 200, "height": 50}}`
		if h.moved {
			panes += `, {"pane_id": "w1:p2", "focused": false, "rect": {"x": 100, "y": 0, "width": 100, "height": 50}}`
		}
		return `"result": {"type": "pane_layout", "layout": {"workspace_id": "w1", "tab_id": "w1:t1", "zoomed": false, "panes": [` + panes + `]}}`
	case method == "layout.apply" && keepsFocus && p.Workspace == "w1" && p.Root.Type == "pane":
		fmt.Fprintln(&h.log, "start", p.Root.Command[1:4], p.Root.Command[5:])
		return `"result": {"type": "layout_apply", "layout": {"tab_id": "w1:t2", "root": {"type": "pane", "pane_id": "w1:p2"}}}`
	case method == "pane.move" && keepsFocus && p.Destination.Type == "tab" && p.Destination.Tab == "w1:t1":
		fmt.Fprintln(&h.log, "move", p.Pane, p.Destination.Split, "of", p.Destination.Target)
		h.moved = true
		return `"result": {"type": "pane_move", "move_result": {"changed": true}}`
	case method == "pane.rename":
		fmt.Fprintln(&h.log, "name", p.Pane, p.Label)
	case method == "pane.close":
		fmt.Fprintln(&h.log, "close", p.Pane)
	default:
		h.t.Errorf("herdr is asked %s with %+v", method, p)
	}
	return `"result": {"type": "ok"}`
}

func (h *fakeHerdr) asked() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.heard == 0 {
		return ""
	}
	return fmt.Sprintf("%sheard: %s", &h.log, strings.Repeat(".", h.heard))
}

func TestPanesInHerdr(t *testing.T) {
	t.Parallel()
	const start = "start [attach --be-pane --] [other#1]\n"
	for name, c := range map[string]struct {
		answers map[string]string
		// The subagent ends once herdr has heard so many requests.
		requests  int
		log, says string
	}{
		"working": {requests: 4, log: start + "move w1:p2 right of w1:p1\nname w1:p2 other#1 · all/f/f1\nclose w1:p2\n"},
		"hung":    {answers: map[string]string{"pane.layout": ""}, requests: 2, says: "herdr: it does not answer"},
		"refusing": {
			answers:  map[string]string{"pane.layout": `"error": {"code": "pane_not_found", "message": "pane not found"}`},
			requests: 3, says: "herdr: pane.layout: pane not found",
		},
		"zoomed just then": {
			answers:  map[string]string{"pane.move": `"result": {"move_result": {"changed": false, "reason": "zoomed_tab"}}`},
			requests: 4, log: start + "close w1:p2\n", says: "herdr: pane.move: zoomed_tab",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStage(t)
			h := s.besideHerdr()
			h.mu.Lock()
			h.answers = c.answers
			h.mu.Unlock()
			// herdr's server was started in a tmux that has since gone.
			s.env = append(s.env, "TMUX="+filepath.Join(s.sockets, "gone")+",1,0", "TMUX_PANE=%0")
			run := s.start("run", "crowd", "--panes=other")
			s.await(h.asked, "heard: "+strings.Repeat(".", c.requests))
			close(s.gates["Crowd."])
			s.await(h.asked, c.log)
			_ = run.Process.Signal(os.Interrupt)
			said := run.exits(130, c.says).stderr.String()
			same(t, "how often trouble is reported", strings.Count(said, "--panes:"), min(len(c.says), 1))
			log, _, _ := strings.Cut(h.asked(), "heard: ")
			same(t, "what herdr did", log, c.log)
		})
	}
}
