package check

import (
	"slices"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// The limits on nodes.
const (
	maxNodes         = 20_000
	maxUnrolledNodes = 200_000
)

// file is the state of checking one flow.
type file struct {
	*findings.Report
	checker *Checker
	result  *Result
	// doc is nil when the frontmatter does not parse.
	doc    *syntax.Document
	values findings.Values
	input  *types.Type

	root *sequence
	// nodes is every node in file order, and byID the first to take each id.
	nodes []*node
	byID  map[string]*node
	// quiet holds the names that a mistake has made meaningless.
	quiet map[string]bool
	calls []*catalog.Entry

	settled typing
	// draft is set while a loop's `carry.next` is being typed.
	draft       *typing
	memories    map[memoryKey]*node
	scriptsUsed map[string]bool
	conditions  []*syntax.Value
	strays      []stray
	// unresolved counts what could not be resolved so far, with or without a fault.
	unresolved int
}

// readFile makes the first pass.
func readFile(c *Checker, entry *catalog.Entry, recording bool) *file {
	f := &file{
		Report:  &findings.Report{File: entry.File(), Recording: recording},
		checker: c, byID: map[string]*node{}, quiet: map[string]bool{}, memories: map[memoryKey]*node{},
		scriptsUsed: map[string]bool{},
	}
	f.result = &Result{Name: entry.Name, Entry: entry, name: f.File.At(source.Span{})}
	var fault *faults.Fault
	f.doc, fault = entry.Parse()
	if fault != nil {
		if entry.IsBlank() {
			f.offerFlow(fault)
		}
		f.Faults = append(f.Faults, fault)
		return f
	}
	table := findings.Table{What: "a flow", Keys: slices.Clone(Language().Flow)}
	table.Keys[0].Fill = syntax.Scalar(entry.Name)
	values, guessed := table.Read(f.Report, f.doc.Root, "")
	f.values = values
	f.readName()
	if input := values.Pair("input"); input.Key != nil {
		f.input = readSchema(f.Report, input, "input")
	}
	f.quiet["input"] = f.input == nil

	nodes := values.Get("nodes")
	if nodes == nil {
		f.quietIDsIn(f.doc.Root)
		nodes = guessed.Get("nodes")
	}
	defer f.Mute(values.Get("nodes") == nil)()
	f.root = f.readSequence(nil, nodes, "nodes")
	return f
}

// offerFlow gives the fault of a blank file the fix that writes a first flow.
func (f *file) offerFlow(fault *faults.Fault) {
	text := "---\nname: " + syntax.Scalar(f.result.Name) + "\ndescription: TODO\ninput: string\n" +
		"nodes:\n  - id: look\n    agent: scout\n    reads: [input]\n---\n\n## look\nTODO: say what the agent should do with `input`.\n"
	fault.Message = "the file holds no flow yet"
	fault.Hint = "a flow is YAML between two `---` lines, then a `## <id>` section for each agent node"
	fault.Fix = faults.Replace("Write a flow of one node", source.Span{End: len(f.File.Text)}, text)
	fault.Fix.Draft = true
}

func (f *file) readName() {
	v := f.values.Get("name")
	if v == nil {
		return
	}
	name, want := v.Str(), f.result.Name
	f.result.name = f.File.At(v.StrSpan(f.File))
	decl := f.result.name
	f.Record(findings.Ref{Role: findings.Flow, Name: name, Span: decl.Span, Decl: decl, Choices: findings.Choices(findings.Flow, want)})
	switch {
	case name != want:
		fault := f.Add(faults.NameMismatch, "name", v.Span,
			"the flow is named `%s`, but a flow is known by its file's name, `%s`", syntax.Clip(name), want)
		fault.Hint = "make the two agree"
		fault.Fix = faults.Replace("Change to `"+want+"`", v.Span, syntax.Scalar(want))
	case name == "resume":
		f.Add(faults.ReservedName, "name", v.Span, "a flow cannot be named `resume`, which is a command").Hint = "rename the flow and its file"
	}
}

// resolve makes the second pass.
func (f *file) resolve() *Result {
	if f.doc != nil && f.Limit == nil {
		f.findCallees()
	}
	var nodes []*flow.Node
	if f.doc != nil && f.Limit == nil {
		sections := f.matchSections()
		nodes, f.result.effects = f.resolveSequence(f.root)
		f.explainStrays()
		if f.Recording {
			f.result.Info = f.info(sections, nodes)
		}
	}
	f.result.Faults = f.Sorted()
	if f.result.Faults == nil {
		f.limitLists()
		f.result.Warnings = f.warnings()
		f.result.Flow = &flow.Flow{
			Name: f.result.Name, Description: f.values.Get("description").Str(), File: f.File, Origin: f.result.Entry.Folder.Origin,
			Input: f.input, Model: f.values.Get("model").Str(), Timeout: findings.ParseDuration(f.values.Get("timeout").Str()),
			MaxRequests: f.maxRequests(), Nodes: nodes,
		}
	}
	return f.result
}

func (f *file) maxRequests() int { return int(f.values.Get("max-requests").Float()) }
