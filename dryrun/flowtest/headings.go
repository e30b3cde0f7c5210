package flowtest

import (
	"fmt"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// Heading is how a test or a rule is known.
type Heading struct {
	Name string
	// ID is the name, with a number after it if an earlier test of the file has taken that.
	ID string
	// Decl is where the name is written.
	Decl source.Location
}

// Headings lists the tests and the rules that have a name, whatever other faults the file or its flow has.
// The fault is one that keeps the file from parsing.
func Headings(file *source.File) (tests, rules []Heading, fault *faults.Fault) {
	root, fault := syntax.ParseYAML(file)
	if fault != nil {
		return nil, nil, fault
	}
	taken := ids{}
	under := func(key string) (headings []Heading) {
		for _, mapping := range mappings(&findings.Report{File: file}, root.Pairs, key, "") {
			if name := mapping.Get("name"); name.Str() != "" {
				headings = append(headings, Heading{name.Str(), taken.next(name.Str()), file.At(name.Span)})
			}
		}
		return headings
	}
	tests = under("tests")
	return tests, under("rules"), nil
}

// ids counts how often each ID of a file has been asked for.
type ids map[string]int

func (taken ids) next(name string) string {
	taken[name]++
	if taken[name] == 1 {
		return name
	}
	// Another test may be called just that.
	return taken.next(fmt.Sprintf("%s (%d)", name, taken[name]))
}
