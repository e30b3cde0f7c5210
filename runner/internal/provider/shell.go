package provider

import (
	"context"
	"fmt"
	"time"

	"github.com/combo-flows/combo/runner/internal/process"
)

// Shell runs a "!command" of models.json with bash, for up to a minute, and returns what it printed.
func Shell(ctx context.Context, command string) (string, error) {
	output := &process.Tail{Limit: 64 << 10}
	code, err := new(process.Runner).Run(ctx, process.Command{Args: []string{"bash", "-c", command}, Stdout: output, Timeout: time.Minute})
	if err == nil && code != 0 {
		err = fmt.Errorf("exit status %d", code)
	}
	return output.String(), err
}
