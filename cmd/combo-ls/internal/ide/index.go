package ide

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// summary is what the index keeps of a flow: enough to find what it names without checking it again.
type summary struct {
	stamp stamp
	// text is nil for Markdown that is no flow.
	text     *source.File
	parsed   bool
	mentions []mention
	// faults were found when all that the flow names had the fingerprint checkedAt. That is 0 before any check.
	faults    []faults.Fault
	checkedAt uint64
}

// mention is a name of something outside the flow: an agent, a flow or a script.
type mention struct {
	role findings.Role
	name string
	span source.Span
	enum source.Location
}

// scan is the flows of one catalogue, as a snapshot has them. It is not safe for concurrent use.
type scan struct {
	snapshot *Snapshot
	view     *view
	flows    []*scanned
	byPath   map[string]*scanned
	// fingerprints remembers those of the names met so far.
	fingerprints map[mention]uint64
}

type scanned struct {
	*summary
	entry *catalog.Entry
	// fresh is the check that made the summary, when this scan made it.
	fresh *[]faults.Fault
}

// scansFrom scans the catalogue of a document, which may be nil, and those of the other open ones.
func (s *Snapshot) scansFrom(ctx context.Context, first *Document) ([]*scan, error) {
	documents := []*Document{first}
	for _, path := range s.Open() {
		// A file that cannot be checked says so itself.
		d, _ := s.Document(path)
		documents = append(documents, d)
	}
	var scans []*scan
	for _, d := range documents {
		if d == nil || slices.ContainsFunc(scans, func(sc *scan) bool { return sameFolders(sc.view, d.view) }) {
			continue
		}
		sc, err := s.newScan(ctx, d)
		if err != nil {
			return nil, err
		}
		scans = append(scans, sc)
	}
	return scans, nil
}

func sameFolders(a, b *view) bool {
	x, y := a.checker.Catalog.Places, b.checker.Catalog.Places
	samePath := func(a, b catalog.Folder) bool { return a.Path == b.Path }
	return slices.EqualFunc(slices.Concat(x.Flows, x.Agents), slices.Concat(y.Flows, y.Agents), samePath)
}

// newScan has a view of its own, so that no keystroke pays for what the scan has looked at.
func (s *Snapshot) newScan(ctx context.Context, d *Document) (*scan, error) {
	path := d.Buffer.File.Path
	if d.kind == agentFile && d.entry.Folder.Origin == catalog.Beside {
		path = filepath.Join(filepath.Dir(path), "..", "flows", filepath.Base(path))
	}
	v, err := s.locatedView(path)
	if err != nil {
		return nil, err
	}
	sc := &scan{snapshot: s, view: v, byPath: map[string]*scanned{}, fingerprints: map[mention]uint64{}}
	for _, entry := range v.checker.Catalog.Flows() {
		for ; entry != nil; entry = entry.Shadows {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			if file := sc.summarise(entry); file.text != nil {
				sc.flows = append(sc.flows, file)
				sc.byPath[entry.Path] = file
			}
		}
	}
	return sc, nil
}

func (sc *scan) summarise(entry *catalog.Entry) *scanned {
	file := &scanned{entry: entry, summary: &summary{}}
	if !isShipped(entry.Path) {
		file.stamp = sc.snapshot.stamp(look{entry.Path, content})
	}
	known, _ := sc.snapshot.index.Load(entry.Path)
	if old, found := known.(*summary); found && old.stamp.holds(content, file.stamp) {
		file.summary = old
		return file
	}
	defer sc.snapshot.index.Store(entry.Path, file.summary)
	if entry.Folder.Origin == catalog.Beside && sc.view.kindOf(entry.Path) != flowFile {
		return file
	}
	var r reading
	if d, _ := sc.snapshot.Document(entry.Path); d != nil {
		r, file.parsed = d.names(), d.parsed()
	} else {
		r = sc.view.read(flowFile, entry)
		file.fresh = new(sc.snapshot.withMissingScripts(r.result, sc.view.project.ScriptRoot()))
		r, file.parsed = sc.view.mend(r, 0), r.parsed()
	}
	file.text = entry.File()
	for _, ref := range r.refs {
		if (ref.Role == findings.Agent || ref.Role == findings.Flow || ref.Role == findings.Script) && ref.Decl != r.entry.File().At(ref.Span) {
			file.mentions = append(file.mentions, mention{ref.Role, ref.Name, ref.Span, ref.Enum})
		}
	}
	return file
}

// winner returns the path of the file that an agent's or a flow's name leads to, or nothing.
func (sc *scan) winner(role findings.Role, name string) string {
	c := sc.view.checker.Catalog
	if role == findings.Flow && c.Flow(name) != nil {
		return c.Flow(name).Path
	}
	if role == findings.Agent && c.Agent(name) != nil {
		return c.Agent(name).Entry.Path
	}
	return ""
}

// scriptsOf returns the tests and the answers of a flow: those beside it, in the project's flows and root, and open.
func (sc *scan) scriptsOf(of *catalog.Entry) []*catalog.Entry {
	paths := sc.snapshot.Open()
	for _, dir := range []string{of.Folder.Path, filepath.Join(sc.view.project.Root, ".pi", "flows"), sc.view.project.Root} {
		for _, suffix := range scriptSuffixes() {
			paths = append(paths, filepath.Join(dir, of.Name+suffix))
		}
	}
	slices.Sort(paths)
	var found []*catalog.Entry
	for _, path := range slices.Compact(paths) {
		if _, name := scriptOf(path); name != of.Name || isShipped(path) || !sc.snapshot.exists(path) {
			continue
		}
		if _, subject := sc.view.subjectOf(path); subject.Entry != nil && subject.Entry.Path == of.Path {
			found = append(found, sc.view.entryAt(path))
		}
	}
	return found
}

// withCallers returns the flow at a path, and every flow that reaches it through calls.
func (sc *scan) withCallers(path string) []*scanned {
	callers := map[string][]*scanned{}
	var found []*scanned
	for _, file := range sc.flows {
		if sc.snapshot.canonical(file.entry.Path) == path {
			found = append(found, file)
		}
		for _, m := range file.mentions {
			if m.role == findings.Flow {
				callee := sc.winner(m.role, m.name)
				callers[callee] = append(callers[callee], file)
			}
		}
	}
	seen := map[*scanned]bool{}
	for i := 0; i < len(found); i++ {
		for _, caller := range callers[found[i].entry.Path] {
			if !seen[caller] && caller != found[0] {
				seen[caller] = true
				found = append(found, caller)
			}
		}
	}
	return found
}
