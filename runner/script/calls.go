package script

import (
	"slices"

	"github.com/combo-flows/combo/runner/compose"
)

// calls are a script's calls in flight. They decide the order in which the script hears that each has ended.
//
// That order is all that can differ between two runs of a script on the same answers, and it decides what
// the script asks next. So it is noted, and a resume keeps to it for as long as the notes last.
type calls struct {
	notes *compose.Notes[settled]
	// order holds the numbers of the calls that earlier lives settled, and this one has yet to.
	order []int

	ended chan Ended
	// running holds the numbers of the calls in flight, and early those that have ended ahead of their place.
	running map[int]bool
	early   []Ended
}

// settled is the note that the script was told of a call's end.
type settled struct {
	Call int `json:"call"`
	// Failed is the visit of its turn, if that failed.
	Failed string `json:"failed,omitempty"`
}

func newCalls(scope *compose.Scope) (*calls, error) {
	notes, err := compose.NotesOf[settled](scope, "script")
	if err != nil {
		return nil, err
	}
	c := &calls{notes: notes, ended: make(chan Ended), running: map[int]bool{}}
	for _, note := range notes.Earlier {
		// A call that is asked again loses its place, and so disturbs none of those that stand.
		c.order = slices.DeleteFunc(c.order, func(number int) bool { return number == note.Call })
		if note.Failed == "" || !notes.AsksAgain(note.Failed) {
			c.order = append(c.order, note.Call)
		}
	}
	return c, nil
}

func (c *calls) start(call Call, turn func() compose.Result) {
	c.running[call.Number] = true
	go func() { c.ended <- Ended{call, turn()} }()
}

func (c *calls) unsettled() int { return len(c.running) + len(c.early) }

// next waits for the call that the script must hear of next.
func (c *calls) next() Ended {
	for len(c.order) > 0 {
		number := c.order[0]
		for c.running[number] {
			c.early = append(c.early, c.await())
		}
		if i := slices.IndexFunc(c.early, func(e Ended) bool { return e.Number == number }); i >= 0 {
			ended := c.early[i]
			c.early = slices.Delete(c.early, i, i+1)
			return ended
		}
		// The script has not made that call, so it has gone another way.
		c.order = c.order[1:]
	}
	return c.any()
}

// any waits for whichever call ends first.
func (c *calls) any() Ended {
	if len(c.early) == 0 {
		return c.await()
	}
	ended := c.early[0]
	c.early = c.early[1:]
	return ended
}

func (c *calls) await() Ended {
	ended := <-c.ended
	delete(c.running, ended.Number)
	return ended
}

// settle notes that the script is about to hear of a call, unless an earlier life has.
func (c *calls) settle(ended Ended) error {
	if len(c.order) > 0 && c.order[0] == ended.Number {
		c.order = c.order[1:]
		return nil
	}
	note := settled{Call: ended.Number}
	if failed := ended.Culprits(); len(failed) > 0 {
		note.Failed = failed[0]
	}
	return c.notes.Add(note)
}
