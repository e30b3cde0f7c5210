package check

import (
	"sync"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// Checker checks the flows of one catalogue, each at most once. It is safe for concurrent use.
type Checker struct {
	Catalog *catalog.Catalog

	units sync.Map // *catalog.Entry to *unit
}

// New returns a checker of the flows in a catalogue.
func New(c *catalog.Catalog) *Checker { return &Checker{Catalog: c} }

// Result is the outcome of checking one flow.
type Result struct {
	// Name is the file's name without its extension.
	Name string
	// Entry is nil when no flow has that name.
	Entry *catalog.Entry
	// Faults are sorted by position.
	Faults []faults.Fault
	// Warnings are what is legal and probably wrong, by position. A flow with faults has none.
	Warnings []faults.Fault
	// Flow is nil when there are faults.
	Flow *flow.Flow
	// Info is set by [Checker.Inspect] alone, and only when the frontmatter parses.
	Info *Info

	// The rest is what a caller needs to know of its callee.
	name    source.Location
	effects effects
	// unrolled counts its nodes with calls unrolled, and callDepth its longest chain of calls.
	unrolled, callDepth int
	scripts             []scriptUse
}

// Flow checks the flow that has a name.
func (c *Checker) Flow(name string) *Result {
	if entry := c.Catalog.Flow(name); entry != nil {
		return c.Entry(entry)
	}
	r := &findings.Report{}
	fault := r.Add(faults.UnknownFlow, "", source.Span{}, "there is no flow `%s`", syntax.Clip(name))
	r.Suggest(fault, findings.Ref{Name: name, Choices: c.flowChoices})
	fault.Fix = nil
	return &Result{Name: name, Faults: r.Sorted()}
}

// Entry checks a file, which need not be the one that wins its name.
func (c *Checker) Entry(entry *catalog.Entry) *Result { return c.unit(entry).result() }

// Inspect checks a file anew and records its [Info]. What it calls is checked only once, as ever.
func (c *Checker) Inspect(entry *catalog.Entry) *Result {
	return readFile(c, entry, true).resolve()
}

func (c *Checker) flowChoices() []findings.Choice {
	var choices []findings.Choice
	for _, entry := range c.Catalog.Flows() {
		choices = append(choices, findings.Choice{Role: findings.Flow, Name: entry.Name})
	}
	return choices
}

func (c *Checker) agentChoices() []findings.Choice {
	var choices []findings.Choice
	for _, a := range c.Catalog.Agents() {
		choices = append(choices, findings.Choice{Role: findings.Agent, Name: a.Name, Doc: a.Description})
	}
	return choices
}
