package agent

import (
	"strings"
	"sync"

	"github.com/combo-flows/combo/faults/styled"
)

const outOfRequests = "the turn has reached its bound of "

// OutOfRequests reports whether a [Pause] with this message came from a turn's bound on requests, and not from a [Cap].
func OutOfRequests(message string) bool { return strings.HasPrefix(message, outOfRequests) }

// allowance counts requests against a turn's bound. A turn shares it with its delegates.
type allowance struct {
	most int

	mu   sync.Mutex
	made int
}

// take counts one more request, and reports whether that was within the bound.
func (a *allowance) take() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.made >= a.most {
		return false
	}
	a.made++
	return true
}

// RequestsLeft returns how many more requests [Work.Admit] will allow the turn and its delegates.
func (w *Work) RequestsLeft() int {
	w.requests.mu.Lock()
	defer w.requests.mu.Unlock()
	return w.requests.most - w.requests.made
}

// RequestsSpent returns the pause of a turn that has reached its bound on requests.
func (w *Work) RequestsSpent() *Pause {
	most := styled.Count(w.requests.most, "request")
	return &Pause{Budget, outOfRequests + most + "; --max-requests sets another, and a resume grants as many again"}
}
