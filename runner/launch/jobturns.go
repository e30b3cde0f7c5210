package launch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/rundir"
)

// Open implements [agent.Backend]: it is the run's pool, with each turn journaled as a visit.
func (j *job) Open(ctx context.Context, spec agent.Spec) (agent.Session, error) {
	kept, err := j.openSession(ctx, spec)
	if err != nil {
		return nil, err
	}
	s := &journaled{job: j, spec: spec, kept: kept}
	if kept != nil {
		s.spec.Checkpoint, s.turns = agent.LastCheckpoint(kept.Earlier), turnsIn(kept.Earlier)
	}
	if s.session, err = j.Pool.Open(ctx, s.spec); err != nil {
		return nil, errors.Join(err, s.letGo())
	}
	return s, nil
}

type journaled struct {
	job     *job
	spec    agent.Spec
	session agent.Session
	// kept is nil unless the conversation is a [Session].
	kept  *rundir.Session
	turns int
}

func (s *journaled) Ask(ctx context.Context, turn agent.Turn) agent.Result {
	j, began := s.job, time.Now()
	if err := j.vet(ctx, s.spec.Agent, turn.Model); err != nil {
		return agent.Result{Err: err}
	} else if _, err := os.Stat(turn.Dir); err != nil {
		return agent.Result{Err: fmt.Errorf("%s has no tree to work in: %w", s.spec.Name, err)}
	}
	if s.kept != nil {
		// A session may be opened many times in one run, so its turns are counted over its whole life.
		s.turns++
		turn.Visit = s.spec.Name + "." + strconv.Itoa(s.turns)
	}
	start := &journal.VisitStart{
		Visit:   journal.Visit{Path: turn.Visit, Node: s.spec.Agent.Name, Kind: string(flow.KindAgent)},
		StartMs: agent.Milliseconds(began.Sub(j.began)),
	}
	j.see(start)
	if err := j.record(&journal.TurnStart{Path: turn.Visit, Subagent: s.spec.Name, Attempt: 1}); err != nil {
		return agent.Result{Err: err}
	}
	result := s.session.Ask(ctx, turn)
	if pause, ok := errors.AsType[*agent.Pause](result.Err); ok {
		// A job has no resume.
		result.Err = &agent.Pause{Reason: pause.Reason, Message: strings.TrimSuffix(pause.Message, agent.ResumeGrants)}
		return result
	}
	end := &journal.VisitEnd{
		Visit: start.Visit, OK: result.Err == nil, Error: j.failure(result.Err), Agent: s.spec.Agent.Name, Subagent: s.spec.Name,
		Model: result.Model, Attempts: 1, StartMs: start.StartMs, WallMs: agent.Milliseconds(time.Since(began)), Usage: result.Usage,
	}
	if end.OK {
		end.Output = j.output(result.Text, result.Value)
	}
	result.Err = cmp.Or(j.record(end), result.Err)
	return result
}

func (s *journaled) Close() error { return errors.Join(s.session.Close(), s.letGo()) }

func (s *journaled) letGo() error {
	if s.kept != nil && s.job.sessions.CompareAndDelete(s.spec.Name, s.kept) {
		return s.kept.Close()
	}
	return nil
}

// Note adds a fact of a job's own to the journal, as {"type": kind, "note": fact},
// and tells the displays its text, if it has one. A journal that has failed fails the next turn.
func (r *Run) Note(kind, subagent, text string, fact any) {
	line, err := json.Marshal(struct {
		Type string `json:"type"`
		Note any    `json:"note"`
	}{kind, fact})
	if err == nil {
		_ = r.record(&journal.Other{Name: kind, JSON: []byte(r.redact(string(line)))})
	}
	if text != "" {
		r.Events.Emit(agent.Event{Type: agent.Noted, Subagent: subagent, Text: r.redact(text)})
	}
}
