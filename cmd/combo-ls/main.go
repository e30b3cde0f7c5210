// Combo-ls is the language server for flows, agents and their tests. It speaks
// LSP on its standard input and output, and never runs a model or a script.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/debug"

	"github.com/combo-flows/combo/cmd/combo-ls/internal/lsp"
	"github.com/combo-flows/combo/cmd/internal/build"
)

func main() { os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

func run(args []string, stdin io.ReadCloser, stdout, stderr io.Writer) int {
	flags := flag.NewFlagSet("combo-ls", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Bool("stdio", true, "speak LSP on standard input and output, which is the only way")
	flags.Int("clientProcessId", 0, "ignored: the server ends when its input does")
	showVersion := flags.Bool("version", false, "print the version")
	logger := log.New(stderr, "combo-ls: ", 0)
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		return 0
	case err != nil:
		return 2
	case flags.NArg() > 0:
		logger.Printf("unexpected argument %q: an editor starts this program, and `combo check` checks a file", flags.Arg(0))
		return 2
	case *showVersion:
		fmt.Fprintln(stdout, "combo-ls version", build.Version())
		return 0
	}
	// A check leaves little but garbage, and a keystroke should seldom wait for its collection.
	debug.SetGCPercent(200)
	// Decoding a huge document leaves many times its size behind.
	debug.SetMemoryLimit(512 << 20)
	if err := lsp.Serve(context.Background(), stdin, stdout, lsp.Options{Version: build.Version(), Log: logger}); err != nil {
		logger.Print(err)
		return 1
	}
	return 0
}
