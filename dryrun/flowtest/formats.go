package flowtest

import (
	"encoding/json"
	"encoding/xml"
	"strings"

	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/dryrun"
	"github.com/combo-flows/combo/dryrun/answers"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/render"
	"github.com/combo-flows/combo/faults/styled"
)

// Document is how some suites went, as `combo test --format json` prints it.
type Document struct {
	OK     bool `json:"ok"`
	Passed int  `json:"passed"`
	Failed int  `json:"failed"`
	// Faults are those that kept any file's tests from running.
	Faults []faults.Fault `json:"faults,omitempty"`
	Files  []DocumentFile `json:"files"`
}

// DocumentFile is a [Suite] as JSON.
type DocumentFile struct {
	File     string            `json:"file"`
	Flow     string            `json:"flow"`
	OK       bool              `json:"ok"`
	Tests    []DocumentTest    `json:"tests"`
	Coverage *DocumentCoverage `json:"coverage,omitempty"`
}

// DocumentTest is an [Outcome] as JSON.
type DocumentTest struct {
	Name     string         `json:"name"`
	Line     int            `json:"line"`
	OK       bool           `json:"ok"`
	Failures []faults.Fault `json:"failures,omitempty"`
	// Details holds the turns and the long values that the failures speak of.
	Details []string `json:"details,omitempty"`
	// Rule is set for a rule, and Breach for one that a run breaks.
	Rule   bool            `json:"rule,omitempty"`
	Breach *DocumentBreach `json:"breach,omitempty"`
}

// DocumentBreach is a [dryrun.Breach] as JSON. A dry run of its input and its answers replays it.
type DocumentBreach struct {
	Visit   string          `json:"visit"`
	Input   json.RawMessage `json:"input"`
	Answers *answers.Set    `json:"answers"`
}

// DocumentCoverage is a [Coverage] as JSON.
type DocumentCoverage struct {
	Nodes     Share    `json:"nodes"`
	Cases     Share    `json:"cases"`
	LoopExits Share    `json:"loopExits"`
	Missed    []string `json:"missed"`
}

// Share is how many of some goals were reached.
type Share struct {
	Reached int `json:"reached"`
	Total   int `json:"total"`
}

// Describe returns the document of suites that have run.
func Describe(suites []*Suite, withCoverage bool) Document {
	d := Document{OK: true}
	for _, s := range suites {
		file := DocumentFile{File: faults.ShortPath(s.File.Path), Flow: s.Flow.Name, OK: len(s.Obstacles()) == 0, Tests: []DocumentTest{}}
		for _, o := range s.Outcomes {
			file.Tests = append(file.Tests, o.document())
			if o.OK() {
				d.Passed++
			} else {
				d.Failed++
				file.OK = false
			}
		}
		if withCoverage && len(s.Outcomes) > 0 {
			file.Coverage = s.Coverage.document()
		}
		d.OK = d.OK && file.OK
		d.Faults = append(d.Faults, s.Obstacles()...)
		d.Files = append(d.Files, file)
	}
	return d
}

func (o Outcome) document() DocumentTest {
	decl := o.Test.Decl
	test := DocumentTest{Name: o.Test.Name, Line: decl.File.LineOf(decl.Span.Start), OK: o.OK(), Rule: o.Test.Rule != nil}
	if b := o.Breach; b != nil {
		test.Breach = &DocumentBreach{Visit: b.Visit, Input: types.Marshal(b.Input, o.Test.tree.Flow.Input, ""), Answers: b.Answers}
	}
	for _, miss := range o.Misses {
		test.Failures = append(test.Failures, miss.AsFaults()...)
		if miss.Detail != "" {
			test.Details = append(test.Details, miss.Detail)
		}
	}
	return test
}

func (c Coverage) document() *DocumentCoverage {
	share := func(kind dryrun.GoalKind) Share {
		reached, total := c.Count(kind)
		return Share{reached, total}
	}
	d := &DocumentCoverage{share(dryrun.NodeGoal), share(dryrun.CaseGoal), share(dryrun.ExitGoal), []string{}}
	for _, goal := range c.Missed {
		d.Missed = append(d.Missed, goal.String())
	}
	return d
}

type (
	junitCounts struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
	}
	junitRun struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suites []junitSuite `xml:"testsuite"`
	}
	junitSuite struct {
		Name string `xml:"name,attr"`
		junitCounts
		Cases []junitCase `xml:"testcase"`
	}
	junitCase struct {
		Name    string        `xml:"name,attr"`
		Class   string        `xml:"classname,attr"`
		File    string        `xml:"file,attr"`
		Line    int           `xml:"line,attr,omitempty"`
		Failure *junitProblem `xml:"failure"`
		Error   *junitProblem `xml:"error"`
	}
	junitProblem struct {
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	}
)

// JUnit returns suites that have run as JUnit XML. A file with faults is one test with an error.
func JUnit(suites []*Suite) ([]byte, error) {
	var run junitRun
	for i, file := range Describe(suites, false).Files {
		suite := junitSuite{Name: file.Flow}
		if broken := suites[i].Obstacles(); len(broken) > 0 {
			why := problem(broken[0].Message, render.Text(broken))
			suite.Cases = []junitCase{{Name: file.File, Class: file.Flow, File: file.File, Error: why}}
			suite.Errors = 1
		}
		for j, test := range file.Tests {
			c := junitCase{Name: test.Name, Class: file.Flow, File: file.File, Line: test.Line}
			if !test.OK {
				c.Failure = problem(test.Failures[0].Message, suites[i].Outcomes[j].Lines())
				suite.Failures++
			}
			suite.Cases = append(suite.Cases, c)
		}
		suite.Tests = len(suite.Cases)
		run.junitCounts = junitCounts{run.Tests + suite.Tests, run.Failures + suite.Failures, run.Errors + suite.Errors}
		run.Suites = append(run.Suites, suite)
	}
	text, err := xml.MarshalIndent(run, "", "  ")
	return []byte(xml.Header + string(text) + "\n"), err
}

func problem(message string, lines []styled.Line) *junitProblem {
	return &junitProblem{Message: message, Text: strings.TrimSpace(styled.Join(lines))}
}
