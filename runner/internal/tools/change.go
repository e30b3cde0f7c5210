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

	"github.com/combo-flows/combo/faults/durable"
	"github.com/combo-flows/combo/runner/internal/unshared"
)

// largestFile bounds what is held in memory to be changed or searched.
const largestFile = 64 << 20

var (
	errTooLarge  = fmt.Errorf("it is larger than %d MB", largestFile>>20)
	errReadOnly  = errors.New("nothing was changed: it is read-only. Leave it as it is, and say so if it has to change")
	errOvertaken = errors.New("nothing was changed: someone else changed it just now; read it, then try again")
)

// Each of writing guards the files whose paths hash to it. They are the process's, since its runs may share a tree.
var writing [32]sync.Mutex

// original is a file as a change finds it. When there is none, only its place is set.
type original struct {
	place
	info    fs.FileInfo
	saved   []byte
	version string
	// text is saved without its byte order mark, in UTF-8.
	text string
}

func (o original) binary() bool { return binary([]byte(o.text[:min(len(o.text), sniffed)])) }

// changed is a change that was made, from one version to another.
type changed struct {
	place
	before, after string
	// ignoredBy is as [Witness.Write] gives it.
	ignoredBy string
}

// change replaces a file's text by what rewrite makes of it, all at once, and
// keeps its mode and encoding. Changes to one file take turns, so none is lost.
func (t *tree) change(ctx context.Context, asked string, rewrite func(original) (string, error)) (changed, error) {
	p, err := t.resolve(ctx, asked, toWrite)
	if err != nil {
		return changed{}, err
	}
	turn := &writing[int(crc32.ChecksumIEEE([]byte(strings.ToLower(p.path())))>>1)%len(writing)]
	turn.Lock()
	defer turn.Unlock()
	old, err := p.load()
	if err != nil {
		return changed{}, p.explain(err)
	}
	if old.info != nil && (old.info.Mode()&0o200 == 0 || !mayWrite(p.path())) {
		return changed{}, p.explain(errReadOnly)
	}
	content, err := old.rewritten(rewrite)
	if err != nil {
		return changed{}, p.explain(err)
	}
	done := changed{place: p, before: old.version, after: digestOf(content)}
	done.ignoredBy, err = t.witness.Write(ctx, p.path(), content, func() error {
		if done.after == done.before {
			return nil
		}
		if err := old.replace(content); err != nil {
			return p.explain(err)
		}
		t.box.noteMade(p, done.after)
		return nil
	})
	return done, err
}

// rewritten returns what rewrite makes of a file's text, in the file's encoding.
func (o original) rewritten(rewrite func(original) (string, error)) (_ []byte, err error) {
	mark, encoding := encodingOf(o.saved)
	if o.text, err = encoding.NewDecoder().String(string(o.saved[len(mark):])); err != nil {
		return nil, err
	}
	text, err := rewrite(o)
	if err != nil {
		return nil, err
	}
	text, err = encoding.NewEncoder().String(text)
	return []byte(mark + text), err
}

// load leaves the text to [original.rewritten].
func (p place) load() (original, error) {
	file, info, err := p.open()
	if errors.Is(err, fs.ErrNotExist) {
		return original{place: p}, nil
	}
	if err != nil {
		return original{}, err
	}
	defer func() { _ = file.Close() }()
	if info.Size() > largestFile {
		return original{}, errTooLarge
	}
	saved, err := io.ReadAll(io.LimitReader(file, largestFile))
	return original{place: p, info: info, saved: saved, version: digestOf(saved)}, err
}

// replace writes a draft beside the file and renames it, so a kill or a full disk leaves the old content whole.
func (o original) replace(content []byte) error {
	root, err := os.OpenRoot(o.base)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	folder, name := filepath.Dir(o.rel), filepath.Base(o.rel)
	if err := root.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	draft := durable.Draft{
		In:   root,
		Name: filepath.Join(folder, unshared.DraftOf(name)),
		Mode: 0o666,
		Fill: func(file *os.File) error { return fill(file, content, o.info) },
		// The witness and the disk may have taken long enough for a person to save the file.
		LastCheck: o.stillThere,
	}
	_ = root.Remove(draft.Name) // A killed run may have left it.
	return draft.Replace(o.rel)
}

func (o original) stillThere() error {
	now, err := o.load()
	if err == nil && now.version != o.version {
		return errOvertaken
	}
	return err
}

func fill(file *os.File, content []byte, old fs.FileInfo) error {
	if old != nil {
		keepOwner(file, old)
		if err := file.Chmod(old.Mode()); err != nil {
			return err
		}
	}
	_, err := file.Write(content)
	return err
}
