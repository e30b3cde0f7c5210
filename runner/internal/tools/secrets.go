package tools

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/internal/unshared"
)

func hasSecretName(rel string) bool { return unshared.SecretName(canonical(path.Base(rel))) }

// isSecret reports whether p is a file from outside the run, and the slash path rel, which is or leads to it, has a secret's name.
func (t *tree) isSecret(ctx context.Context, p place, rel string) bool {
	if !hasSecretName(rel) {
		return false
	}
	if info, err := os.Stat(p.path()); err != nil || info.IsDir() {
		return false
	}
	return p.granted || !t.box.hasMade(p) && t.witness.Foreign(ctx, p.path())
}

func (b *Box) noteMade(p place, version string) {
	if hasSecretName(filepath.ToSlash(p.rel)) {
		b.made.Store(p.path(), version)
	}
}

// hasMade reports whether a file is as the tools left it. A person may have put a real secret in it since.
func (b *Box) hasMade(p place) bool {
	version, ok := b.made.Load(p.path())
	if !ok {
		return false
	}
	now, err := p.load()
	return err == nil && now.version == version
}

// FalseSecrets returns the files of a turn's tree that have a secret's name and are
// open to its tools all the same, as slash paths. It leaves out those that are ignored.
func (b *Box) FalseSecrets(ctx context.Context, work *agent.Work) (open []string) {
	t := b.treeOf(work, work)
	top, err := t.resolve(ctx, ".", toList)
	if err != nil {
		return nil
	}
	// What cannot be listed stays closed.
	_ = top.walk(ctx, t.witness.Ignored(ctx), func(rel string, entry fs.DirEntry) bool {
		if entry.Type().IsRegular() && hasSecretName(rel) && t.refusal(ctx, top.at(rel), rel, toRead) == "" {
			open = append(open, rel)
		}
		return true
	})
	return open
}
