package check

import (
	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/faults"
)

// maxWarnings bounds the work and the output of one file. The rest show once those are repaired.
const maxWarnings = 1000

// warner looks for what is legal and probably wrong. It takes only a flow with no fault, since
// a read that is mistaken would look like one that is missing.
type warner struct {
	f *file
	// report is apart from the file's, so that no warning can refuse the flow.
	report findings.Report
	// remembered holds what each subagent with a memory has been shown by the nodes so far.
	remembered map[memoryKey]shown
}

// warnings returns those of a flow that has no fault, by position.
func (f *file) warnings() []faults.Fault {
	w := &warner{f: f, report: findings.Report{File: f.File}, remembered: map[memoryKey]shown{}}
	w.unreadChecks()
	for _, n := range f.nodes {
		w.section(n)
		w.commandLine(n)
	}
	return w.report.Sorted()
}

func (w *warner) full() bool { return len(w.report.Faults) >= maxWarnings }
