package tools

import (
	"cmp"
	"context"
	"io/fs"
	"os"
)

const (
	findDescription = "Find files and folders by glob, leaving out what .gitignore names. " +
		"A pattern with no slash matches names at any depth (*.go); one with a slash matches paths (src/**/*.{ts,tsx})."
	findSchema = `{"type":"object","properties":{"pattern":{"type":"string"},` +
		`"path":{"type":"string","description":"Folder to look in; the working directory by default"},` +
		`"limit":{"type":"integer","minimum":0,"description":"Most results; 500 by default"}},` +
		`"required":["pattern"],"additionalProperties":false}`

	lsDescription = "List one folder. Folders end in /, symlinks in @."
	lsSchema      = `{"type":"object","properties":{"path":{"type":"string","description":"The working directory by default"},` +
		`"limit":{"type":"integer","minimum":0,"description":"Most entries; 500 by default"}},"additionalProperties":false}`

	defaultEntries = 500
)

type findArgs struct {
	Pattern, Path string
	Limit         int
}

func (t *tree) find(ctx context.Context, args findArgs) (string, error) {
	p, err := t.resolve(ctx, cmp.Or(args.Path, "."), toList)
	if err != nil {
		return "", err
	}
	matches, err := p.glob(cmp.Or(args.Pattern, "*"))
	if err != nil {
		return "", err
	}
	found := listing{limit: cmp.Or(args.Limit, defaultEntries)}
	err = p.walk(ctx, t.witness.Ignored(ctx), func(rel string, entry fs.DirEntry) bool {
		if !matches(rel) {
			return true
		}
		if entry.IsDir() {
			rel += "/"
		}
		return found.add(rel)
	})
	if err != nil {
		return "", err
	}
	return found.String("results", "Narrow the pattern or the path."), nil
}

type lsArgs struct {
	Path  string
	Limit int
}

func (t *tree) ls(ctx context.Context, args lsArgs) (string, error) {
	p, err := t.resolve(ctx, cmp.Or(args.Path, "."), toList)
	if err != nil {
		return "", err
	}
	entries, err := os.ReadDir(p.path())
	if err != nil {
		return "", p.explain(err)
	}
	found := listing{limit: cmp.Or(args.Limit, defaultEntries)}
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case p.unlisted(p.prefix()+name, entry):
		case entry.IsDir():
			found.add(name + "/")
		case entry.Type() == fs.ModeSymlink:
			found.add(name + "@")
		default:
			found.add(name)
		}
	}
	return found.String("entries", "Use find with a pattern."), nil
}
