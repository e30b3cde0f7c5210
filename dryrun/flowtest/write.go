package flowtest

import (
	"fmt"
	"strings"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/dryrun"
	"github.com/combo-flows/combo/dryrun/answers"
)

// Write returns a test file that expects each of some runs to end as it did.
func Write(f *flow.Flow, runs []dryrun.Ending) string {
	var out strings.Builder
	out.WriteString("tests:")
	named := map[string]int{}
	for _, run := range runs {
		name := run.String()
		named[name]++
		if named[name] > 1 {
			name += fmt.Sprintf(" (%d)", named[name])
		}
		expect := "ok: true"
		if !run.OK {
			expect = fmt.Sprintf("error: { kind: %s, path: %s }", run.Kind, syntax.Scalar(run.End.Path))
		}
		fmt.Fprintf(&out, "\n  - name: %s\n    input: %s\n    answers:\n%s    expect:\n      %s\n",
			syntax.Scalar(name), answers.Inline(run.Input, f.Input), run.Answers.YAML("      "), expect)
	}
	return out.String()
}
