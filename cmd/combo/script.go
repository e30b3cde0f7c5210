package main

import (
	"context"
	"encoding/json"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/launch"
	"github.com/combo-flows/combo/runner/script"
)

// engineFlag makes `combo script` the child process in which a script runs.
const engineFlag = "be-engine"

func (a *app) scriptCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "script [name or file]",
		Short: "Run a workflow written in JavaScript, or list the saved ones",
		Long: "Run a workflow written in JavaScript: a saved one by its name, or any file. With no argument, list the saved ones.\n" +
			"Progress goes to stderr, and what the script returns to stdout.",
		Example:           "  combo script\n  combo script review --args '{\"files\": [\"main.go\"]}' --model ollama/qwen3",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeScripts,
	}
	arguments := cmd.Flags().String("args", "", "the script's args, as `JSON`; - reads stdin")
	start, format := addStartFlags(cmd), formatFlag(cmd)
	isEngine := cmd.Flags().Bool(engineFlag, false, "")
	cmd.Flag(engineFlag).Hidden = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *isEngine {
			return script.ServeEngine(a.stdin, os.Stdout) //nolint:forbidigo // It is a pipe to the parent, which reads JSON.
		}
		p, err := start.settle(a, cmd)
		if err != nil {
			return err
		}
		if len(args) == 0 {
			return a.listScripts(p, *format)
		}
		input, err := a.readArgs(cmd, *arguments)
		if err != nil {
			return err
		}
		return a.conduct(cmd.Context(), *format, nil, func(ctx context.Context) (*launch.Run, error) {
			found, err := findScript(p, args[0])
			if err != nil {
				return nil, err
			}
			job := launch.Job{Recipe: &launch.Recipe{Script: found}, Input: string(input)}
			return launch.StartJob(ctx, p, job, start.request)
		})
	}
	return cmd
}

// engineCommand returns the command of the process that a script runs in. It is nil when this program's path is not known.
func engineCommand() []string {
	self, err := os.Executable()
	if err != nil {
		return nil
	}
	return []string{self, "script", "--" + engineFlag}
}

// readArgs returns nil when --args is not given.
func (a *app) readArgs(cmd *cobra.Command, argument string) (args json.RawMessage, _ error) {
	if !cmd.Flags().Changed("args") {
		return nil, nil
	}
	text, err := a.readText(argument)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal([]byte(text), &args); err != nil {
		return nil, usagef("--args is not JSON: %w", err)
	}
	return args, nil
}

func findScript(p *project.Project, nameOrPath string) (*launch.ScriptRecipe, error) {
	if script.IsPath(nameOrPath) {
		found, err := script.ReadFile(p.Abs(nameOrPath))
		if err != nil {
			return nil, err
		}
		return launch.RecipeOf(found), nil
	}
	saved, err := script.StoreOf(p).Named(nameOrPath)
	if err != nil {
		return nil, err
	}
	return launch.RecipeOfSaved(saved), nil
}

type listedScript struct {
	Name        string         `json:"name"`
	File        string         `json:"file"`
	OK          bool           `json:"ok"`
	Origin      catalog.Origin `json:"origin"`
	Description string         `json:"description,omitempty"`
	Error       string         `json:"error,omitempty"`
}

func (a *app) listScripts(p *project.Project, format string) error {
	all, err := script.StoreOf(p).List()
	if err != nil {
		return err
	}
	out := struct {
		OK      bool           `json:"ok"`
		Scripts []listedScript `json:"scripts"`
	}{true, []listedScript{}}
	rows := headings("script", "from", "")
	for _, saved := range all {
		l, style := listedScript{Name: saved.Name, File: faults.ShortPath(saved.Path), OK: saved.Err == nil, Origin: saved.Origin}, styled.Strong
		if l.OK {
			l.Description = saved.Script.Description
		} else {
			l.Error, style, out.OK = saved.Err.Error(), styled.Bad, false
		}
		out.Scripts = append(out.Scripts, l)
		rows = append(
			rows,
			[]styled.Line{
				styled.New(style, l.Name),
				styled.New(styled.Faint, string(l.Origin)),
				styled.New(styled.Plain, styled.OneLine(l.Description+l.Error)),
			},
		)
	}
	switch {
	case format == formatJSON:
		return a.printJSON(out, out.OK)
	case len(all) == 0:
		a.stdout.Printf("No script is saved. One is a .js file in .pi/workflows, or in the user's workflows folder.\n")
	default:
		a.stdout.Lines(styled.Table(rows)...)
	}
	return failedUnless(out.OK)
}

// completeScripts completes a first argument that names a saved script. When no name fits, the shell offers files.
func completeScripts(_ *cobra.Command, args []string, typed string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	p, err := openProject()
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	all, _ := script.StoreOf(p).List()
	for _, saved := range all {
		if saved.Err == nil && strings.HasPrefix(saved.Name, typed) {
			names = append(names, completion(saved.Name, saved.Script.Description))
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}
