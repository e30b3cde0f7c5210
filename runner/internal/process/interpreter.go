package process

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// interpreter is what a script's "#!" line says.
type interpreter struct {
	// args is the command that the script's path is added to.
	args []string
	// program reads the script. It is what env starts, when args starts with env and that can be told.
	program string
	// env holds the "NAME=value" entries that env is given.
	env []string
}

// interpreterOf reads a script's first line. Without "#!", it is bash.
func interpreterOf(text string) interpreter {
	first, _, _ := strings.Cut(text, "\n")
	line, marked := strings.CutPrefix(first, "#!")
	words := strings.Fields(line)
	if !marked || len(words) == 0 {
		words = []string{bash}
	}
	// Linux would hand all the flags over as one. They are split as on macOS, so that a script runs on both.
	in := interpreter{args: words, program: words[0]}
	if path.Base(words[0]) != "env" {
		return in
	}
	rest := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), words[0]))
	if split := splitOption().FindString(rest); split != "" {
		// env splits this text itself, by rules of its own.
		in.args = []string{words[0], rest}
		rest = rest[len(split):]
	}
	in.readEnv(envWord().FindAllString(rest, -1))
	return in
}

var (
	splitOption = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(-[iv]*S|--split-string=)`) })
	envWord     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:[^\s'"]|'[^']*'|"[^"]*")+`) })
)

// readEnv finds the program among the arguments of env. It gives up at an option that it does not know.
func (in *interpreter) readEnv(words []string) {
	unquote := strings.NewReplacer(`'`, "", `"`, "")
	for i := 0; i < len(words); i++ {
		word := os.ExpandEnv(unquote.Replace(words[i]))
		switch {
		case word == "-u":
			i++
		case word == "-i" || word == "-" || word == "--":
		case strings.HasPrefix(word, "-"):
			return
		case strings.Contains(word, "="):
			in.env = append(in.env, word)
		default:
			in.program = word
			return
		}
	}
}

// isShell reports whether the program speaks the POSIX shell's language.
func (in interpreter) isShell() bool {
	return slices.Contains([]string{bash, "sh", "dash", "ash", "ksh", "mksh", "zsh"}, path.Base(in.program))
}

// command returns the arguments that run the script at a slash path, for a tree.
func (in interpreter) command(tree, script string) []string {
	args := append(slices.Clone(in.args), script)
	if program := args[0]; strings.Contains(program, "/") && !path.IsAbs(program) && !filepath.IsAbs(program) {
		args[0] = filepath.Join(tree, program)
	}
	if runtime.GOOS == "windows" && args[0] != bash {
		// Only Git's bash knows where /usr/bin/env and /bin/sh are.
		return append([]string{bash, "-c", `exec "$@"`, bash}, args...)
	}
	return args
}

// missingInterpreter returns an error when a script ended with an exit code because its interpreter
// is not there. Those of env and of a shell that find no program are also open to any script.
func (r *Runner) missingInterpreter(ctx context.Context, in interpreter, tree string, code int) error {
	if !couldNotRun(code) || in.program == bash {
		return nil
	}
	probe := []string{bash, "-c", `test -x "$(type -P -- "$1")"`, bash, in.program}
	if code, err := r.Run(ctx, Command{Args: probe, Dir: tree, Env: in.env}); err != nil || code == 0 {
		return err
	}
	return fmt.Errorf("its #! line names %s, which is not installed, or not on PATH", in.program)
}
