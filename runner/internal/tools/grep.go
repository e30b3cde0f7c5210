package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	grepDescription = "Search the text of files for a regular expression (RE2), one line at a time, leaving out what .gitignore names. " +
		"Returns path:line:text."
	grepSchema = `{"type":"object","properties":{"pattern":{"type":"string"},` +
		`"path":{"type":"string","description":"File or folder; the working directory by default"},` +
		`"glob":{"type":"string","description":"Only files that match, such as *.go"},` +
		`"ignoreCase":{"type":"boolean"},` +
		`"literal":{"type":"boolean","description":"The pattern is plain text"},` +
		`"context":{"type":"integer","minimum":0,"description":"Lines to show around each match"},` +
		`"limit":{"type":"integer","minimum":0,"description":"Most matches; 100 by default"}},` +
		`"required":["pattern"],"additionalProperties":false}`
	defaultMatches = 100
	// mostMatches are more than fit in an output.
	mostMatches = 10_000
	mostContext = 50
)

type grepArgs struct {
	Pattern, Path, Glob string
	IgnoreCase, Literal bool
	Context, Limit      int
}

// searched is a file, by its slash path from the tree, and what came of searching it.
type searched struct {
	rel     string
	matches []string
	err     error
}

func (t *tree) grep(ctx context.Context, args grepArgs) (string, error) {
	args.Limit = min(cmp.Or(args.Limit, defaultMatches), mostMatches)
	args.Context = min(args.Context, mostContext)
	q, err := newQuery(args)
	if err != nil {
		return "", err
	}
	p, err := t.resolve(ctx, cmp.Or(args.Path, "."), toSearch)
	if err != nil {
		return "", err
	}
	files, folder := []searched{{rel: filepath.ToSlash(p.rel)}}, isDir(p.path())
	if folder {
		if files, err = p.searchable(ctx, t.witness.Ignored(ctx), args.Glob); err != nil {
			return "", err
		}
	}
	isSecret := func(rel string) bool { return t.isSecret(ctx, p.at(rel), rel) }
	if err := q.searchAll(ctx, p.base, files, isSecret); err != nil {
		return "", err
	}
	if !folder && files[0].err != nil {
		return "", p.explain(files[0].err)
	}
	return report(files, args.Limit), nil
}

// searchable lists the regular files under p that glob takes, or with a first "!" does not.
func (p place) searchable(ctx context.Context, wasIgnored func(string) bool, glob string) ([]searched, error) {
	glob, negated := strings.CutPrefix(glob, "!")
	matches, err := p.glob(glob)
	if err != nil {
		return nil, err
	}
	var files []searched
	err = p.walk(ctx, wasIgnored, func(rel string, entry fs.DirEntry) bool {
		if entry.Type().IsRegular() && (glob == "" || matches(rel) != negated) && p.refusal(rel, toSearch) == "" {
			files = append(files, searched{rel: rel})
		}
		return true
	})
	return files, err
}

// searchAll searches files on every core. They are taken in order, so what is
// found before it stops at the limit is the same each time.
func (q *query) searchAll(ctx context.Context, base string, files []searched, isSecret func(rel string) bool) error {
	root, err := os.OpenRoot(base)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	var next, found atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), 8, len(files)) {
		workers.Go(func() {
			s := searcher{query: q}
			defer s.leave()
			for found.Load() <= int64(q.limit) && ctx.Err() == nil {
				i := int(next.Add(1)) - 1
				if i >= len(files) {
					return
				}
				file := &files[i]
				var text []byte
				if text, file.err = s.load(root, file.rel); file.err == nil {
					file.matches = s.search(file.rel, text)
				}
				// To ask may run git, so it waits until there is something to tell.
				if len(file.matches) > 0 && isSecret(file.rel) {
					file.matches = nil
				}
				found.Add(int64(len(file.matches)))
			}
		})
	}
	workers.Wait()
	return ctx.Err()
}

// open keeps the last file's folder open, since a root walks every path from its top.
func (s *searcher) open(root *os.Root, rel string) (*os.File, fs.FileInfo, error) {
	if dir := path.Dir(rel); dir != s.dir {
		s.leave()
		folder, err := root.OpenRoot(dir)
		if err != nil {
			return nil, nil, err
		}
		s.dir, s.folder = dir, folder
	}
	return openRegular(s.folder, path.Base(rel))
}

func (s *searcher) leave() {
	if s.dir != "" {
		s.dir = ""
		_ = s.folder.Close()
	}
}

// load returns a file's text, which is good until the next call.
func (s *searcher) load(root *os.Root, rel string) ([]byte, error) {
	file, info, err := s.open(root, rel)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	// The start of a large file says whether the rest is worth reading.
	text := s.saved[:0]
	for _, size := range []int64{min(info.Size(), 256<<10), info.Size()} {
		if size > largestFile {
			return nil, errTooLarge
		}
		text = slices.Grow(text, int(size)-len(text))
		n, err := io.ReadFull(file, text[len(text):size])
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, err
		}
		text = text[:len(text)+n]
		s.saved = text
		if mark, _ := encodingOf(text); mark == "" && binary(text) {
			return nil, errBinary
		}
	}
	if mark, encoding := encodingOf(text); mark != "" {
		return encoding.NewDecoder().Bytes(text[len(mark):])
	}
	return text, nil
}

func report(files []searched, limit int) string {
	found, missed := listing{limit: limit}, listing{limit: 5}
	for _, file := range files {
		for _, match := range file.matches {
			found.add(match)
		}
		if file.err != nil && !errors.Is(file.err, errBinary) && !found.cut {
			missed.add(fmt.Sprintf("[Not searched: %v.]", explain(file.rel, file.err)))
		}
	}
	text := found.String("matches", "Narrow the pattern, the path or the glob.")
	if missed.entries > 0 {
		text += missed.String("files not searched", "Narrow the path to see which.")
	}
	return text
}
