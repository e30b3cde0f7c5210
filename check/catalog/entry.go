package catalog

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// Origin is the place that a flow or an agent was found in.
type Origin string

// The origins, in the order in which they win a name: the later one does.
const (
	Shipped Origin = "shipped"
	User    Origin = "user"
	Project Origin = "project"
	// Beside is the folder of a flow that was given by its path.
	Beside Origin = "beside"
)

// Folder is one folder of flows, agents or skills.
type Folder struct {
	Origin Origin
	FS     fs.FS
	// Path starts the path of each file in it.
	Path string
	// Admitted marks a run's snapshot. Its agents' keys passed when the run began, and a stricter rule must not keep it from resuming.
	Admitted bool
}

// Entry is a file in a folder.
type Entry struct {
	// Name is the file's name without its extension.
	Name string
	// Path is the folder's Path joined to the file's name.
	Path   string
	Folder Folder
	// Shadows is the flow that this one took its name from, or nil.
	Shadows *Entry

	text func() *Text
}

// Text is a file as it was read.
type Text struct {
	file *source.File
	err  error
	// parsed is set when the tree is kept too.
	parsed func() (*syntax.Document, *faults.Fault)
}

// Kept returns the same text, which is parsed at most once from now on.
func (t *Text) Kept() *Text { return t.keptAfter(nil) }

func (t *Text) keptAfter(earlier *syntax.Document) *Text {
	return &Text{t.file, t.err, sync.OnceValues(func() (*syntax.Document, *faults.Fault) { return syntax.Reparse(earlier, t.file) })}
}

// Keeper is a folder that can keep its files, parsed, from one catalogue to the next.
type Keeper interface {
	// Keep returns a file's text. It calls read unless it has that text already.
	Keep(name string, read func() *Text) *Text
}

// Entry returns the file at a slash-separated path in the folder, which need not exist.
func (f Folder) Entry(name string) *Entry {
	e := &Entry{Name: strings.TrimSuffix(path.Base(name), path.Ext(name)), Path: filepath.Join(f.Path, name), Folder: f}
	e.text = sync.OnceValue(func() *Text {
		read := func() *Text {
			// UTF-16 takes up to twice the bytes, so this much shows that any file is past the limit.
			data, err := ReadFile(f.FS, name, 2*syntax.MaxDocumentBytes+8)
			return &Text{file: source.Decode(e.Path, data), err: err}
		}
		if keeper, keeps := f.FS.(Keeper); keeps {
			return keeper.Keep(name, read)
		}
		return read()
	})
	return e
}

// Profiles is the name of a folder whose agents are known by their file's name, whatever their `name:`.
const Profiles = "subagents"

// IsProfile reports whether the file is in a folder of [Profiles].
func (e *Entry) IsProfile() bool { return filepath.Base(e.Folder.Path) == Profiles }

// IsNote reports whether the file is one that people keep in any folder, such as a README, and has no frontmatter.
// Any other file without frontmatter is a flow or an agent with a fault.
func (e *Entry) IsNote() bool {
	stem := e.Name[:strings.IndexAny(e.Name+".", "._-")]
	switch stem {
	case "README", "Readme", "ReadMe", "readme", "LICENSE", "CHANGELOG", "CONTRIBUTING", "AGENTS", "CLAUDE":
		return e.text().err == nil && !strings.HasPrefix(strings.TrimSpace(e.File().Text), "---")
	}
	return false
}

// IsBlank reports whether the file can be read, and holds at most the rules of an empty frontmatter.
func (e *Entry) IsBlank() bool {
	return e.text().err == nil && strings.Trim(e.File().Text, "- \t\r\n") == ""
}

// WithText returns the same file with other text, such as an editor's.
func (e *Entry) WithText(text string) *Entry { return e.Edited(text, nil) }

// Edited is WithText that parses sooner, given the tree of an earlier text. That may be nil.
func (e *Entry) Edited(text string, earlier *syntax.Document) *Entry {
	edited, kept := *e, (&Text{file: source.NewFile(e.Path, text)}).keptAfter(earlier)
	edited.text = func() *Text { return kept }
	return &edited
}

// WithTextOf returns the same file with the text of another entry for it, and with its tree if that is kept.
func (e *Entry) WithTextOf(other *Entry) *Entry {
	edited := *e
	edited.text = other.text
	return &edited
}

// File returns the file's text, which is empty when it cannot be read.
func (e *Entry) File() *source.File { return e.text().file }

// Parse reads the file as a document, which the caller must not change. It parses anew unless the text is kept.
func (e *Entry) Parse() (*syntax.Document, *faults.Fault) {
	t := e.text()
	switch {
	case t.err != nil:
		return nil, &faults.Fault{
			Code:     faults.NotAFlow,
			Location: t.file.At(source.Span{}),
			Message:  "the file cannot be read: " + source.Cause(t.err).Error(),
		}
	case t.parsed == nil:
		return syntax.ParseDocument(t.file)
	}
	doc, fault := t.parsed()
	if fault != nil {
		return nil, new(*fault)
	}
	return doc, nil
}

// ReadFile returns up to limit bytes of a regular file. It never opens a pipe or a device, which could block.
func ReadFile(folder fs.FS, name string, limit int64) ([]byte, error) {
	info, err := fs.Stat(folder, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "read", Path: name, Err: errors.New("not a regular file")}
	}
	if info.Size() <= limit {
		return fs.ReadFile(folder, name)
	}
	file, err := folder.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, limit))
	return data, errors.Join(err, file.Close())
}
