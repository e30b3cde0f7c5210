package rundir

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/combo-flows/combo/check/catalog"
)

const (
	skillFile = "SKILL.md"
	// A skill's files are copied up to these bounds.
	mostSkillBytes = 32 << 20
	mostSkillFiles = 1000
)

// skillFiles returns a skill's folder as the snapshot keeps it, under a slash
// path. What its scripts may need but a run should not copy is linked to:
// hidden files, which may hold keys, installed packages, and all past the bounds.
func skillFiles(under string, skill catalog.Skill) ([]keptFile, error) {
	dir := filepath.Dir(skill.File.Path)
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("the skill %s: %w", skill.Name, err)
	}
	defer root.Close()
	files := []keptFile{keptText(path.Join(under, skillFile), skill.File, catalog.Project)}
	room := int64(mostSkillBytes)
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." || name == skillFile {
			return err
		}
		file := keptFile{name: path.Join(under, name), from: filepath.Join(dir, filepath.FromSlash(name)), link: true}
		if !strings.HasPrefix(entry.Name(), ".") && entry.Name() != "node_modules" && len(files) < mostSkillFiles {
			if entry.IsDir() {
				return nil
			}
			// Through the root, a link that leads out of the skill is not followed.
			if info, err := root.Stat(name); err == nil && info.Mode().IsRegular() && info.Size() <= room {
				file.data, err = root.ReadFile(name)
				file.link, file.executable, room = err != nil, info.Mode()&0o100 != 0, room-info.Size()
			}
		}
		files = append(files, file)
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("the skill %s: %w", skill.Name, err)
	}
	return files, nil
}
