package ide

import (
	"context"
	"fmt"
	"strings"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/faults/source"
)

// References returns the places in any file that name what the name at offset does.
func (d *Document) References(ctx context.Context, offset int) ([]Use, error) {
	ref, sym, found := d.symbolAt(offset)
	if !found {
		return nil, nil
	}
	hunt := d.newSearch(ctx)
	hunt.find(ref, sym)
	return hunt.uses, hunt.err
}

// search gathers the uses of symbols across files.
type search struct {
	ctx context.Context
	*Document
	scans []*scan

	uses []Use
	seen map[place]bool
	// readers holds each file that was checked for a symbol.
	readers []reader
	// obstacle is about a file that may hold a use, and cannot be read.
	obstacle error
	// enums holds the names under `among` that were found.
	enums []findings.Ref
	err   error
}

type place struct {
	path string
	span source.Span
}

// reader is a file, with the view that it was checked in.
type reader struct {
	reading
	view *view
}

func (d *Document) newSearch(ctx context.Context) *search {
	return &search{ctx: ctx, Document: d, seen: map[place]bool{}}
}

func (h *search) add(uses ...Use) {
	for _, use := range uses {
		if at := (place{h.snapshot.canonical(use.File.Path), use.Span}); !h.seen[at] {
			h.seen[at] = true
			h.uses = append(h.uses, use)
		}
	}
}

func (h *search) find(ref findings.Ref, sym symbol) {
	h.inFile(h.view, h.reading, sym)
	if ref.Role == findings.Variable || ref.Decl.File == nil || ref.Role == findings.Value || ref.Role == findings.Skill {
		return
	}
	if h.scans == nil {
		h.scans, h.err = h.snapshot.scansFrom(h.ctx, h.Document)
	}
	for _, sc := range h.scans {
		if sym.isFile() {
			h.findFile(sc, ref, sym)
			continue
		}
		for _, file := range sc.withCallers(sym.path) {
			h.inOther(sc, flowFile, file.entry, sym)
			for _, entry := range sc.scriptsOf(file.entry) {
				if k, _ := scriptOf(entry.Path); strings.Contains(entry.File().Text, sym.name) {
					h.inOther(sc, k, entry, sym)
				}
			}
		}
	}
	if h.err == nil {
		h.err = h.ctx.Err()
	}
}

// inOther searches a file, unless it is the document's own.
func (h *search) inOther(sc *scan, k kind, entry *catalog.Entry, sym symbol) {
	if h.snapshot.canonical(entry.Path) != h.snapshot.canonical(h.File.Path) && h.ctx.Err() == nil {
		h.inFile(sc.view, sc.view.read(k, entry), sym)
	}
}

func (h *search) inFile(v *view, r reading, sym symbol) {
	h.readers = append(h.readers, reader{r, v})
	if file := r.entry.File(); !r.parsed() && strings.Contains(file.Text, sym.name) {
		h.obstacle = unparsed(file, sym)
		if r.kind.isScript() && r.tree == nil {
			h.obstacle = fmt.Errorf("%s may name `%s` too, and cannot be read while its flow has faults: repair those first", file.Path, sym.name)
		}
		r = v.mend(r, 0)
	}
	h.add(h.snapshot.usesIn(r, sym)...)
}

func unparsed(file *source.File, sym symbol) error {
	return fmt.Errorf("%s may name `%s` too, and does not parse: repair it first", file.Path, sym.name)
}

// findFile finds an agent or a flow in the index, which needs no check.
func (h *search) findFile(sc *scan, ref findings.Ref, sym symbol) {
	if ref.Decl.Span != (source.Span{}) {
		h.add(Use{ref.Decl, true})
	}
	if h.snapshot.canonical(sc.winner(sym.role, sym.name)) != sym.path {
		return
	}
	for _, file := range sc.flows {
		if !file.parsed && strings.Contains(file.text.Text, sym.name) {
			h.obstacle = unparsed(file.text, sym)
		}
		for _, mention := range file.mentions {
			if mention.role != sym.role || mention.name != sym.name {
				continue
			}
			h.add(Use{Location: file.text.At(mention.span)})
			if mention.enum.File != nil && !isShipped(file.text.Path) {
				h.enums = append(h.enums, findings.Ref{Role: findings.EnumValue, Name: sym.name, Decl: mention.enum})
			}
		}
	}
}
