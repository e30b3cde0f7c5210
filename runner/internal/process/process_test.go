//go:build linux || darwin

package process

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestCheck(t *testing.T) {
	huge := strings.Repeat("x", 300_000) + "\n\n"
	for name, c := range map[string]struct {
		content, input, want string
		fails                bool
	}{
		"both streams in order": {content: "echo a; echo b >&2; echo c", want: "a\nb\nc\n"},
		"an exit is a value":    {content: "echo no; exit 3", want: "no\n", fails: true},
		"killed":                {content: "kill -9 $$", fails: true},
		"its own path":          {content: "echo $0 $#", want: "./check.sh 0\n"},
		"stdin is closed":       {content: "cat; echo done", want: "done\n"},
		"BOM and CRLF":          {content: "\uFEFF#!/bin/sh\r\nif true\r\nthen echo ok\r\nfi\r\n", want: "ok\n"},
		"CR alone":              {content: "#!/bin/sh\rexit 1\r", fails: true},
		"UTF-16":                {content: "\xff\xfee\x00c\x00h\x00o\x00\r\x00\n\x00", want: "\n"},
		"empty":                 {},
		"input stays text":      {content: `printenv COMBO_INPUT`, input: "$(echo x) 'a\x00", want: "$(echo x) 'a\uFFFD\n"},
		"huge input":            {content: "#!/bin/bash -eu\necho ${#COMBO_INPUT} $LINENO", input: huge, want: "300002 2\n"},
		"huge input's file":     {content: "echo $(wc -c <$COMBO_INPUT_FILE)", input: huge, want: "300002\n"},
		"huge script":           {content: "#" + huge + "echo $0; exit 1", want: "./check.sh\n", fails: true},
		"bytes become text":     {content: `printf 'a\xffb'`, want: "a\uFFFDb"},
	} {
		t.Run(name, func(t *testing.T) {
			script := Script{Path: "check.sh", Content: c.content, Vars: map[string]string{"COMBO_INPUT": c.input}}
			passed, report, err := new(Runner).Check(t.Context(), script)
			if err != nil || passed == c.fails || report != c.want {
				t.Errorf("got %v, %.200q, %v; want %.200q", passed, report, err, c.want)
			}
		})
	}
}

func TestEnvironment(t *testing.T) {
	const key = "sk-0123456789abcdef"
	for name, value := range map[string]string{
		"LAB_KEY": key, "HEADER": "Bearer " + key, "SHORT_KEY": "x", "KEPT": "x",
		"GIT_DIR": "elsewhere", "GIT_INDEX_FILE": "elsewhere", "COMBO_ITEM": "outer",
	} {
		t.Setenv(name, value)
	}
	runner := &Runner{Secrets: []string{"LAB_KEY", "SHORT_KEY"}}
	_, report, err := runner.Check(t.Context(), Script{Content: `echo "$LAB_KEY$HEADER$SHORT_KEY$GIT_DIR$GIT_INDEX_FILE$COMBO_ITEM,$KEPT"`})
	if err != nil || report != ",x\n" {
		t.Errorf("got %q, %v", report, err)
	}
}

func TestNothingIsLeftRunning(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		want    error
	}{
		"in the background":     {content: "sleep 600 & echo $!"},
		"in a group of its own": {content: "set -m; sleep 600 & echo $!"},
		"at the timeout":        {content: "sleep 600 & echo $!; wait", want: ErrTimeout},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			script := Script{Content: c.content}
			if c.want != nil {
				script.Timeout = time.Second
			}
			_, report, err := new(Runner).Check(t.Context(), script)
			if !errors.Is(err, c.want) {
				t.Fatalf("got %v, want %v", err, c.want)
			}
			awaitEnd(t, report)
		})
	}
}

func TestEndlessOutputIsBounded(t *testing.T) {
	output := &Tail{Limit: 100}
	_, err := new(Runner).Bash(t.Context(), Script{Content: "yes | head -c 20000000"}, output)
	if err != nil || len(output.String()) != 100 || output.Dropped() != 20_000_000-100 || cap(output.kept) > 1000 {
		t.Errorf("kept %d bytes in %d and dropped %d: %v", len(output.String()), cap(output.kept), output.Dropped(), err)
	}
}

func TestStreamsAndStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	lines, stdout := io.Pipe()
	got := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(lines).ReadString('\n')
		got <- line
		cancel()
	}()
	command := Command{Args: []string{"bash", "-c", "cat; sleep 600"}, Stdin: strings.NewReader("prompt\n"), Stdout: stdout}
	if _, err := new(Runner).Run(ctx, command); !errors.Is(err, context.Canceled) || <-got != "prompt\n" {
		t.Errorf("got %v", err)
	}
}

func TestMissingProgram(t *testing.T) {
	_, err := new(Runner).Run(t.Context(), Command{Args: []string{"no-such-program"}, Stdout: io.Discard})
	if !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func TestDaemonDoesNotHoldTheCommand(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip("this system has no setsid")
	}
	runner := &Runner{Records: t.TempDir()}
	_, report, err := runner.Check(t.Context(), Script{Content: `read pid < <(setsid bash -c 'echo $$; exec sleep 600'); echo $pid`})
	if err = errors.Join(err, runner.EndLeftovers()); err != nil {
		t.Fatal(err)
	}
	awaitEnd(t, report)
}

// TestLeftovers kills a life, which is this test run again, while its check runs.
func TestLeftovers(t *testing.T) {
	if records := os.Getenv("RECORDS"); records != "" {
		_, _ = (&Runner{Records: records}).Run(t.Context(), Command{Args: []string{"bash", "-c", os.Getenv("CHECK")}, Stdout: os.Stdout})
		return
	}
	for name, check := range map[string]string{
		"known by its note": `until ls "$RECORDS"/$$_* &>/dev/null; do :; done; exec env -i bash -c 'sleep 600 & echo $!; wait'`,
		"known by its mark": `until rm "$RECORDS"/$$_* 2>/dev/null; do :; done; sleep 600 & echo $!; wait`,
	} {
		t.Run(name, func(t *testing.T) {
			runner := &Runner{Records: filepath.Join(t.TempDir(), "processes")}
			life := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestLeftovers$")
			life.Env = append(os.Environ(), "RECORDS="+runner.Records, "CHECK="+check)
			stdout, _ := life.StdoutPipe()
			if err := life.Start(); err != nil {
				t.Fatal(err)
			}
			pid, _ := bufio.NewReader(stdout).ReadString('\n')
			_ = life.Process.Kill()
			_ = life.Wait()
			if err := runner.EndLeftovers(); err != nil {
				t.Fatal(err)
			}
			awaitEnd(t, pid)
		})
	}
}

func TestReusedIDIsLeftAlone(t *testing.T) {
	other := exec.CommandContext(t.Context(), "sleep", "600")
	other.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := other.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = other.Process.Kill(); _ = other.Wait() }()
	runner := &Runner{Records: t.TempDir()}
	note := filepath.Join(runner.Records, fmt.Sprintf("%d_earlier", other.Process.Pid))
	if err := errors.Join(os.WriteFile(note, nil, 0o600), runner.EndLeftovers()); err != nil || startTime(other.Process.Pid) == "" {
		t.Errorf("the other process was ended: %v", err)
	}
}

func awaitEnd(t *testing.T, printed string) {
	t.Helper()
	pid, err := strconv.Atoi(strings.TrimSpace(printed))
	if err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(10 * time.Second); startTime(pid) != ""; {
		if time.Now().After(deadline) {
			t.Fatalf("process %d is still running", pid)
		}
	}
}
