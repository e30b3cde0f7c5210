//go:build unix

package external_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var (
	realCLIs = flag.Bool("real", false,
		"install Claude Code and Codex from npm, and run them on a scripted server (Linux; needs npm, unshare and ip)")
	prefix = flag.String("prefix", "", "with -real, the scratch folder to install into and keep")
	update = flag.Bool("update", false, "with -real, record what the CLIs print")
)

// installedVariable holds the folder that the real CLIs are in. It is set only in their network namespace.
const installedVariable = "COMBO_TEST_CLIS"

func TestMain(m *testing.M) {
	if name := filepath.Base(os.Args[0]); name == "claude" || name == "codex" {
		os.Exit(standIn(name))
	}
	flag.Parse()
	var err error
	switch {
	case !*realCLIs:
		os.Exit(m.Run())
	case os.Getenv(installedVariable) == "":
		err = runIsolated()
	default:
		if err = onlyLoopback(); err == nil {
			os.Exit(m.Run())
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// runIsolated installs the CLIs, and runs these tests again with no network and a cleared environment.
func runIsolated() (err error) {
	dir := *prefix
	if dir == "" {
		if dir, err = os.MkdirTemp("", "combo-clis"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	node, err := exec.LookPath("node")
	if err != nil {
		return err
	}
	run := func(env []string, args ...string) error {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Env = env
		cmd.Stdout = os.Stdout
		cmd.Stderr = os.Stderr
		return cmd.Run()
	}
	err = run(nil, "npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund",
		"@anthropic-ai/claude-code", "@openai/codex")
	if err != nil {
		return err
	}
	unshare := []string{"unshare", "--net"}
	if os.Getuid() != 0 {
		unshare = append(unshare, "--map-root-user")
	}
	return run([]string{installedVariable + "=" + dir, "PATH=" + filepath.Dir(node) + ":/usr/bin:/bin:/usr/sbin:/sbin"},
		append(unshare, os.Args...)...)
}

// onlyLoopback brings loopback up, and fails if there is any other way out.
func onlyLoopback() error {
	devices, err := os.ReadFile("/proc/self/net/dev")
	if err != nil || strings.Count(string(devices), ":") != 1 {
		return errors.Join(errors.New("the real CLIs run only in a network namespace that has nothing but lo"), err)
	}
	return exec.Command("ip", "link", "set", "lo", "up").Run()
}
