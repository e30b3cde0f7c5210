package html

import (
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/progress"
)

// attempt is one try at a visit: a retry, or a later life's.
type attempt struct {
	State progress.State
	// Life is 0 in a run that has only one.
	Life int
	// Why is empty for one that ended well. Turn leads to its transcript, if there is one.
	Why, Turn string
}

// attemptsOf returns every try at a node's own work, in order. turns are the visit's.
func attemptsOf(run *progress.Run, v *progress.Visit, turns []turn) (attempts []attempt) {
	if v.IsArm() {
		return nil
	}
	stretches := v.Stretches()
	for i, s := range stretches {
		last := attempt{State: run.StretchState(s), Why: whyLeft(run, s)}
		if i == len(stretches)-1 && v.End != nil {
			last.State = run.Outcome(v)
		}
		// What went wrong under a block is told there.
		if len(v.Children) > 0 && (s.End == nil || !s.End.OK && !beganAt(v, s.End.Error)) {
			continue
		}
		ofLife := withRetries(last, s, turnsIn(run, s.Life, turns))
		for _, a := range ofLife {
			if len(run.Lives) > 1 {
				a.Life = s.Life.Number
			}
			attempts = append(attempts, a)
		}
	}
	return attempts
}

// withRetries returns a life's last attempt, after those that failed before it. Why they did
// is in an agent's transcripts, and in the end of a `run`.
func withRetries(last attempt, s progress.Stretch, turns []turn) (attempts []attempt) {
	if len(turns) > 0 {
		last.Turn = turns[len(turns)-1].anchor
		for _, t := range turns[:len(turns)-1] {
			attempts = append(attempts, attempt{State: progress.Failed, Why: explain(t.failure), Turn: t.anchor})
		}
	}
	if s.End != nil {
		for _, failure := range s.End.Retried {
			attempts = append(attempts, attempt{State: progress.Failed, Why: explain(failure)})
		}
	}
	for s.End != nil && len(attempts) < s.End.Attempts-1 {
		attempts = append(attempts, attempt{State: progress.Failed, Why: explain(nil)})
	}
	return append(attempts, last)
}

func explain(failure *agent.Failure) string {
	if failure == nil {
		return "it failed, and the reason is not recorded"
	}
	return failure.Error()
}

// turnsIn returns the turns that began in a life. A rerun's transcripts also have some from before its first.
func turnsIn(run *progress.Run, life *progress.Life, turns []turn) (found []turn) {
	for _, t := range turns {
		isLater := life.Number < len(run.Lives) && !t.at.Before(run.Lives[life.Number].StartedAt)
		if !t.at.Before(life.StartedAt) && !isLater {
			found = append(found, t)
		}
	}
	return found
}

// whyLeft says why a life did not end a visit well.
func whyLeft(run *progress.Run, s progress.Stretch) string {
	switch {
	case s.End != nil && s.End.OK:
		return ""
	case s.End != nil:
		return explain(s.End.Error)
	case run.StretchState(s) == progress.Stopped && s.Life.End != nil:
		return "the run ended before it did"
	}
	return whyEnded(run, s.Life)
}

// whyEnded says why a life did not end well. It is empty for one that did, or that goes on.
func whyEnded(run *progress.Run, l *progress.Life) string {
	switch {
	case run.LifeState(l) == progress.Running:
		return ""
	case l.End == nil:
		return "the process was killed"
	case l.End.Paused != "":
		return "paused (" + string(l.End.Paused) + "): " + l.End.Why
	case l.End.OK:
		return ""
	}
	return explain(l.End.Error)
}

// life is one process's share of the run, and how it ended.
type life struct {
	*progress.Life
	State progress.State
	// Path is the visit that failed or paused.
	Path, Why string
}

func livesOf(run *progress.Run) []life {
	lives := make([]life, len(run.Lives))
	for i, l := range run.Lives {
		lives[i] = life{Life: l, State: run.LifeState(l), Why: whyEnded(run, l)}
		if l.End != nil {
			lives[i].Path = l.End.Path
		}
	}
	return lives
}
