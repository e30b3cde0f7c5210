package tools

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/tools/unshared"
)

const (
	writeDescription = "Create a file, with its folders, or replace all of one. To change a part, use edit."
	writeSchema      = `{"type":"object","properties":{"path":{"type":"string"},"content":{"type":"string"}},` +
		`"required":["path","content"],"additionalProperties":false}`
	// largestFile bounds what is held in memory to be changed or searched.
	largestFile = 64 << 20
)

var errTooLarge = fmt.Errorf("it is larger than %d MB", largestFile>>20)

// Each of writing guards the files whose paths hash to it. They are the process's, since its runs may share a tree.
var writing [32]sync.Mutex

type writeArgs struct{ Path, Content string }

func (t *tree) write(ctx context.Context, args writeArgs) (string, error) {
	ignoredBy, err := t.change(ctx, args.Path, func(old string, state fileState) (string, error) {
		if state == stale && withLF(old) != withLF(args.Content) {
			return "", errChanged
		}
		if !utf8.ValidString(old) && strings.Contains(args.Content, "\uFFFD") {
			return "", errors.New("it is not UTF-8, and writing \uFFFD back would lose the bytes that it stands for; use edit around them")
		}
		if t.box.Redact != nil && strings.Contains(args.Content, agent.Redacted) && t.box.Redact(old) != old {
			return "", errors.New("it holds a key that you see as " + agent.Redacted + ", and writing that back would lose the key; use edit around it")
		}
		return withEndsOf(old, args.Content), nil
	})
	if err != nil {
		return "", err
	}
	done := fmt.Sprintf("Wrote %d bytes to %s.", len(args.Content), args.Path)
	if ignoredBy != "" {
		done += fmt.Sprintf(" Git ignores it, by the rule %s, so no commit will hold it.", ignoredBy)
	}
	return done, nil
}

// fileState is how a turn finds a file that it is about to change.
type fileState int

const (
	absent fileState = iota
	fresh
	stale
)

// change replaces a file's text by what rewrite makes of it, all at once, and
// keeps its mode and encoding. Changes to one file take turns, so none is lost.
func (t *tree) change(ctx context.Context, asked string, rewrite func(old string, state fileState) (string, error)) (string, error) {
	p, err := t.resolve(asked, toWrite)
	if err != nil {
		return "", err
	}
	turn := &writing[int(crc32.ChecksumIEEE([]byte(strings.ToLower(p.path())))>>1)%len(writing)]
	turn.Lock()
	defer turn.Unlock()
	saved, info, err := p.load()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", p.explain(err)
	}
	state := absent
	if t.seen.isStale(p.path()) {
		state = stale
	} else if info != nil {
		state = fresh
	}
	content, err := rewritten(saved, func(old string) (string, error) { return rewrite(old, state) })
	if err != nil {
		return "", p.explain(err)
	}
	ignoredBy, err := t.witness.Write(ctx, p.path(), []byte(content), func() error {
		if err := p.save(content, info); err != nil {
			return p.explain(err)
		}
		return nil
	})
	if err == nil && state != stale { // An edit keeps the other's change, which the turn has still not read.
		t.seen.noteChange(p.path())
	}
	return ignoredBy, err
}

// rewritten returns what rewrite makes of a file's text, in the file's encoding.
func rewritten(saved []byte, rewrite func(old string) (string, error)) (string, error) {
	mark, encoding := encodingOf(saved)
	text, err := encoding.NewDecoder().String(string(saved[len(mark):]))
	if err != nil {
		return "", err
	}
	if text, err = rewrite(text); err != nil {
		return "", err
	}
	text, err = encoding.NewEncoder().String(text)
	return mark + text, err
}

func (p place) load() ([]byte, fs.FileInfo, error) {
	file, info, err := p.open()
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = file.Close() }()
	if info.Size() > largestFile {
		return nil, nil, errTooLarge
	}
	saved, err := io.ReadAll(io.LimitReader(file, largestFile))
	return saved, info, err
}

// save writes a draft beside the file and renames it, so a kill or a full disk
// leaves the old content whole. old is nil for a new file.
func (p place) save(content string, old fs.FileInfo) error {
	root, err := os.OpenRoot(p.base)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	folder, name := filepath.Dir(p.rel), filepath.Base(p.rel)
	if err := root.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	draft := filepath.Join(folder, unshared.DraftOf(name))
	_ = root.Remove(draft)
	file, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if err = errors.Join(fill(file, content, old), file.Close()); err == nil {
		err = root.Rename(draft, p.rel)
	}
	if err != nil {
		_ = root.Remove(draft)
	}
	return err
}

func fill(file *os.File, content string, old fs.FileInfo) error {
	if old != nil {
		keepOwner(file, old)
		if err := file.Chmod(old.Mode()); err != nil {
			return err
		}
	}
	if _, err := file.WriteString(content); err != nil {
		return err
	}
	return file.Sync()
}
