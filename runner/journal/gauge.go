package journal

import (
	"cmp"
	"hash/maphash"
	"maps"
)

// What the parts of a line of JSON take in memory, in bytes, beside their own text.
const (
	objectCost = 340
	listCost   = 40
	memberCost = 32
	// A line's own fields go into a struct, which takes less than a map of them would.
	leastLineCost = 384
	structSaving  = 1200
	// longText is the length from which a text that comes again costs nothing, since [Load] keeps it once.
	longText = 256
)

// Gauge estimates what lines of JSON take once they are read, without parsing or keeping them. The writer
// of a file and its reader use the same one, so the writer knows what the reader will refuse.
// Its zero value is ready.
type Gauge struct {
	// memory is that of the whole lines, and line that of the one in progress.
	bytes, memory, line int64
	// token is the length of the text, or of whatever else has no comma, that is in progress.
	token, longest  int64
	inText, escaped bool
	hash            maphash.Hash
	seen            map[uint64]bool
}

// Write takes the next bytes of the file. It never fails.
func (g *Gauge) Write(p []byte) (int, error) {
	g.bytes += int64(len(p))
	for rest := p; len(rest) > 0; {
		if g.inText {
			rest = g.text(rest)
		} else {
			rest = g.structure(rest)
		}
	}
	return len(p), nil
}

// structure takes bytes up to the start of a text, and returns the rest.
func (g *Gauge) structure(p []byte) []byte {
	for i, c := range p {
		switch c {
		case '"':
			g.inText = true
			g.hash.Reset()
			g.endToken()
			return p[i+1:]
		case '{':
			g.line += objectCost
		case '[':
			g.line += listCost
		case ',':
			g.line += memberCost
			g.endToken()
		case '\n':
			g.memory += max(g.line-structSaving, leastLineCost)
			g.line = 0
			g.endToken()
		default:
			g.token++
		}
	}
	return nil
}

// text takes bytes up to the end of a text, which a line's end also is, and returns the rest.
func (g *Gauge) text(p []byte) []byte {
	end, escaped := 0, g.escaped
	for ; end < len(p) && p[end] != '\n' && (escaped || p[end] != '"'); end++ {
		escaped = !escaped && p[end] == '\\'
	}
	g.escaped = escaped && end == len(p)
	g.token += int64(end)
	_, _ = g.hash.Write(p[:end])
	if end == len(p) {
		return nil
	}
	if g.token < longText || g.isNew(g.hash.Sum64()) {
		g.line += g.token
	}
	g.inText = false
	g.endToken()
	if p[end] == '"' {
		end++
	}
	return p[end:]
}

func (g *Gauge) isNew(sum uint64) bool {
	if g.seen == nil {
		g.seen = map[uint64]bool{}
	}
	known := g.seen[sum]
	g.seen[sum] = true
	return !known
}

func (g *Gauge) endToken() { g.token, g.longest = 0, max(g.longest, g.token) }

// Memory returns the estimate so far.
func (g *Gauge) Memory() int64 { return g.memory + g.line }

// Check returns a [*TooLarge] when the file, which is called what, is past a limit. file bounds its length.
func (g *Gauge) Check(what string, file Limit) error {
	return cmp.Or(
		file.Check(what, g.bytes),
		MemoryLimit.Check("the memory that "+what+" takes", g.Memory()),
		TextLimit.Check("a text in "+what, max(g.longest, g.token)),
	)
}

// Room returns a [*TooLarge] when a journal would be within an eighth of a limit after these entries.
// That eighth is kept for the visits in flight, which are paid for.
func (g *Gauge) Room(entries ...Entry) error {
	trial := g
	if len(entries) > 0 {
		trial = new(*g)
		trial.seen = maps.Clone(g.seen)
	}
	for _, entry := range entries {
		if err := WriteLine(trial, entry); err != nil {
			return err
		}
	}
	switch {
	case trial.bytes > FileLimit.Bytes()/8*7:
		return &TooLarge{What: "the journal would come too near", Limit: FileLimit}
	case trial.memory > MemoryLimit.Bytes()/8*7:
		return &TooLarge{What: "the memory that the journal takes would come too near", Limit: MemoryLimit}
	}
	return nil
}
