package panes

// The least that a split may leave of the run's own pane, and of a subagent's.
var (
	leastOwn   = size{columns: 60, rows: 10}
	leastOther = size{columns: 39, rows: 8}
)

type size struct{ columns, rows int }

// window is the tmux window, or the herdr tab, that the run is in.
type window struct {
	// own is the id of the run's pane, and sizes has every pane's size by its id.
	own    string
	sizes  map[string]size
	zoomed bool
}

// direction is the half of a split that the new pane takes.
type direction string

const (
	right direction = "right"
	down  direction = "down"
)

// split is the place of a new pane: half of another.
type split struct {
	of      string
	towards direction
	// replaces is set when the other is about to be closed, and the new pane is to have all of its room.
	replaces bool
}

// room returns where another pane fits. The first halves the run's own, and the later ones share that half.
func (w window) room(ours []string) (at split, ok bool) {
	if len(ours) == 0 {
		return w.halve(w.own, leastOwn, right, down)
	}
	largest := 0
	for _, id := range ours {
		candidate, fits := w.halve(id, leastOther, down, right)
		area := w.sizes[id].columns * w.sizes[id].rows
		if fits && area > largest {
			at = candidate
			largest = area
		}
	}
	return at, largest > 0
}

// halve splits a pane in the first of some directions that leaves both halves enough. A border takes one cell.
func (w window) halve(id string, least size, directions ...direction) (split, bool) {
	whole := w.sizes[id]
	for _, towards := range directions {
		if towards == right && whole.columns > 2*least.columns || towards == down && whole.rows > 2*least.rows {
			return split{of: id, towards: towards}, true
		}
	}
	return split{}, false
}
