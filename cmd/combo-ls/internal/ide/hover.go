package ide

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/combo-flows/combo/check"
	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/dryrun/answers"
	"github.com/combo-flows/combo/faults/explain"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/runner/sites"
)

// Hover is what to say of a span.
type Hover struct {
	Span     source.Span
	Markdown string
}

// Hover describes the name at offset, and the rule behind a fault there.
func (d *Document) Hover(offset int) (Hover, bool) {
	var p page
	r := d.names()
	ref, found := r.refAt(offset)
	if n := r.headingAt(offset); n != nil {
		ref.Span = n.Section.Heading
		r.describeTurn(&p, n)
		d.describeLastVisit(&p, n)
	} else if found {
		d.describe(&p, ref)
	}
	for _, fault := range d.Faults() {
		if rule, known := explain.Lookup(fault.Code); known && fault.Span.Touches(offset) {
			if len(p) == 0 {
				ref.Span = fault.Span
			}
			p.add("**" + string(fault.Code) + "**: " + rule.Summary())
			break
		}
	}
	return Hover{ref.Span, p.String()}, len(p) > 0
}

func (d *Document) describe(p *page, ref findings.Ref) {
	r := d.names()
	switch n := r.nodeOf(ref); {
	case n != nil:
		d.describeNode(p, n, ref)
		d.describeLastVisit(p, n)
	case r.siteOf(ref) != nil:
		r.describeSite(p, r.siteOf(ref), ref.Type)
	case ref.Role == findings.Agent && r.agent != nil:
		d.describeAgent(p, r.agent)
	case ref.Role == findings.Agent:
		d.describeAgent(p, d.view.checker.Catalog.Agent(ref.Name))
	case ref.Role == findings.Flow && ref.Decl.Span == ref.Span && ref.Decl.File == r.entry.File():
		d.describeFlow(p, d.result)
	case ref.Role == findings.Flow && ref.Type != nil:
		d.describeFlow(p, d.view.checker.Flow(ref.Name))
	case ref.Role == findings.Script:
		p.add("Runs " + code(filepath.Join(d.view.project.ScriptRoot(), ref.Name)) + " by its `#!` line, or else with bash.")
	case ref.Role == findings.EnumValue:
		p.add(block("yaml", ref.Type.Brief(400)))
	default:
		r.describeValue(p, ref)
	}
}

func (r reading) describeValue(p *page, ref findings.Ref) {
	if ref.Type == types.Question && ref.Role == findings.TypeName {
		p.add(declaration(ref.Name, types.Object(ref.Type.Fields...)))
	} else if ref.Type != nil && ref.Role != findings.TypeName {
		p.add(declaration(optional(ref.Name, ref.Optional), ref.Type))
	}
	p.add(docOf(ref.Role, ref.Doc))
	switch decl := ref.Decl; {
	case ref.Role != findings.Field && ref.Role != findings.Node || ref.Type == nil || decl.Span == ref.Span:
	case decl.File == nil:
		p.add(fieldDoc(ref.Name))
	case decl.File != r.entry.File():
		p.add(fmt.Sprintf("Declared in %s, on line %d.", code(filepath.Base(decl.File.Path)), decl.File.LineOf(decl.Span.Start)))
	case r.info.NodeAt(decl.Span.Start) != nil:
		p.add(fmt.Sprintf("Declared by %s, on line %d.", code(r.info.NodeAt(decl.Span.Start).Path), decl.File.LineOf(decl.Span.Start)))
	default:
		p.add("A part of the flow's `input`.")
	}
}

func (d *Document) describeNode(p *page, n *check.NodeInfo, ref findings.Ref) {
	if t := cmp.Or(ref.Type, n.Type); t != nil {
		p.add(declaration(n.ID, t))
	}
	noun := strings.TrimSpace(string(n.Kind) + " node")
	where := fmt.Sprintf("The %s %s, on line %d.", noun, code(n.Path), n.Decl.File.LineOf(n.Decl.Span.Start))
	p.add(where)
	if n.Checked == nil {
		return
	}
	row := plan.New(defaultsOf(d.names().info, n.Checked)).Rows[0]
	var models []string
	for _, model := range row.Models() {
		models = append(models, cmp.Or(code(model), "the run's default"))
	}
	var timeout string
	if row.Timeout > 0 {
		timeout = plan.Duration(float64(row.Timeout.Milliseconds()))
	}
	p.facts(string(n.Kind), code(plan.Subject(n.Checked)), "model", strings.Join(models, ", "), "timeout", timeout,
		"at worst", plan.Worst(row.Bound), "settings", plain(strings.Join(plan.Notes(n.Checked), ", ")),
		"can", plain(strings.Join(d.survey().Node(n.Checked).Phrases(), ", ")))
}

// survey lets an agent delegate to those of every node that checks, since the flow as a whole may not.
func (d *Document) survey() *flow.Survey {
	info := d.names().info
	var leaves []*flow.Node
	for _, n := range info.Nodes {
		if n.Checked != nil && n.Checked.Sequences() == nil {
			leaves = append(leaves, n.Checked)
		}
	}
	survey := flow.NewSurvey(defaultsOf(info, leaves...).Agents())
	survey.Setup = d.view.project.HasSetup()
	return survey
}

// describeSite describes a node as a script sees it. answer is nil for a block.
func (r reading) describeSite(p *page, s *sites.Site, answer *types.Type) {
	if answer != nil {
		p.add(declaration(s.ID, answer))
	}
	line := s.Decl.File.LineOf(s.Decl.Span.Start)
	p.add(fmt.Sprintf("The %s node %s, on line %d of %s.", s.Kind(), code(s.Path), line, code(filepath.Base(s.Decl.File.Path))))
	if r.result.Flow == nil {
		return
	}
	var failures []string
	for _, kind := range answers.Failures(s) {
		failures = append(failures, string(kind))
	}
	p.facts(string(s.Kind()), code(plan.Subject(s.Node)), "it can `fail` with", codes(failures))
}

func (d *Document) describeAgent(p *page, a *catalog.Agent) {
	if a == nil {
		return
	}
	p.add("The agent " + code(a.Name) + ".")
	p.add(plain(a.Description))
	var skills []string
	for _, skill := range a.Skills {
		skills = append(skills, skill.Name)
	}
	var tools, can, shadows string
	if a.Broken() == nil {
		tools = cmp.Or(codes(a.ToolNames()), "none")
		can = plain(strings.Join(flow.NewSurvey(nil).Agent(a).Phrases(), ", "))
	}
	if a.Shadows != nil {
		shadows = d.origin(a.Shadows.Entry)
	}
	p.facts("tools", tools, "can", can, "skills", codes(skills), "model", code(a.Model), "thinking", code(a.Thinking),
		"backend", code(strings.TrimPrefix(a.Backend, "native")), "from", d.origin(a.Entry), "in place of", shadows)
}

func (d *Document) describeFlow(p *page, result *check.Result) {
	f := result.Flow
	if f == nil {
		return
	}
	p.add("The flow " + code(f.Name) + ".")
	p.add(plain(f.Description))
	p.add(declaration("input", f.Input))
	p.add(declaration("output", f.Output()))
	p.facts("at worst", plan.Worst(f.Bound()), "from", d.origin(result.Entry))
}

func (d *Document) origin(entry *catalog.Entry) string {
	if entry.Folder.Origin == catalog.Shipped {
		return "shipped with combo"
	}
	path := entry.Path
	if within, err := filepath.Rel(d.view.project.Root, path); err == nil && filepath.IsLocal(within) {
		path = filepath.ToSlash(within)
	}
	return code(path) + " (" + string(entry.Folder.Origin) + ")"
}

// outputOf returns the output in a node's Ended, or nil for any other type.
func outputOf(ended *types.Type) *types.Type {
	if ended == nil {
		return nil
	}
	output, _ := ended.Field("output")
	return output.Type
}
