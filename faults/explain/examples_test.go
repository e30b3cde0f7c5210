package explain_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/explain"
)

func TestEveryExampleHasItsFaultAndEveryRepairHasNone(t *testing.T) {
	for _, code := range explain.Codes() {
		t.Run(string(code), func(t *testing.T) {
			page, _ := explain.Lookup(code)
			if page.Summary() == "" || len(page.Example) == 0 {
				t.Fatal("the page lacks a rule or an example")
			}
			broken := try(t, page, explain.File.Broken)
			if len(broken) == 0 || slices.ContainsFunc(broken, func(f faults.Fault) bool { return f.Code != code }) {
				t.Errorf("the broken example gives %v", describe(broken))
			}
			if repaired := try(t, page, explain.File.Repaired); len(repaired) > 0 {
				t.Errorf("the repair gives %v", describe(repaired))
			}
		})
	}
}

func describe(list []faults.Fault) (described []string) {
	for _, fault := range list {
		described = append(described, string(fault.Code)+": "+fault.Message)
	}
	return described
}

// try lays out one side of an example as a project, and returns the faults and warnings of its first flow.
func try(t *testing.T, page explain.Page, side func(explain.File) string) []faults.Fault {
	t.Helper()
	dir := t.TempDir()
	home := t.TempDir()
	flow := ""
	files := map[string]string{}
	for _, file := range page.Example {
		text := strings.ReplaceAll(side(file), `\xe9`, "\xe9")
		files[file.Name] = text
		if strings.TrimSpace(text) == "" || file.Name == "command" {
			continue
		}
		path := filepath.Join(dir, file.Name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(text), 0o600))
		if flow == "" {
			flow = strings.TrimSuffix(filepath.Base(path), ".md")
		}
	}
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	t.Setenv("XDG_STATE_HOME", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	p, err := project.Open(project.Options{Dir: dir, Home: home, UserDir: home})
	must(t, err)
	found, err := p.Check()
	must(t, err)
	for _, result := range found.Flows {
		if result.Name == flow && result.Flow == nil {
			return result.Faults
		}
		if result.Name == flow {
			return append(laterFaults(t, page.Code, p, result, files), result.Warnings...)
		}
	}
	t.Fatalf("the flow %s was not checked", flow)
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
