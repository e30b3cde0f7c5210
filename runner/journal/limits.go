package journal

import (
	"fmt"
	"os"
	"strconv"
)

// Limit is a number of bytes that something of a run may take, so that the run can be read in bounded memory.
type Limit int64

// The limits, before [FactorVariable] raises them.
const (
	// FileLimit bounds a journal on disk, where a block's output repeats the outputs under it.
	FileLimit Limit = 1 << 30
	// MemoryLimit bounds what a file's values take once read, as a [Gauge] estimates it.
	MemoryLimit Limit = 256 << 20
	// TextLimit bounds one text, and all that an entry holds beside its value.
	TextLimit Limit = 64 << 20
	// OutputLimit bounds the output of a block, as it is printed.
	OutputLimit Limit = 256 << 20
	// RepeatLimit bounds an output that is nearly all copies of other outputs, as one that doubles at each level is.
	RepeatLimit Limit = 32 << 20
)

// FactorVariable names the environment variable whose whole number multiplies every [Limit].
const FactorVariable = "COMBO_SIZE_FACTOR"

// Bytes returns the limit in force.
func (l Limit) Bytes() int64 { return int64(l) * factor() }

func factor() int64 {
	text := os.Getenv(FactorVariable)
	if text == "" {
		return 1
	}
	n, _ := strconv.ParseInt(text, 10, 64) // What is no number raises nothing, and the refusal says what would.
	return min(max(n, 1), 1<<20)
}

// Check returns a [*TooLarge] when what has a size past the limit.
func (l Limit) Check(what string, size int64) error {
	if size <= int64(l) || size <= l.Bytes() {
		return nil
	}
	return &TooLarge{What: what + " is past", Limit: l}
}

// TooLarge is the error for passing a [Limit].
type TooLarge struct {
	// What starts the sentence, as in "the journal is past".
	What  string
	Limit Limit
}

func (e *TooLarge) Error() string {
	return fmt.Sprintf("%s its limit of %d MiB; with the memory for it, set %s=%d to double the limits",
		e.What, e.Limit.Bytes()>>20, FactorVariable, 2*factor())
}
