package ide

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/combo-flows/combo/check"
	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults/source"
)

// symbol is a thing that names stand for. Two names mean one thing when their symbols are equal.
type symbol struct {
	role findings.Role
	name string
	// path and span are its declaration. An agent and a flow have no span, and a script has neither.
	path string
	span source.Span
}

// symbolOf returns what a name stands for, or false when nothing declares it.
func (s *Snapshot) symbolOf(ref findings.Ref) (symbol, bool) {
	sym := symbol{role: ref.Role, name: ref.Name}
	if ref.Decl.File == nil {
		return sym, ref.Role == findings.Script || ref.Role == findings.Value
	}
	sym.path = s.canonical(ref.Decl.File.Path)
	if !sym.isFile() {
		sym.span = ref.Decl.Span
	}
	return sym, true
}

// isFile reports whether the symbol is known by its name throughout a catalogue.
func (sym symbol) isFile() bool { return sym.role == findings.Agent || sym.role == findings.Flow }

// canonical returns one path for a file that is open under another.
func (s *Snapshot) canonical(path string) string {
	if b := s.Buffer(path); b != nil {
		return b.File.Path
	}
	return path
}

// Use is one place where something is named.
type Use struct {
	source.Location
	Declares bool
}

func (s *Snapshot) usesIn(r reading, sym symbol) []Use {
	var uses []Use
	// The checker resolves nothing to an id that it refuses, and renaming is how that is repaired.
	refused := sym.role == findings.Node && (!syntax.IsName(sym.name) || check.ReservedID(sym.name)) && s.canonical(r.entry.Path) == sym.path
	if refused && r.info != nil && !syntax.IsName(sym.name) {
		uses = r.spellingsOf(sym.name)
	}
	for _, ref := range r.refs {
		if ref.Name != sym.name || ref.Role != sym.role {
			continue
		}
		if other, found := s.symbolOf(ref); found && other == sym || !found && refused {
			here := ref.Decl.File == r.entry.File()
			declares := here && ref.Decl.Span.Touches(ref.Span.Start) && ref.Decl.Span.Touches(ref.Span.End)
			uses = append(uses, Use{r.entry.File().At(ref.Span), declares})
		}
	}
	return uses
}

// spellingsOf finds an id that is no name, such as first-pass, where it leaves no ref: in conditions, and in backticks.
func (r reading) spellingsOf(id string) (uses []Use) {
	file := r.entry.File()
	find := func(within source.Span, pattern string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatchIndex(file.At(within).Text(), -1) {
			uses = append(uses, Use{Location: file.At(source.Span{Start: within.Start + match[2], End: within.Start + match[3]})})
		}
	}
	word := "(" + regexp.QuoteMeta(id) + ")"
	for _, condition := range r.info.Conditions {
		find(condition.StrSpan(file), `(?:^|[\s(!&|=<>,[])`+word+`\.`)
	}
	for _, code := range syntax.CodeIn(file.At(r.info.Document.Body)).Inline {
		if strings.HasPrefix(file.At(code).Text(), id) {
			find(code, `^`+word+`(?:$|\.(?:ok|output|error|previous|carry|ledger)\b)`)
		}
	}
	return uses
}

func (d *Document) symbolAt(offset int) (findings.Ref, symbol, bool) {
	ref, found := d.names().refAt(offset)
	sym, declared := d.snapshot.symbolOf(ref)
	return ref, sym, found && declared
}

// Definition returns where the name at offset is declared. From a node's own id, it leads to the node's section.
func (d *Document) Definition(offset int) (source.Location, bool) {
	r := d.names()
	ref, sym, found := d.symbolAt(offset)
	switch n := r.nodeOf(ref); {
	case ref.Role == findings.Script:
		path := filepath.Join(d.view.project.ScriptRoot(), ref.Name)
		return source.NewFile(path, "").At(source.Span{}), d.snapshot.exists(path)
	case n != nil && n.Section != nil && ref.Span == n.Decl.Span:
		return d.File.At(n.Section.NameSpan), true
	case found && ref.Role == findings.EnumValue && ref.Decl.File == r.entry.File():
		uses := d.snapshot.usesIn(r, sym)
		if i := slices.IndexFunc(uses, func(u Use) bool { return u.Declares }); i >= 0 {
			return uses[i].Location, true
		}
	}
	return ref.Decl, found && ref.Decl.File != nil
}

// Highlights returns the places in this file that name what the name at offset does.
func (d *Document) Highlights(offset int) []Use {
	if _, sym, found := d.symbolAt(offset); found {
		return d.snapshot.usesIn(d.names(), sym)
	}
	return nil
}
