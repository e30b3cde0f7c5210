// Package gittest makes temporary repositories for tests, on real git and out
// of reach of the machine's own configuration.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Env returns the variables that cut git off from the machine's configuration
// and give it an identity, for a test that starts a program with its own environment.
func Env() []string {
	return []string{
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_ATTR_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
		"HOME=" + filepath.Join(os.TempDir(), "combo-no-home"), "XDG_CONFIG_HOME=",
	}
}

// Isolate gives this process [Env] in place of its own git variables. Call it
// from TestMain when the code under test runs git, so that tests may be parallel.
func Isolate() {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "GIT_") {
			_ = os.Unsetenv(name)
		}
	}
	for _, entry := range Env() {
		name, value, _ := strings.Cut(entry, "=")
		_ = os.Setenv(name, value)
	}
}

// Repo is a folder to run git in. Its methods fail the test on any error.
type Repo struct {
	T testing.TB
	// Dir holds no symlink.
	Dir string
}

// New returns a repository on the branch main, whose one commit holds files, by
// slash path. With no files it has no commit.
func New(t testing.TB, files map[string]string) Repo {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	r := Repo{T: t, Dir: dir}
	r.check(err)
	r.Git("init", "--quiet", "--template=", "--initial-branch=main")
	for path, content := range files {
		r.Write(path, content)
	}
	if len(files) > 0 {
		r.Commit("Start")
	}
	return r
}

// GoSource returns a repository whose one commit holds Go's own source.
func GoSource(t testing.TB) Repo {
	t.Helper()
	r := New(t, nil)
	goroot, err := exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output()
	r.check(err)
	r.check(os.CopyFS(r.Dir, os.DirFS(filepath.Join(strings.TrimSpace(string(goroot)), "src"))))
	r.Git("-c", "core.compression=0", "add", "--all")
	r.Git("-c", "gc.auto=0", "commit", "--quiet", "--message", "Start")
	return r
}

// At returns the same helper for another folder, such as a copy.
func (r Repo) At(dir string) Repo { return Repo{T: r.T, Dir: dir} }

// Path returns the absolute form of a slash path.
func (r Repo) Path(path string) string { return filepath.Join(r.Dir, filepath.FromSlash(path)) }

// Git runs git, and returns its output without the last line end.
func (r Repo) Git(args ...string) string {
	r.T.Helper()
	cmd := exec.CommandContext(r.T.Context(), "git", args...)
	cmd.Dir = r.Dir
	cmd.Env = append(Env(), "PATH="+os.Getenv("PATH"))
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		r.T.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, stderr.String())
	}
	return strings.TrimSuffix(string(out), "\n")
}

// Commit commits the whole tree.
func (r Repo) Commit(message string) {
	r.T.Helper()
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--no-verify", "--no-gpg-sign", "--message", message)
}

// Write writes a file, with its folders. Content that starts with "#!" is made executable.
func (r Repo) Write(path, content string) {
	r.T.Helper()
	mode := os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	r.check(os.MkdirAll(filepath.Dir(r.Path(path)), 0o750))
	r.check(os.WriteFile(r.Path(path), []byte(content), mode))
}

// Read returns a file's content.
func (r Repo) Read(path string) string {
	r.T.Helper()
	content, err := os.ReadFile(r.Path(path))
	r.check(err)
	return string(content)
}

// Remove deletes a file or a folder.
func (r Repo) Remove(path string) {
	r.T.Helper()
	r.check(os.RemoveAll(r.Path(path)))
}

// Symlink makes path a link to target.
func (r Repo) Symlink(path, target string) {
	r.T.Helper()
	r.check(os.MkdirAll(filepath.Dir(r.Path(path)), 0o750))
	r.check(os.Symlink(target, r.Path(path)))
}

// Files returns everything outside .git by slash path: a file's content, after
// "+x " when it is executable, or "-> " and a symlink's target.
func (r Repo) Files() map[string]string {
	r.T.Helper()
	files := map[string]string{}
	r.check(filepath.Walk(r.Dir, func(path string, info os.FileInfo, err error) error {
		rel := filepath.ToSlash(strings.TrimPrefix(path, r.Dir+string(filepath.Separator)))
		switch {
		case err != nil:
		case info.Name() == ".git" && info.IsDir():
			err = filepath.SkipDir
		case info.Name() == ".git" || info.IsDir():
		case info.Mode().Type() == os.ModeSymlink:
			files[rel], err = os.Readlink(path)
			files[rel] = "-> " + files[rel]
		case info.Mode()&0o100 != 0:
			files[rel] = "+x " + r.Read(rel)
		default:
			files[rel] = r.Read(rel)
		}
		return err
	}))
	return files
}

func (r Repo) check(err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatal(err)
	}
}
