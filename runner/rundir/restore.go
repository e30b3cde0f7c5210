package rundir

import (
	"fmt"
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
	folder := func(name string) catalog.Folder {
		dir := d.join(snapshotDir, name)
		return catalog.Folder{Origin: catalog.Project, FS: os.DirFS(dir), Path: dir}
	}
	found, err := catalog.New(catalog.Places{Flows: []catalog.Folder{folder(flowsDir)}, Agents: []catalog.Folder{folder(catalog.Profiles), folder(agentsDir)}})
	if err != nil {
		return nil, err
	}
	result := check.New(found).Entry(folder("").Entry(d.Flow + ".md"))
	if result.Flow == nil {
		fault := result.Faults[0]
		return nil, fmt.Errorf("the snapshot in %s is damaged: %s: %s", d.Path, fault.Code, fault.Message)
	}
	return result.Flow, nil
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
		data, err := catalog.ReadFile(os.DirFS(d.join(snapshotDir)), path.Clean(s.Name), MaxScriptBytes)
		if err != nil {
			return nil, fmt.Errorf("the snapshot in %s is damaged: %w", d.Path, err)
		}
		// A key was blanked in the copy. While the original is as it was, the script still runs whole.
		if textDigest(data) != s.SHA256 {
			if original, same := d.original(s); same {
				data = original
			}
		}
		scripts[script] = source.Decode(script, data).Text
	}
	return scripts, nil
}

// Changed returns the files of the snapshot whose originals have since changed or gone, as [Source.From] names them.
func (d *Dir) Changed() []string {
	var changed []string
	for _, s := range d.Sources {
		if s.From == "" || slices.Contains(changed, s.From) {
			continue
		}
		if _, same := d.original(s); !same {
			changed = append(changed, s.From)
		}
	}
	return changed
}

// original reads the file that a source came from, and reports whether it is as it was.
func (d *Dir) original(s Source) (data []byte, same bool) {
	from := filepath.FromSlash(s.From)
	if !filepath.IsAbs(from) {
		from = filepath.Join(d.Tree(), from)
	}
	data, err := catalog.ReadFile(os.DirFS(filepath.Dir(from)), filepath.Base(from), mostSkillBytes)
	return data, err == nil && textDigest(data) == s.SHA256
}
