package render

import (
	"fmt"
	"strings"

	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/styled"
)

// GitHub returns one workflow command a fault, which GitHub Actions shows as an
// annotation. No text of a file can end a command or start another. Paths start at the
// top of the git repository that holds the working directory.
func GitHub(list []faults.Fault) string {
	message := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\n", "%0A", ":", "%3A", ",", "%2C")
	repo := enclosingRepository()
	var out strings.Builder
	for _, fault := range list {
		fmt.Fprintf(&out, "::%s title=%s", fault.Code.Severity(), fault.Code)
		if fault.File != nil {
			start, end := fault.File.Position(fault.Span.Start), fault.File.Position(fault.Span.End)
			fmt.Fprintf(&out, ",file=%s,line=%d,endLine=%d", property.Replace(styled.Escape(repo.pathOf(fault.File))), start.Line, end.Line)
			// GitHub takes columns only within one line.
			if start.Line == end.Line {
				fmt.Fprintf(&out, ",col=%d,endColumn=%d", start.Column, end.Column)
			}
		}
		fmt.Fprintf(&out, "::%s\n", message.Replace(styled.Escape(sentence(fault))))
	}
	return out.String()
}
