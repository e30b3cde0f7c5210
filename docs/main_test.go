// Package docs is the manual's folder. Its tests hold the manual to the product:
//
//   - Each call of combo in a code block parses, and each one in prose names real flags.
//   - A block that is a whole flow or agent, or YAML that starts with a comment
//     such as "# .pi/flows/x.test.yaml", is saved in a project, which must pass
//     `combo check` and `combo test`.
//   - A console block is run there, and must show what it prints. -update rewrites it.
//   - Each relative link leads to a file, and to a heading if it names one.
//   - Imports keep to the tables of architecture.md.
package docs

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

var (
	update = flag.Bool("update", false, "rewrite the output in the pages' console blocks")
	bin    string
	build  = sync.OnceValue(func() error {
		out, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", bin, module+"cmd/combo").CombinedOutput()
		if err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		return nil
	})
)

func TestMain(m *testing.M) {
	var err error
	if bin, err = os.MkdirTemp("", "combo-docs"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(bin)
	m.Run()
}

// program returns the path of combo, which is built once.
func program(t *testing.T) string {
	t.Helper()
	if err := build(); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(bin, "combo")
}

// environment has combo first on the PATH, and nothing else of the user's.
func environment(t *testing.T, home string) []string {
	t.Helper()
	return []string{
		"PATH=" + filepath.Dir(program(t)) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + home, "USERPROFILE=" + home, "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "GIT_CONFIG_NOSYSTEM=1",
	}
}
