package ide

import (
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults/source"
)

// The roles that only a completion has.
const (
	Snippet findings.Role = "snippet"
	Folder  findings.Role = "folder"
)

// Completions is what could be written at a cursor, the likeliest first. The editor filters them by what is typed.
type Completions struct {
	// Span is the text that an item replaces. It is on one line.
	Span  source.Span
	Items []Completion
}

// Completion is one thing to write.
type Completion struct {
	Role  findings.Role
	Label string
	// Detail is a type or a few words, and Doc is Markdown.
	Detail, Doc string
	// Text is what to write.
	Text Template
}

// site is the place of a cursor in a repaired text.
type site struct {
	reading
	repair syntax.Repair
	// ref is the name that holds the marker.
	ref findings.Ref
	// typed is the part of the name that the document has.
	typed source.Span
	// before and after are the rest of its line.
	before, after string
}

// Completer is an open file that may not have been checked yet.
type Completer struct {
	File     *source.File
	document *Document
}

// IsFlow reports whether the file is a flow.
func (c *Completer) IsFlow() bool { return c.document.kind == flowFile }

// Complete lists what could be written at a cursor, however little of the file parses.
func (c *Completer) Complete(cursor int) Completions {
	d := c.document
	line := d.File.Line(d.File.LineOf(cursor))
	cursor = min(cursor, line.End)
	if d.kind.isScript() {
		return d.completeScript(line, cursor)
	}
	front, body, fault := syntax.Frontmatter(d.File)
	switch before := d.File.Text[line.Start:cursor]; {
	case fault != nil && strings.TrimSpace(d.File.Text) == strings.TrimSpace(before):
		return Completions{source.Span{Start: line.Start, End: cursor}, []Completion{d.newFile()}}
	case fault == nil && cursor > front.End && cursor < body.Start, fault == nil && cursor < front.Start:
		return Completions{}
	case fault == nil && cursor >= front.End:
		return d.completeBody(line, cursor)
	default:
		return d.completeAt(cursor, syntax.Repairs(d.File, cursor)...)
	}
}

func (d *Document) completeBody(line source.Span, cursor int) Completions {
	before := d.File.Text[line.Start:cursor]
	switch {
	case d.kind != flowFile, strings.Contains(before, "```"):
	case strings.HasPrefix(before, "## ") || strings.Count(before, "`")%2 == 1:
		return d.completeAt(cursor, syntax.ProseRepair(d.File, cursor))
	case strings.HasPrefix("##", before) && cursor == line.End && d.names().inBody(cursor):
		return Completions{line, d.missingSections()}
	}
	return Completions{}
}

// completeAt checks each repair until one has a name at the cursor that could be another.
func (d *Document) completeAt(cursor int, repairs ...syntax.Repair) Completions {
	var all Completions
	for _, repair := range repairs {
		at, found := d.siteIn(repair, cursor)
		if !found || all.Items != nil && all.Span != at.typed {
			continue
		}
		if all.Items == nil && at.declares() {
			// Enter accepts what is offered, so a later guess must not offer anything in place of a new name.
			break
		}
		all = Completions{at.typed, append(all.Items, d.offers(at)...)}
		// After `==`, an enum's values lead the names that could be there too.
		if all.Items != nil && at.repair.Opener != `"` && at.repair.Opener != "'" {
			break
		}
	}
	return all
}

func (d *Document) siteIn(repair syntax.Repair, cursor int) (site, bool) {
	number := d.File.LineOf(cursor)
	r := d.view.mend(d.view.read(d.kind, d.view.edited(d.entry, repair.Text)), number)
	ref, found := findings.RefAt(r.refs, repair.At)
	line := d.File.Line(number)
	typed := source.Span{Start: ref.Span.Start - len(repair.Opener), End: cursor}
	if !found || ref.Span.End < repair.At+len(syntax.Marker) || typed.Start < line.Start || typed.Start > cursor {
		return site{}, false
	}
	for typed.Start < cursor && typed.End < line.End && (syntax.IsNameByte(d.File.Text[typed.End]) || d.File.Text[typed.End] == '-') {
		typed.End++
	}
	return site{r, repair, ref, typed, d.File.Text[line.Start:typed.Start], d.File.Text[typed.End:line.End]}, true
}

func (d *Document) offers(at site) []Completion {
	_, inCondition := at.conditionAt(at.repair.At)
	switch {
	case at.ref.Role == findings.Script:
		return d.scripts(d.File.At(at.typed).Text())
	case at.ref.Choices == nil || at.wantsOperator(), at.repair.Opener == "[" && at.ref.Role == findings.Key:
		return nil
	case at.ref.Role == findings.Node && at.kind.isScript() && !inCondition && at.keyBefore(at.repair.At) != "output":
		return at.pathOffers()
	}
	var items []Completion
	for _, choice := range at.ref.Choices() {
		if !at.pointless(choice) {
			items = append(items, at.offer(choice))
		}
	}
	if at.ref.Role == findings.Key && strings.TrimSpace(at.after) == "" {
		items = append(items, at.nodeSnippets()...)
	}
	return items
}

// declares reports whether the user has begun a new name, such as an id, a field, a branch or an option.
func (at site) declares() bool {
	for _, macro := range []string{".all(", ".exists(", ".filter(", ".map("} {
		// Until its comma is typed, a variable does not parse as one.
		if strings.HasSuffix(at.before, macro) {
			return true
		}
	}
	decl := at.ref.Decl
	isOwnDecl := decl.File == at.entry.File() && decl.Span.Touches(at.repair.At)
	return isOwnDecl && at.ref.Choices == nil && at.typed.Start < at.typed.End
}

// wantsOperator reports whether the cursor is in a condition, after a whole operand.
func (at site) wantsOperator() bool {
	before := strings.TrimRight(at.before, " ")
	_, inCondition := at.conditionAt(at.repair.At)
	if !inCondition || before == at.before || before == "" || strings.HasSuffix(before, " in") {
		return false
	}
	last := before[len(before)-1]
	return syntax.IsNameByte(last) || strings.IndexByte(`)]"'`, last) >= 0
}

// pointless reports whether a choice could only be a fault.
func (at site) pointless(choice findings.Choice) bool {
	switch choice.Role {
	case findings.Flow:
		return choice.Name == at.entry.Name && at.ref.Decl.Span != at.ref.Span
	case findings.Tool, findings.Skill:
		return slices.ContainsFunc(at.refs, func(ref findings.Ref) bool { return ref.Role == choice.Role && ref.Name == choice.Name })
	default:
		return strings.Contains(choice.Name, syntax.Marker)
	}
}

func (at site) offer(choice findings.Choice) Completion {
	item := Completion{Role: choice.Role, Label: choice.Name, Doc: docOf(choice.Role, choice.Doc), Text: literal(choice.Name)}
	_, inCondition := at.conditionAt(at.repair.At)
	if choice.Type != nil {
		item.Detail = choice.Type.Brief(60)
	}
	switch choice.Role {
	case findings.Key:
		item.Text = at.keyText(choice.Name)
	case findings.Node:
		// In an address, a bare id is the node's output.
		if output := outputOf(choice.Type); output != nil && !inCondition && !strings.HasSuffix(at.before, ".") {
			item.Detail = output.Brief(60)
		}
	case findings.Field:
		if at.kind.isScript() && !inCondition {
			item.Text = at.keyText(choice.Name)
		}
		if choice.Optional {
			item.Detail += ", if present"
		}
		if item.Doc == "" && choice.Builtin {
			item.Doc = fieldDoc(choice.Name)
		}
	case findings.Function:
		item.Text = at.callText(choice.Name)
	case findings.EnumValue:
		item.Text = at.valueText(choice.Name, inCondition)
	case findings.Word, findings.Agent, findings.Flow:
		item.Text = at.valueText(choice.Name, false)
	default:
	}
	item.Text = literal(at.repair.Opener) + item.Text
	if at.repair.Opener == "[" {
		item.Text += "$0]"
	}
	return item
}

func (at site) callText(name string) Template {
	switch {
	case strings.HasPrefix(at.after, "("):
		return literal(name)
	case strings.HasSuffix(at.before, "."):
		return literal(name) + "(${1:x}, $0)"
	default:
		return literal(name) + "($0)"
	}
}

// valueText writes a string, in a condition or as a scalar, and closes a quote that is open.
func (at site) valueText(value string, inCondition bool) Template {
	lead := at.before + at.repair.Opener
	quote := lead[max(len(lead)-1, 0):]
	switch {
	case quote != `"` && quote != "'":
		if value == "true" || value == "false" {
			return literal(value)
		}
		return literal(syntax.Scalar(value))
	case inCondition || quote == `"`:
		value = strings.NewReplacer(`\`, `\\`, quote, `\`+quote).Replace(value)
	default:
		value = strings.ReplaceAll(value, "'", "''")
	}
	if strings.HasPrefix(at.after, quote) && at.repair.Opener == "" {
		return literal(value)
	}
	return literal(value + quote)
}
