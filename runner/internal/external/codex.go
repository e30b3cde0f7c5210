package external

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/runner/internal/unshared"
)

func codex() cli {
	return cli{
		title: "Codex", npm: "@openai/codex",
		help: []string{"codex", "exec", "--help"}, needed: []string{"--ignore-user-config", "--strict-config", "fork"},
		answerRule: "Here there is no `%s` tool: your final message is that call, so write its arguments there as JSON. " +
			"Give null for a field that you leave out.",
		prepare: prepareCodex,
	}
}

// maxArgument is under Linux's limit of 128 KiB for one argument.
const maxArgument = 120_000

func prepareCodex(in *invocation) (reader, error) {
	home, err := userDir("CODEX_HOME", ".codex")
	if err != nil {
		return nil, err
	}
	in.command.Stdin = strings.NewReader(in.prompt(in.from))
	// With the user's configuration goes their trust in the project, and so the project's configuration.
	// Under --strict-config, a restriction that a later Codex no longer knows is an error.
	in.option("codex", "exec", "--json", "--skip-git-repo-check", "--ignore-user-config", "--ignore-rules", "--strict-config")
	in.configure(codexRestrictions(in.Agent)...)
	if err := errors.Join(codexSandbox(in), connectCodex(in, home)); err != nil {
		return nil, err
	}
	instructions := tomlValue(in.system)
	if len(instructions) > maxArgument {
		return nil, fmt.Errorf("the system prompt of `%s` is longer than the %d bytes that a command line takes", in.Agent.Name, maxArgument)
	}
	in.configure("developer_instructions=" + instructions)
	return &codexStream{invocation: in, rollout: rollout{home: home}, mountPoints: mountPoints(in)}, codexTurnOptions(in)
}

func (in *invocation) configure(settings ...string) {
	for _, setting := range settings {
		in.option("-c", setting)
	}
}

// codexSandbox gives a writer a temporary folder of its own, in the place of the machine's.
func codexSandbox(in *invocation) error {
	if !in.Agent.Writes() {
		in.option("--sandbox=read-only")
		return nil
	}
	tmp := filepath.Join(in.scratch, "tmp")
	in.option("--sandbox=workspace-write")
	in.configure(
		"sandbox_workspace_write="+tomlValue(map[string]any{
			"exclude_slash_tmp": true, "exclude_tmpdir_env_var": true, "network_access": false, "writable_roots": []any{tmp},
		}),
		"shell_environment_policy.set="+tomlValue(map[string]any{"TMPDIR": tmp, "TMP": tmp, "TEMP": tmp}))
	return os.Mkdir(tmp, 0o700)
}

// mountPoints returns the folders that Codex's sandbox would make in a writer's
// tree, to keep those names read-only. A Codex that is cut short leaves them there.
func mountPoints(in *invocation) (paths []string) {
	for _, name := range []string{".git", ".codex", ".agents", ".aws"} {
		path := filepath.Join(in.Dir, name)
		if in.Agent.Writes() && !unshared.Exists(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// codexRestrictions turn off each way to act, or to be instructed, beside the sandboxed shell.
func codexRestrictions(a *catalog.Agent) []string {
	settings := []string{
		`approval_policy="never"`, `web_search="disabled"`, "agents.enabled=false", "project_doc_max_bytes=0",
		"skills.include_instructions=false",
		// A login shell would read the keys back from the user's profile.
		"allow_login_shell=false",
	}
	// unbounded_connection_retries would spend the turn's bound on what should be a pause.
	features := []string{
		"hooks", "apps", "plugins", "goals", "image_generation", "browser_use", "computer_use", "shell_snapshot",
		"unbounded_connection_retries",
	}
	if len(a.Tools) == 0 {
		features = append(features, "shell_tool", "view_image")
	}
	for _, feature := range features {
		settings = append(settings, "features."+feature+"=false")
	}
	return settings
}

func codexTurnOptions(in *invocation) error {
	if in.model.ID != "" {
		in.configure("model=" + tomlValue(in.model.ID))
	}
	if effort := in.model.Effort(in.thinking()); effort != "" {
		in.configure("model_reasoning_effort=" + tomlValue(effort))
	}
	if in.Answer != nil {
		path, err := in.file("schema.json", in.Answer.StrictSchema())
		if err != nil {
			return err
		}
		in.option("--output-schema=" + path)
	}
	if in.from.ID != "" {
		in.option("fork", in.from.ID)
	}
	in.option("-")
	return nil
}
