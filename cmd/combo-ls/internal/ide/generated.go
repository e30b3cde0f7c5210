package ide

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/durable"
	"github.com/combo-flows/combo/faults/explain"
	"github.com/combo-flows/combo/faults/source"
)

// Generated writes the read-only files that exist only for an editor to open:
// copies of shipped files, the pages of faults, and the results of commands.
type Generated struct {
	// dir is empty when the user has no cache folder.
	dir string
	// pages holds the path of each code's page, once it is written.
	pages sync.Map
}

func newGenerated(dir string) *Generated {
	if dir != "" {
		return &Generated{dir: dir}
	}
	if cache, err := os.UserCacheDir(); err == nil {
		dir = filepath.Join(cache, "combo", "editor")
	}
	return &Generated{dir: dir}
}

// PathOf returns where an editor can open a file, which for a shipped one is a copy.
func (g *Generated) PathOf(file *source.File) (string, error) {
	name, shipped := strings.CutPrefix(file.Path, project.ShippedPrefix)
	if !shipped {
		return file.Path, nil
	}
	path, err := g.write(filepath.Join("shipped", name), file.Text)
	if err != nil {
		return "", err
	}
	// An agent is known by the flows folder beside its own.
	return path, os.MkdirAll(filepath.Join(g.dir, "shipped", "flows"), 0o700)
}

// shippedPath returns the path of the shipped file that the file at path is a copy of.
func (g *Generated) shippedPath(path string) (string, bool) {
	name, err := filepath.Rel(filepath.Join(g.dir, "shipped"), path)
	return project.ShippedPrefix + name, err == nil && (filepath.Dir(name) == "flows" || filepath.Dir(name) == "agents")
}

// Page returns the path of the page that explains a code, or nothing when it cannot be written.
func (g *Generated) Page(code faults.Code) string {
	known, found := g.pages.Load(code)
	path, _ := known.(string)
	if found {
		return path
	}
	if page, ok := explain.Lookup(code); ok {
		// A fault is worth showing without its page.
		path, _ = g.write(filepath.Join("faults", string(code)+".md"), "# "+string(code)+"\n\n"+page.Markdown)
	}
	g.pages.Store(code, path)
	return path
}

// Result writes what a command made of the file at a path, and returns where. It replaces the last such result.
func (g *Generated) Result(of, what, text string) (string, error) {
	folder := sha256.Sum256([]byte(filepath.Dir(of)))
	name, _, _ := strings.Cut(filepath.Base(of), ".")
	return g.write(filepath.Join("results", hex.EncodeToString(folder[:6]), name+"."+what+".txt"), text)
}

// write replaces a file whole, since other servers share the folder.
func (g *Generated) write(name, text string) (string, error) {
	if g.dir == "" {
		return "", errors.New("there is no cache folder to write " + name + " in")
	}
	path := filepath.Join(g.dir, name)
	if old, err := os.ReadFile(path); err == nil && string(old) == text {
		return path, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	if runtime.GOOS == "windows" {
		_ = os.Chmod(path, 0o600) // It does not replace a read-only file, and there may be none yet.
	}
	if err := durable.Replace(path, []byte(text), 0o400); err != nil {
		return "", err
	}
	return path, nil
}
