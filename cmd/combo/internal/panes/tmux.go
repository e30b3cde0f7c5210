package panes

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// tmux is driven through its program, which finds the server by $TMUX.
type tmux struct {
	// own is the id of this process's pane, and server the process id of the server that it was started in.
	own, server string
}

func findTmux() (tmux, bool) {
	// The fields are the socket, the server's process id and the session.
	fields := strings.Split(os.Getenv("TMUX"), ",")
	own := os.Getenv("TMUX_PANE")
	if len(fields) < 3 || own == "" {
		return tmux{}, false
	}
	return tmux{own: own, server: fields[1]}, true
}

// CloseOnExit is for the program in a pane. It has the pane close when the program ends, whatever remain-on-exit says.
// The run cannot see to that, since it may be killed at any moment after the split.
func CloseOnExit(ctx context.Context) {
	t, ok := findTmux()
	if ok && t.holdsThisProcess(ctx) {
		_, _ = t.call(ctx, "set-option", "-p", "-t", t.own, "remain-on-exit", "off") // The run closes the pane too.
	}
}

func (tmux) name() string { return "tmux" }

func (t tmux) holdsThisProcess(ctx context.Context) bool {
	path, err := t.call(ctx, "display-message", "-p", "-t", t.own, "#{pane_tty}")
	if err != nil {
		return false
	}
	terminal, err := os.Stat(path)
	if err != nil {
		return false
	}
	for _, file := range []*os.File{os.Stdin, os.Stdout, os.Stderr} { //nolint:forbidigo // Nothing is written to them.
		info, err := file.Stat()
		if err == nil && os.SameFile(info, terminal) {
			return true
		}
	}
	return false
}

func (t tmux) window(ctx context.Context) (window, error) {
	w := window{own: t.own, sizes: map[string]size{}}
	listed, err := t.call(ctx, "list-panes", "-t", t.own, "-F", "#{pane_id} #{pane_width} #{pane_height} #{window_zoomed_flag}")
	if err != nil {
		return w, err
	}
	for line := range strings.Lines(listed) {
		var id string
		var s size
		if _, err := fmt.Sscan(line, &id, &s.columns, &s.rows, &w.zoomed); err != nil {
			return w, fmt.Errorf("it lists a pane as %q: %w", line, err)
		}
		w.sizes[id] = s
	}
	return w, nil
}

func (t tmux) open(ctx context.Context, at split, command []string) (string, error) {
	args := []string{"split-window", "-d", "-t", at.of, "-P", "-F", "#{pane_id}"}
	if at.towards == right {
		args = append(args, "-h")
	}
	if at.replaces {
		// A closed pane's room goes to the one before it.
		args = append(args, "-b")
	}
	// Given more than one word, tmux runs the program itself, with no shell.
	args = append(args, "--")
	return t.call(ctx, append(args, command...)...)
}

func (t tmux) rename(ctx context.Context, id, title string) error {
	// A title is read as a format, in which #(…) would run a command.
	_, err := t.call(ctx, "select-pane", "-t", id, "-T", strings.ReplaceAll(title, "#", "##"))
	return err
}

func (t tmux) close(ctx context.Context, id string) error {
	// A server that has been restarted gives the same ids to other people's panes. With -F, no shell is run.
	_, err := t.call(ctx, "if-shell", "-F", "#{==:#{pid},"+t.server+"}", "kill-pane -t "+id)
	return err
}

// call runs one tmux command, and returns what it prints.
func (tmux) call(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "tmux")
	for _, arg := range args {
		// A last semicolon would end the command, and start another.
		if rest, ok := strings.CutSuffix(arg, ";"); ok {
			arg = rest + `\;`
		}
		cmd.Args = append(cmd.Args, arg)
	}
	// The client hands its output to the server, so a hung server keeps the pipes open after the client is killed.
	cmd.WaitDelay = 50 * time.Millisecond
	out, err := cmd.Output()
	exit, failed := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return strings.TrimSpace(string(out)), nil
	case ctx.Err() != nil:
		return "", errSilent
	case failed && len(exit.Stderr) > 0:
		return "", errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	return "", err
}
