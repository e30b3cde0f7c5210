package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/cmd/combo/internal/starter"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/styled"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Write a first flow, its test and a check script",
		Long:  "Write a first flow, its test and a check script under the project's .pi folder. No file is overwritten.",
		Args:  cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error { return a.initProject() },
	}
}

func (a *app) initProject() error {
	p, err := projectToAddTo("init")
	if err != nil {
		return err
	}
	for _, file := range starter.Files(p.Root) {
		if err := a.addStarter(file); err != nil {
			return err
		}
	}
	a.stdout.Lines(nil, styled.New(styled.Strong, "Next:"))
	var rows [][]styled.Line
	for _, step := range [][2]string{
		{"combo check", "find mistakes in the flow"},
		{"combo test", "run it on scripted answers"},
		{"combo dry-run " + starter.Flow + ` "add a cache" --prompts`, "see what each model would be asked"},
		{"combo run " + starter.Flow + ` "add a cache" --model provider/id`, "run it for real"},
	} {
		rows = append(rows, []styled.Line{styled.New(styled.Accent, "  "+step[0]), styled.New(styled.Faint, "# "+step[1])})
	}
	a.stdout.Lines(styled.Table(rows)...)
	return nil
}

// projectToAddTo opens the project that a command is to write files in.
func projectToAddTo(command string) (*project.Project, error) {
	p, err := openProject()
	if err != nil {
		return nil, err
	}
	if home, err := os.Stat(p.Home); err == nil {
		if here, err := os.Stat(p.Dir); err == nil && os.SameFile(home, here) {
			return nil, usagef("the home folder is never a project: run `combo %s` in a project's folder", command)
		}
	}
	return p, nil
}

func (a *app) addStarter(file starter.File) error {
	path := faults.ShortPath(file.Path)
	switch err := faults.CreateFile(file.NewFile); {
	case errors.Is(err, os.ErrExist):
		a.stdout.Lines(styled.New(styled.Warning, "kept    ").Add(styled.Plain, path))
	case err != nil:
		return err
	default:
		a.stdout.Lines(styled.New(styled.Good, "wrote   ").Add(styled.Plain, path).Add(styled.Faint, file.Note))
	}
	return nil
}
