package model

import (
	"crypto/sha256"

	"github.com/combo-flows/combo/runner/agent"
)

const (
	// warnStale is the number of replies in a row with nothing new after which
	// the model is told so, and maxStale the number after which its turn fails.
	warnStale = 2
	maxStale  = 8
	// maxStreak is how often in a row one call counts as new because its output differs, as by a time in it.
	maxStreak = 20
)

// progress notices a model that goes round in circles.
type progress struct {
	seen map[[sha256.Size]byte]bool
	// last is the previous call, and streak how often in a row it was made.
	last   string
	streak int
	// stale counts the replies since one that learnt or did anything new.
	stale int
}

// reply starts a reply, which is stale until one of its calls is new.
func (p *progress) reply() { p.stale++ }

// ran notes a call that ran, and reports whether to tell the model that it repeats itself.
func (p *progress) ran(call agent.Call, output string) (warn bool) {
	what := call.Tool + "\x00" + call.Arguments
	p.streak++
	if what != p.last {
		p.last, p.streak = what, 1
	}
	key := sha256.Sum256([]byte(what + "\x00" + output))
	if !p.seen[key] && p.streak <= maxStreak {
		p.stale = 0
	}
	if p.seen == nil {
		p.seen = map[[sha256.Size]byte]bool{}
	}
	p.seen[key] = true
	return p.stale >= warnStale
}

func (p *progress) stalled() bool { return p.stale >= maxStale }
