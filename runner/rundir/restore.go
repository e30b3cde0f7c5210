package rundir

import (
	"fmt"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/combo-flows/combo/check"
	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/faults/source"
)

// CheckedFlow checks the snapshot anew, and returns the run's flow.
func (d *Dir) CheckedFlow() (*flow.Flow, error) {
	if d.Job {
		return flow.Job(d.Flow), nil
	}
	found, err := d.catalog()
	if err != nil {
		return nil, err
	}
	result := check.New(found).Entry(d.snapshotFolder("").Entry(d.Flow + ".md"))
	if result.Flow == nil {
		fault := result.Faults[0]
		return nil, fmt.Errorf("the snapshot in %s is damaged: %s: %s", d.Path, fault.Code, fault.Message)
	}
	return result.Flow, nil
}

func (d *Dir) snapshotFolder(name string) catalog.Folder {
	dir := d.join(snapshotDir, name)
	return catalog.Folder{Origin: catalog.Project, FS: os.DirFS(dir), Path: dir, Admitted: true}
}

func (d *Dir) catalog() (*catalog.Catalog, error) {
	return catalog.New(catalog.Places{
		Flows:  []catalog.Folder{d.snapshotFolder(flowsDir)},
		Agents: []catalog.Folder{d.snapshotFolder(catalog.Profiles), d.snapshotFolder(agentsDir)},
	})
}

// KeptAgent returns an agent of a job's snapshot, or nil when it has none of that name.
func (d *Dir) KeptAgent(name string) (*catalog.Agent, error) {
	if !d.keepsAgent(name) {
		return nil, nil
	}
	found, err := d.catalog()
	if err != nil {
		return nil, err
	}
	return found.Agent(name), nil
}

// Program returns the JavaScript of a job that is a script, as it was at launch.
func (d *Dir) Program() (string, error) {
	i := slices.IndexFunc(d.Sources, func(s Source) bool { return s.Name == programFile })
	if i < 0 {
		return "", fmt.Errorf("the snapshot in %s is damaged: it has no script", d.Path)
	}
	return d.keptScript(d.Sources[i])
}

func (d *Dir) keptScript(s Source) (string, error) {
	data, err := catalog.ReadFile(os.DirFS(d.join(snapshotDir)), path.Clean(s.Name), MaxScriptBytes)
	if err != nil {
		return "", fmt.Errorf("the snapshot in %s is damaged: %w", d.Path, err)
	}
	// A key was blanked in the copy. While the original is as it was, the script still runs whole.
	if textDigest(data) != s.SHA256 {
		original, now := d.readOriginal(s)
		if now == s.SHA256 {
			data = original
		}
	}
	return source.Decode(s.Name, data).Text, nil
}

// MaxScriptBytes bounds one script of a snapshot.
const MaxScriptBytes = 32 << 20

// Scripts returns the text that each script had at launch, by its slash path from the project root.
func (d *Dir) Scripts() (map[string]string, error) {
	scripts := map[string]string{}
	for _, s := range d.Sources {
		script, ok := strings.CutPrefix(s.Name, scriptsDir+"/")
		if !ok {
			continue
		}
		text, err := d.keptScript(s)
		if err != nil {
			return nil, err
		}
		scripts[script] = text
	}
	return scripts, nil
}

// Changed returns the files of the snapshot whose originals have since changed or gone, as [Source.From] names them.
func (d *Dir) Changed() []string {
	var changed []string
	for from := range d.Edits(func(string) []byte { return nil }) {
		if !slices.Contains(changed, from) {
			changed = append(changed, from)
		}
	}
	return changed
}

// Edits yields those files, each with the digest of what it holds now, which is empty for one that cannot be read.
// unsaved returns the text that stands in for the file at a path, or nil.
func (d *Dir) Edits(unsaved func(path string) []byte) iter.Seq2[string, string] {
	return func(yield func(from, digest string) bool) {
		for _, s := range d.Sources {
			if s.From == "" {
				continue
			}
			var now string
			if text := unsaved(d.Original(s)); text != nil {
				now = textDigest(text)
			} else {
				_, now = d.readOriginal(s)
			}
			if now != s.SHA256 && !yield(s.From, now) {
				return
			}
		}
	}
}

// Original returns the absolute path of the file that a source came from.
func (d *Dir) Original(s Source) string {
	from := filepath.FromSlash(s.From)
	if filepath.IsAbs(from) {
		return from
	}
	return filepath.Join(d.Tree(), from)
}

// readOriginal reads that file, and gives its digest as [Source.SHA256] would. That is empty when it cannot be read.
func (d *Dir) readOriginal(s Source) (data []byte, digest string) {
	from := d.Original(s)
	data, err := catalog.ReadFile(os.DirFS(filepath.Dir(from)), filepath.Base(from), mostSkillBytes)
	if err != nil {
		return data, ""
	}
	return data, textDigest(data)
}
