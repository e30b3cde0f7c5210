package dryrun

import "github.com/combo-flows/combo/runner/journal"

// PrintLimit bounds each thing that a dry run may have to print: the output of a block, and its turns together.
const PrintLimit journal.Limit = 32 << 20

// unwritten is the journal of a dry run, which keeps nothing.
type unwritten struct{ *player }

func (unwritten) Append(...journal.Entry) error { return nil }
func (unwritten) Sync() error                   { return nil }

func (u unwritten) Room(block *journal.VisitEnd) error {
	if u.skipPrintLimit {
		return nil
	}
	if block == nil {
		return PrintLimit.Check("the text of the dry run's prompts", u.promptBytes)
	}
	if size := journal.SizeOf(block.Output); !size.Within(PrintLimit) {
		return size.Check("in a dry run, the output of "+block.Path, PrintLimit)
	}
	return nil
}
