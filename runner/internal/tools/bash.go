package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/combo-flows/combo/runner/internal/process"
)

const (
	bashDescription = "Run a bash command in the working directory, with no input and no terminal. Each call is a new shell, " +
		"and what it leaves in the background is killed when it ends. Returns the last 30 kB of its output."
	bashSchema = `{"type":"object","properties":{"command":{"type":"string"},` +
		`"timeout":{"type":"number","minimum":0,"description":"Seconds; 120 by default"}},` +
		`"required":["command"],"additionalProperties":false}`
	bashOutput = 30_000
	// endlessOutput is the bytes after which a command is taken never to stop printing.
	endlessOutput  = 256 << 20
	defaultSeconds = 120
	mostSeconds    = 24 * 60 * 60
)

type bashArgs struct {
	Command string
	Timeout float64
}

var errFlood = errors.New("it printed more than 256 MB")

// floodGate keeps the end of a command's output, and kills a command that prints without end.
type floodGate struct {
	process.Tail
	kill context.CancelCauseFunc
}

func (g *floodGate) Write(p []byte) (int, error) {
	if g.Dropped() > endlessOutput {
		g.kill(errFlood)
	}
	return g.Tail.Write(p)
}

func (t *tree) bash(ctx context.Context, args bashArgs) (string, error) {
	seconds := min(cmp.Or(max(args.Timeout, 0), defaultSeconds), mostSeconds)
	script := process.Script{Path: "bash", Content: args.Command, Dir: t.dir, Timeout: max(time.Duration(seconds*float64(time.Second)), 1)}
	running, kill := context.WithCancelCause(ctx)
	defer kill(nil)
	tail := &floodGate{Tail: process.Tail{Limit: bashOutput}, kill: kill}
	var code int
	var err error
	run := func() { code, err = cmp.Or(t.box.Processes, &process.Runner{}).Bash(running, script, tail) }
	if err := t.witness.Command(ctx, args.Command, run); err != nil {
		return "", err
	}
	output := tail.String()
	if tail.Dropped() > 0 {
		output = fmt.Sprintf("[The first %d bytes are cut.]\n%s", tail.Dropped(), output)
	}
	if output != "" && !strings.HasSuffix(output, "\n") {
		output += "\n"
	}
	switch {
	case err != nil && errors.Is(context.Cause(running), errFlood):
		return "", fmt.Errorf("%s[Killed: %w. Send it to a file if you need it all.]", output, errFlood)
	case errors.Is(err, process.ErrTimeout):
		return "", fmt.Errorf("%s[Killed after %g seconds. Give a longer timeout if it needs one.]", output, seconds)
	case err != nil:
		return "", err
	case code != 0 || output == "":
		return fmt.Sprintf("%s[Exit code %d.]", output, code), nil
	}
	return output, nil
}
