package lsp

import (
	"context"
	"slices"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/combo-flows/combo/cmd/combo-ls/internal/ide"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// pace is how long the publisher waits.
type pace struct {
	// lull is how long the user must have stopped before the files that are not open are checked. Open files never wait for it.
	lull time.Duration
	// glance is the least time between two looks at the disk, while nothing else happens.
	glance time.Duration
}

// publisher sends diagnostics. It starts on a snapshot at once, with the edited
// file, and leaves it for a newer one between files.
type publisher struct {
	server *server
	pace   pace

	mu sync.Mutex
	// newest is the last round submitted, and next holds it until it starts.
	newest round
	next   chan round

	// sent holds the last message for each open file, and for each other one that has faults.
	sent map[uri.URI]published
	// documents holds what was last published of each open file, by path.
	documents map[string]*ide.Document
}

// published is what the client has for a URI. A tab's file may be checked now as open, now as closed, as the disk changes under it.
type published struct {
	message string
	as      standing
}

type standing int

const (
	asOpen standing = iota + 1
	asClosed
)

// round is one snapshot to publish.
type round struct {
	mapper
	// edited is the path of the file that the user waits on, if any.
	edited string
	// ctx ends when a newer round is submitted.
	ctx       context.Context
	supersede context.CancelFunc
}

func newPublisher(s *server) *publisher {
	return &publisher{
		server: s, pace: pace{lull: 100 * time.Millisecond, glance: 500 * time.Millisecond}, next: make(chan round, 1),
		sent: map[uri.URI]published{}, documents: map[string]*ide.Document{},
	}
}

// submit never waits.
func (p *publisher) submit(m mapper, edited string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.replace(m, edited)
}

// recheck publishes the newest snapshot again, after a change on the disk.
func (p *publisher) recheck() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if m := p.newest.mapper; m.snapshot != nil {
		m.snapshot = m.snapshot.Refreshed()
		p.replace(m, "")
	}
}

func (p *publisher) replace(m mapper, edited string) {
	if p.newest.supersede != nil {
		p.newest.supersede()
	}
	select {
	case <-p.next:
	default:
	}
	p.newest = round{mapper: m, edited: edited}
	p.newest.ctx, p.newest.supersede = context.WithCancel(p.server.lifetime)
	p.next <- p.newest
}

func (p *publisher) run() {
	for {
		select {
		case <-p.server.lifetime.Done():
			return
		case r := <-p.next:
			p.publishOpen(r)
			if r.outlasts(p.pace.lull) {
				p.publishClosed(r)
				p.watch(r)
			}
		}
	}
}

// outlasts waits for some time, and reports whether the round is still the newest.
func (r round) outlasts(wait time.Duration) bool {
	select {
	case <-r.ctx.Done():
		return false
	case <-time.After(wait):
		return true
	}
}

// watch starts another round once anything that this one read has changed on the disk. No client reports all of that:
// Neovim on Linux reports nothing, and VS Code neither the files of a folder that moves nor those outside its workspace.
func (p *publisher) watch(r round) {
	// A large project or a slow disk is looked at less often, so that an idle server stays idle.
	const restPerWork, longestRest = 100, 5 * time.Second
	for rest := p.pace.glance; r.outlasts(rest); {
		began := time.Now()
		if r.snapshot.DiskChanged() {
			p.recheck()
			return
		}
		rest = max(p.pace.glance, min(restPerWork*time.Since(began), longestRest))
	}
}

func (p *publisher) publishOpen(r round) {
	paths := r.snapshot.Open()
	if i := slices.Index(paths, r.edited); i > 0 {
		paths[0], paths[i] = paths[i], paths[0]
	}
	current := map[uri.URI]bool{}
	for _, path := range paths {
		if params := p.diagnose(r, path); params != nil {
			current[params.URI] = true
			p.adopt(path, params.URI)
			p.send(asOpen, params)
		}
		if r.ctx.Err() != nil {
			return
		}
	}
	p.clear(asOpen, current)
	p.announce(r, paths)
}

// adopt takes over the diagnostics of a file that was closed, which the client may have opened under another URI.
func (p *publisher) adopt(path string, opened uri.URI) {
	plain := uri.File(path)
	if plain != opened && p.sent[plain].as == asClosed {
		p.takeBack(plain)
	}
}

// announce tells the client of what it shows beside the diagnostics, and has no edit of its own to learn of.
func (p *publisher) announce(r round, paths []string) {
	defer p.server.survive()
	documents, stale := make(map[string]*ide.Document, len(paths)), false
	for _, path := range paths {
		d, _ := r.snapshot.Document(path) // an error has been published
		if earlier := p.documents[path]; d != nil && !d.Unchanged(earlier) {
			stale = stale || earlier != nil && earlier.Buffer == d.Buffer
			p.server.previewChanged(r.mapper, d)
		}
		documents[path] = d
	}
	p.documents = documents
	if stale {
		p.server.refresh()
	}
}

func (p *publisher) publishClosed(r round) {
	defer p.server.survive()
	found, err := r.snapshot.ClosedFaults(r.ctx)
	if err != nil {
		return
	}
	current := map[uri.URI]bool{}
	for path, list := range found {
		if r.ctx.Err() != nil {
			return
		}
		u := r.uriOf(path)
		current[u] = true
		p.send(asClosed, &protocol.PublishDiagnosticsParams{URI: u, Diagnostics: r.diagnostics(list)})
	}
	p.clear(asClosed, current)
}

// diagnose returns the diagnostics of an open file, or nil when it is outdated or none of ours.
func (p *publisher) diagnose(r round, path string) (params *protocol.PublishDiagnosticsParams) {
	b := r.snapshot.Buffer(path)
	params = &protocol.PublishDiagnosticsParams{URI: uri.URI(b.Name), Version: protocol.NewOptional(b.Version)}
	// A file that could not be checked must not look as if it had passed.
	unchecked := func(err error) {
		fault := faults.Fault{Message: "this file cannot be checked: " + err.Error(), Location: b.File.At(source.Span{})}
		params.Diagnostics = r.diagnostics([]faults.Fault{fault})
	}
	defer func() {
		if cause := recover(); cause != nil {
			unchecked(p.server.panicked(cause))
		}
	}()
	switch d, err := r.snapshot.Document(path); {
	case err != nil:
		unchecked(err)
	case d == nil:
		return nil
	default:
		params.Diagnostics = r.diagnostics(d.Faults())
	}
	return params
}

// clear takes back the diagnostics of each URI that was last sent with a standing, and is not current.
func (p *publisher) clear(as standing, current map[uri.URI]bool) {
	for u, last := range p.sent {
		if last.as == as && !current[u] {
			p.takeBack(u)
		}
	}
}

func (p *publisher) takeBack(u uri.URI) {
	p.send(asClosed, &protocol.PublishDiagnosticsParams{URI: u, Diagnostics: []protocol.Diagnostic{}})
	delete(p.sent, u)
}

// send publishes diagnostics, unless the client has just these.
func (p *publisher) send(as standing, params *protocol.PublishDiagnosticsParams) {
	data, err := protocol.Marshal(params)
	if err != nil {
		p.server.options.Log.Print("cannot publish diagnostics: ", err)
		return
	}
	if p.sent[params.URI].message != string(data) {
		p.server.notify(protocol.MethodTextDocumentPublishDiagnostics, jsonrpc2.RawMessage(data))
	}
	p.sent[params.URI] = published{string(data), as}
}
