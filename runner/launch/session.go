package launch

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"unicode"

	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/compose"
	"github.com/combo-flows/combo/runner/rundir"
)

// maxKey is the most bytes of a session's key.
const maxKey = 100

// Session is the [compose.Workflow] of one turn in a conversation that the
// project keeps under a key, from one process to the next. It runs only in a [Job].
//
// A key belongs to one agent, and takes one turn at a time: a second is refused.
// A turn that failed, paused, or was stopped or killed is remembered too. A new key that is
// the name of a job's run goes on from the agent's first conversation in that run.
type Session struct {
	Key   string
	Agent compose.Agent
}

// Check implements [compose.Workflow].
func (s Session) Check() error {
	if strings.TrimSpace(s.Key) == "" || len(s.Key) > maxKey || strings.ContainsFunc(s.Key, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return fmt.Errorf("a session's key is one line of 1 to %d bytes", maxKey)
	}
	return s.Agent.Check()
}

// Agents implements [compose.Workflow].
func (s Session) Agents() []compose.Agent { return s.Agent.Agents() }

// Run implements [compose.Workflow].
func (s Session) Run(ctx context.Context, scope *compose.Scope, input string) (result compose.Result) {
	if err := s.Check(); err != nil {
		return compose.Result{Err: err}
	}
	if _, inJob := scope.Backend().(*jobBackend); !inJob {
		return compose.Result{Err: errors.New("a session is kept in a project, so it runs only in a job: see launch.StartJob")}
	}
	name := agent.SessionName(s.Agent.Definition.Name, s.Key)
	subagent, err := scope.SpawnAs(ctx, s.Agent, name)
	if err != nil {
		return compose.Result{Name: name, Err: err}
	}
	defer result.AfterClosing(subagent.Close)
	return subagent.Ask(ctx, s.Agent.Task(input))
}

// openSession takes a subagent's session. It returns nil for one that has none.
func (b *jobBackend) openSession(ctx context.Context, spec agent.Spec) (*rundir.Session, error) {
	key, kept := agent.SessionKey(spec.Name, spec.Agent.Name)
	if !kept {
		return nil, nil
	}
	if !b.ownSessions.Load() {
		if err := Untracked(ctx, rundir.SessionsDir(b.run.Dir.Tree()), "such a conversation is never carried on"); err != nil {
			return nil, err
		}
		b.ownSessions.Store(true)
	}
	session, err := rundir.OpenSession(b.run.Dir.Tree(), key)
	if err != nil {
		return nil, err
	}
	if len(session.Earlier) == 0 {
		err = b.adopt(ctx, session, key, spec.Agent.Name)
	} else {
		err = checkOwner(key, session.Earlier[0].Agent, spec.Agent.Name)
	}
	if err != nil {
		return nil, errors.Join(err, session.Close())
	}
	b.sessions.Store(spec.Name, session)
	return session, nil
}

// checkOwner refuses a key to any agent but its owner.
func checkOwner(key, owner, agentName string) error {
	if owner == agentName {
		return nil
	}
	return runner.Refusef("the session %s is a conversation with %s: give %s another key", key, owner, agentName)
}

// adopt starts a session with an agent's first conversation in the run that its key names, if there is such a run.
func (b *jobBackend) adopt(ctx context.Context, session *rundir.Session, key, agentName string) error {
	if filepath.Base(key) != key || !filepath.IsLocal(key) {
		return nil
	}
	dir, err := rundir.Open(filepath.Join(rundir.Home(b.run.Dir.Tree()), key))
	switch {
	case errors.Is(err, rundir.ErrNotARun):
		return nil
	case err != nil:
		return err
	case dir.Live():
		return fmt.Errorf("the run %s %w", key, rundir.ErrLive)
	}
	transcripts, err := dir.ReadTranscripts()
	if err != nil {
		return err
	}
	if err := untracked(ctx, dir); err != nil {
		return err
	}
	session.Earlier = transcripts[agent.NumberedName(agentName, 1)]
	if len(session.Earlier) == 0 {
		return fmt.Errorf("the run %s has no conversation with %s", key, agentName)
	}
	for _, entry := range session.Earlier {
		if err := session.Append(entry); err != nil {
			return err
		}
	}
	return session.Sync()
}

func turnsIn(entries []agent.Entry) (turns int) {
	for _, entry := range entries {
		if entry.Type == agent.TurnEntry {
			turns++
		}
	}
	return turns
}

// jobTranscripts are a run's, except that a session is read from its own file, and written to both.
type jobTranscripts struct {
	agent.Transcripts
	sessions *sync.Map
}

func (t jobTranscripts) Open(subagent string) (agent.Transcript, []agent.Entry, error) {
	transcript, entries, err := t.Transcripts.Open(subagent)
	if kept, ok := t.sessions.Load(subagent); ok && err == nil {
		session := kept.(*rundir.Session)
		return sessionTranscript{transcript, session}, session.Earlier, nil
	}
	return transcript, entries, err
}

// sessionTranscript leaves the session open when it is closed: that is its subagent's.
type sessionTranscript struct {
	agent.Transcript
	session *rundir.Session
}

func (t sessionTranscript) Append(entry agent.Entry) error {
	if err := t.session.Append(entry); err != nil {
		return err
	}
	return t.Transcript.Append(entry)
}

// Sync leaves out the run's copy, which is only shown: the session is what a later turn goes on from.
func (t sessionTranscript) Sync() error { return t.session.Sync() }
