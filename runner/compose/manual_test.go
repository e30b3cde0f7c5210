package compose_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/combo-flows/combo/runner/model/modeltest"
)

// The programs of the manual are built as one binary to spare the linker, and must print what they say.
func TestTheLibrarysManual(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds a program")
	}
	t.Parallel()
	root, _ := filepath.Abs("../..")
	module, home := t.TempDir(), t.TempDir()
	programs := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(readText(t, root, "docs", "library.md"), -1)
	// The programs are laid over this module, at its top, from where no internal package can be imported.
	// A module of their own would have all of this one compiled again under -trimpath.
	laid := map[string]string{}
	lay := func(folder, text string) {
		writeText(t, text, module, folder, "main.go")
		laid[filepath.Join(root, folder, "main.go")] = filepath.Join(module, folder, "main.go")
	}
	var imports, mains string
	for i, program := range programs {
		name := fmt.Sprint("example", i)
		lay(name, strings.NewReplacer("package main", "package "+name, "func main()", "func Main()").Replace(program[1]))
		imports, mains = imports+fmt.Sprintf("import %q\n", "github.com/combo-flows/combo/"+name), mains+name+".Main()\n"
	}
	lay("mine", "package main\n"+imports+"func main() {\n"+mains+"}\n")
	overlay, _ := json.Marshal(map[string]any{"Replace": laid})
	writeText(t, string(overlay), module, "overlay.json")
	build := []string{"build", "-buildvcs=false", "-overlay", filepath.Join(module, "overlay.json"), "-o", filepath.Join(module, "mine.exe")}
	output(t, root, append(os.Environ(), "GOPROXY=off", "GOWORK=off"), "go", append(build, "./mine")...)

	server := modeltest.Serve(t, func(r modeltest.Request) modeltest.Reply {
		if r.Offers("submit") {
			return modeltest.Call("submit", `{"approved": true}`)
		}
		return modeltest.Text("Done.")
	})
	writeText(
		t,
		fmt.Sprintf(`{"providers": {"lab": {"baseUrl": %q, "models": [{"id": "m"}]}}}`, server.URL),
		home,
		".pi",
		"agent",
		"models.json",
	)
	writeText(t, `{"defaultProvider": "lab", "defaultModel": "m"}`, home, ".pi", "agent", "settings.json")
	writeText(t, "", module, ".pi", "keep")
	printed := output(
		t,
		module,
		[]string{"HOME=" + home, "USERPROFILE=" + home, "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "PATH=" + os.Getenv("PATH")},
		filepath.Join(module, "mine.exe"),
	)
	for _, program := range programs {
		for _, line := range strings.Split(program[1], "// Prints: ")[1:] {
			if want, _, _ := strings.Cut(line, "\n"); !strings.Contains(printed, want) {
				t.Errorf("nothing prints %q:\n%s", want, printed)
			}
		}
	}
}

func readText(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func writeText(t *testing.T, text string, path ...string) {
	t.Helper()
	file := filepath.Join(path...)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func output(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Env = dir, env
	printed, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, printed)
	}
	return string(printed)
}
