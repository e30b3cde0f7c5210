package ide

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/combo-flows/combo/check"
	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/project"
)

// kind is what a file is to the editor.
type kind int

const (
	otherFile kind = iota
	flowFile
	agentFile
	testsFile
	answersFile
)

// isScript reports whether a file is all YAML or JSON, and is about a flow that it is named after.
func (k kind) isScript() bool { return k == testsFile || k == answersFile }

// scriptSuffixes end the names of the files that are about a flow.
func scriptSuffixes() []string {
	return slices.Concat(project.TestSuffixes[:], []string{".answers.yaml", ".answers.yml", ".answers.json"})
}

// scriptOf returns what a file is by its name alone, and the name of its flow.
func scriptOf(path string) (kind, string) {
	if name, isTest := project.TestedFlow(path); isTest {
		return testsFile, name
	}
	for _, suffix := range scriptSuffixes()[len(project.TestSuffixes):] {
		if name, found := strings.CutSuffix(filepath.Base(path), suffix); found {
			return answersFile, name
		}
	}
	return otherFile, ""
}

// mayBeOurs reports whether a file's name makes it worth a closer look.
func mayBeOurs(path string) bool {
	k, _ := scriptOf(path)
	return k != otherFile || strings.HasSuffix(path, ".md")
}

func (v *view) kindOf(path string) kind {
	k, name := scriptOf(path)
	if k == otherFile {
		return v.kindOfMarkdown(path)
	}
	// Other tools have files called build.test.yaml too, so the name of a shipped flow is not enough.
	named := v.project.Checker.Catalog.Flow(name)
	aboutAKnownFlow := named != nil && (k == answersFile || named.Folder.Origin != catalog.Shipped)
	if aboutAKnownFlow || v.project.KindOf(beside(path, name)) == project.FlowFile {
		return k
	}
	return otherFile
}

func (v *view) kindOfMarkdown(path string) kind {
	switch v.project.KindOf(path) {
	case project.FlowFile:
		return flowFile
	case project.AgentFile:
		return agentFile
	case project.OtherFile:
		// It is another tool's.
	}
	return otherFile
}

func beside(path, flow string) string { return filepath.Join(filepath.Dir(path), flow+".md") }

// subjectOf checks the flow that a script is about: the one beside it, else the catalogue's of that name.
func (v *view) subjectOf(path string) (*check.Checker, *check.Result) {
	_, name := scriptOf(path)
	_, err := fs.Stat(v.files.folder(filepath.Dir(path)), name+".md")
	if err == nil && v.project.KindOf(beside(path, name)) == project.FlowFile {
		if checker, entry, err := v.project.Locate(beside(path, name)); err == nil {
			return checker, checker.Entry(entry)
		}
	}
	return v.project.Checker, v.project.Checker.Flow(name)
}
