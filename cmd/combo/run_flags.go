package main

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/cmd/combo/internal/card"
	"github.com/combo-flows/combo/cmd/combo/internal/term"
	"github.com/combo-flows/combo/runner/launch"
)

// The values of --ask.
const (
	askTerminal = "terminal"
	askNobody   = "nobody"
	askPause    = "pause"
)

// startFlags are those of every command that starts a run.
type startFlags struct {
	request launch.Request
	life    *lifeFlags
	from    string
}

func addStartFlags(cmd *cobra.Command) *startFlags {
	f, flags := &startFlags{}, cmd.Flags()
	flags.StringVar(&f.request.Model, "model", "", "the `provider/id[:thinking]` for every turn")
	flags.StringVar(&f.request.BaseURL, "base-url", "", "the `URL` of a Chat Completions server, which knows --model by its id")
	f.life = addLifeFlags(cmd)
	flags.StringVar(&f.from, "from-dir", "", "read flows, agents, skills and scripts from this `folder`'s .pi")
	flags.BoolVar(
		&f.request.TrustProject,
		"trust-project",
		false,
		"let the project's files make a read-only flow or agent write or run things, or loosen a sandbox",
	)
	flags.StringVar(&f.request.RunDir, "run-dir", "", "keep the run in this new `folder`, in place of one in .pi/runs")
	return f
}

// settle completes the request from the parsed flags, and opens the project that they name.
func (f *startFlags) settle(a *app, cmd *cobra.Command) (*project.Project, error) {
	p, err := f.settleRequest(a, cmd)
	if err != nil {
		return nil, err
	}
	return p, a.refuseUnknownPanes(p, nil)
}

// settleRequest is [startFlags.settle] for a command that checks --panes itself.
func (f *startFlags) settleRequest(a *app, cmd *cobra.Command) (_ *project.Project, err error) {
	if err := refuseBlank(cmd, "model", "base-url", "from-dir", "run-dir"); err != nil {
		return nil, err
	}
	// A slip here would let the shipped files stand in for the trusted ones.
	if f.from != "" && !isFolder(f.from, ".pi") {
		return nil, usagef("--from-dir %s: there is no .pi folder in it", f.from)
	}
	if f.request.Options, err = f.life.options(a, false); err != nil {
		return nil, err
	}
	return project.Open(project.Options{From: f.from})
}

// lifeFlags are those that a resume takes too.
type lifeFlags struct {
	chosen launch.Options
	ask    *string
}

func addLifeFlags(cmd *cobra.Command) *lifeFlags {
	f := &lifeFlags{ask: new(askNobody)}
	flags := cmd.Flags()
	timeoutFlag(cmd, &f.chosen.Timeout, "the bound of every turn, a `duration` such as 90s or 10m")
	flags.Func("max-tokens", "pause once the run has spent this `number` of tokens, or none", func(text string) (err error) {
		f.chosen.Budget.MaxTokens, err = parseCap(
			text,
			"a whole number",
			func(text string) (int64, error) { return strconv.ParseInt(text, 10, 64) },
		)
		return err
	})
	flags.Func("max-cost", "pause once the run has spent this many `dollars`, or none", func(text string) (err error) {
		f.chosen.Budget.MaxCost, err = parseCap(
			text,
			"a number of US dollars",
			func(text string) (float64, error) { return strconv.ParseFloat(text, 64) },
		)
		return err
	})
	flags.StringArrayVar(
		&f.chosen.Fallbacks,
		"fallback",
		nil,
		"a `provider/id[:thinking]` to go on with when a model is out of quota or unreachable, or none; it may be repeated",
	)
	countFlag(cmd, &f.chosen.Concurrency, "concurrency", "the most turns in flight, a `number` (default 12)")
	countFlag(cmd, &f.chosen.MaxRequests, "max-requests", "pause when a turn has made this `number` of requests (default 200)")
	flags.BoolVar(
		&f.chosen.AllowPiEdits,
		"allow-pi-edits",
		false,
		"let agents change .pi, .agents, .mcp.json and the scripts that the flow runs",
	)
	flags.BoolVar(&f.chosen.NoSandbox, "no-sandbox", false, "run bash, checks, commands, setup.sh and hooks as you, unconfined")
	return f
}

// timeoutFlag adds --timeout.
func timeoutFlag(cmd *cobra.Command, into *time.Duration, usage string) {
	cmd.Flags().Func("timeout", usage, func(text string) (err error) {
		if *into, err = time.ParseDuration(text); err != nil || *into < time.Millisecond {
			return errors.New("it is a duration above zero, such as 90s, 10m or 1h")
		}
		return nil
	})
}

// countFlag adds a flag that takes a whole number from 1.
func countFlag(cmd *cobra.Command, into *int, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) (err error) {
		if *into, err = strconv.Atoi(text); err != nil || *into < 1 {
			return errors.New("it is a whole number from 1")
		}
		return nil
	})
}

// addAsk adds --ask. Without it, nobody is there.
func (f *lifeFlags) addAsk(cmd *cobra.Command) {
	f.ask = choiceFlag(cmd, "ask", "who answers questions (default: terminal, on one)", "", askTerminal, askNobody, askPause)
}

// parseCap refuses 0, which could mean either nothing or no limit.
func parseCap[N int64 | float64](text, what string, parse func(string) (N, error)) (N, error) {
	if text == "none" {
		return launch.NoCap, nil
	}
	if n, err := parse(text); err == nil && n > 0 && !math.IsInf(float64(n), 0) {
		return n, nil
	}
	return 0, errors.New("it is " + what + " above zero, or none")
}

// options returns what the flags chose. Off a terminal, the questions of an attended run pause it unless --ask says otherwise.
func (f *lifeFlags) options(a *app, attended bool) (launch.Options, error) {
	options, onTerminal := f.chosen, a.onTerminal()
	options.Engine = engineCommand()
	switch ask := *f.ask; {
	case ask == askTerminal && !onTerminal:
		return options, usagef("--ask terminal needs stdin and stderr to be a terminal; --ask pause works without one")
	case ask == askTerminal || ask == "" && onTerminal:
		options.Person = card.New(a.stdin, a.stderr)
	case ask == askPause || ask == "" && attended:
		options.Person = launch.Pausing{}
	}
	return options, nil
}

// refuseBlank refuses a flag that was given no value, as by a variable that is not set. Taken as absent, it could pass a check unseen.
func refuseBlank(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flag(name); flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
			return usagef("--%s is given, but is empty", name)
		}
	}
	return nil
}

func isFolder(path ...string) bool {
	info, err := os.Stat(filepath.Join(path...))
	return err == nil && info.IsDir()
}

// onTerminal reports whether a person can both see a question and answer it.
func (a *app) onTerminal() bool {
	return term.IsTerminal(a.stdin) && term.IsTerminal(os.Stderr) //nolint:forbidigo // Nothing is written to it.
}
