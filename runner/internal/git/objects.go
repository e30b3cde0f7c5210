package git

import (
	"bufio"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/combo-flows/combo/runner/internal/unshared"
)

// in returns the tree with its objects in another folder, and none of the repository's.
// Nothing that git then writes, or touches as it does an object that it already has, is in .git.
func (t tree) in(objects string) tree {
	t.objects = objects
	return t
}

// inRepo undoes [tree.in]: git sees the repository's own objects again, as it must to read HEAD or the index.
func (t tree) inRepo() tree { return t.in("") }

// withObjects gives use the tree with an empty temporary folder of objects.
func (t tree) withObjects(use func(scratch tree) error) error {
	return withTempDir(func(dir string) error { return use(t.in(dir)) })
}

// borrowing makes a temporary folder of objects read those of other folders too.
func (t tree) borrowing(folders ...string) error {
	info := filepath.Join(t.objects, "info")
	if err := os.MkdirAll(info, 0o700); err != nil {
		return err
	}
	folders = slices.DeleteFunc(folders, func(folder string) bool { return !unshared.Exists(folder) })
	return os.WriteFile(filepath.Join(info, "alternates"), []byte(strings.Join(folders, "\n")+"\n"), 0o600)
}

func withTempDir(use func(dir string) error) error {
	dir, err := os.MkdirTemp("", "combo-git-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	return use(dir)
}

// spooled runs a command whose output may be too large for memory, and gives that to read.
func (t tree) spooled(ctx context.Context, input string, args []string, read func(io.Reader) error) error {
	return withTempDir(func(dir string) error {
		file, err := os.Create(filepath.Join(dir, "output"))
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		if err := t.run(ctx, t.command(input, file, args), args); err != nil {
			return err
		}
		return read(io.NewSectionReader(file, 0, math.MaxInt64))
	})
}

// eachBlob calls use with the content of each blob that exists, by its place among names.
func (t tree) eachBlob(ctx context.Context, names []string, use func(i int, content io.Reader) error) error {
	if len(names) == 0 {
		return nil
	}
	return t.spooled(ctx, strings.Join(names, "\n")+"\n", []string{"cat-file", "--batch=%(objectsize)"}, func(output io.Reader) error {
		in := bufio.NewReader(output)
		for i := range names {
			header, err := in.ReadString('\n')
			if err != nil {
				return err
			}
			size, err := strconv.ParseInt(strings.TrimSpace(header), 10, 64)
			if err != nil {
				continue // git says "<name> missing".
			}
			content := io.LimitReader(in, size)
			if err := use(i, content); err != nil {
				return err
			}
			// A line end follows the content.
			if _, err := io.Copy(io.Discard, io.MultiReader(content, io.LimitReader(in, 1))); err != nil {
				return err
			}
		}
		return nil
	})
}

// writeBlob keeps content exactly as it is, and returns its id.
func (t tree) writeBlob(ctx context.Context, content string) (string, error) {
	return t.feed(ctx, content, "hash-object", "-w", "--no-filters", "--stdin")
}

// send copies the blobs of versions to the objects of another tree.
func (t tree) send(ctx context.Context, versions []version, to tree) error {
	var ids []string
	for _, v := range versions {
		if v.ID != "" && v.Mode != gitlinkMode {
			ids = append(ids, v.ID+"\n")
		}
	}
	if len(ids) == 0 {
		return nil
	}
	return t.spooled(ctx, strings.Join(ids, ""), []string{"pack-objects", "--quiet", "--stdout", "--window=0"}, func(pack io.Reader) error {
		args := []string{"unpack-objects", "-q"}
		command := to.command("", nil, args)
		command.Stdin = pack
		return to.run(ctx, command, args)
	})
}

// hasher returns a hash that gives the id of an object once its content has been written to it.
func (r *Repo) hasher(kind string, size int64) hash.Hash {
	sum := sha1.New()
	if r.sha256 {
		sum = sha256.New()
	}
	_, _ = fmt.Fprintf(sum, "%s %d\x00", kind, size)
	return sum
}

func (r *Repo) objectID(kind string, content []byte) string {
	sum := r.hasher(kind, int64(len(content)))
	sum.Write(content)
	return hex.EncodeToString(sum.Sum(nil))
}

// rawID returns the id that a regular file would have if git converted nothing in it.
func (t tree) rawID(name string, info fs.FileInfo) (string, error) {
	file, err := os.Open(t.path(name))
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	sum := t.repo.hasher("blob", info.Size())
	_, err = io.Copy(sum, file)
	return hex.EncodeToString(sum.Sum(nil)), err
}

// hashFiles keeps regular files as git would commit them, or as flags say, and returns their ids.
func (t tree) hashFiles(ctx context.Context, names []string, flags ...string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	// git reads a quoted line as C would.
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
	var input strings.Builder
	for _, name := range names {
		input.WriteString(`"` + escape.Replace(name) + "\"\n")
	}
	out, err := t.feed(ctx, input.String(), append([]string{"hash-object", "-w", "--stdin-paths"}, flags...)...)
	return strings.Fields(out), err
}
