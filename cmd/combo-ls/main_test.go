package main

import (
	"io"
	"strings"
	"testing"
)

func TestArguments(t *testing.T) {
	for _, c := range []struct {
		args           string
		code           int
		stdout, stderr string
	}{
		{"--version", 0, "combo-ls version ", ""},
		{"--stdio --clientProcessId=7", 0, "", ""},
		{"--help", 0, "", "-stdio"},
		{"--tcp", 2, "", "not defined: -tcp"},
		{"flow.md", 2, "", "`combo check`"},
	} {
		var stdout, stderr strings.Builder
		code := run(strings.Fields(c.args), io.NopCloser(strings.NewReader("")), &stdout, &stderr)
		says := func(got *strings.Builder, want string) bool {
			return strings.Contains(got.String(), want) && (want != "" || got.Len() == 0)
		}
		if code != c.code || !says(&stdout, c.stdout) || !says(&stderr, c.stderr) {
			t.Errorf("%s: exit %d, stdout %q, stderr %q", c.args, code, stdout.String(), stderr.String())
		}
	}
}

func TestInputThatIsNotLSPIsAnError(t *testing.T) {
	var stderr strings.Builder
	code := run(nil, io.NopCloser(strings.NewReader("hello\n\n")), io.Discard, &stderr)
	if code != 1 || !strings.Contains(stderr.String(), "header") {
		t.Errorf("exit %d, stderr %q", code, stderr.String())
	}
}
