package main

import (
	"errors"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/combo-flows/combo/cmd/internal/build"
	"github.com/combo-flows/combo/dryrun/flowtest"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/render"
	"github.com/combo-flows/combo/faults/styled"
)

type checkOptions struct {
	format               *string
	scripts, fix, strict bool
}

func (a *app) checkCommand() *cobra.Command {
	var o checkOptions
	cmd := &cobra.Command{
		Use:   "check [flow, file or folder]...",
		Short: "Find the mistakes in flows and agents",
		Long: "Find the mistakes in flows, agents and test files. With no argument, check all of the project's.\n" +
			"Nothing is run, and no model is called.",
		Example:           "  combo check\n  combo check triage .pi/agents/judge.md --scripts\n  combo check --fix",
		ValidArgsFunction: completeAnyFlows,
		RunE:              func(_ *cobra.Command, args []string) error { return a.check(args, o) },
	}
	o.format = formatFlag(cmd, "sarif", "github")
	cmd.Flags().BoolVar(&o.scripts, "scripts", false, "also report check scripts that do not exist")
	cmd.Flags().BoolVar(&o.fix, "fix", false, "first apply the quick fixes that an editor offers")
	cmd.Flags().BoolVar(&o.strict, "strict", false, "fail on a warning too")
	return cmd
}

func (a *app) check(args []string, o checkOptions) error {
	// A check is short, so collecting garbage only slows it until memory grows large.
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(1000)
		debug.SetMemoryLimit(512 << 20)
	}
	var unfixed error
	if o.fix {
		unfixed = a.fixAll(args, o.scripts)
	}
	found, err := checkFiles(args, o.scripts)
	if err != nil {
		return err
	}
	list := found.all()
	if o.strict {
		found.OK = len(list) == 0
	}
	switch *o.format {
	case formatJSON:
		err = a.stdout.JSON(found)
	case "sarif":
		err = a.stdout.JSON(render.SARIF(list, build.Version()))
	case "github":
		a.stdout.Printf("%s", render.GitHub(list))
	default:
		a.stdout.Lines(append(render.Text(list), found.verdict(list, o.fix)...)...)
	}
	if err = errors.Join(err, unfixed); err != nil {
		return err
	}
	return failedUnless(found.OK)
}

func (a *app) fixAll(args []string, scripts bool) error {
	check := func() ([]faults.Fault, error) {
		found, err := checkFiles(args, scripts)
		return found.all(), err
	}
	return faults.FixInRounds(check, a.fixFiles)
}

// fixFiles makes one round of fixes, and says what they were.
func (a *app) fixFiles(list []faults.Fault) ([]faults.Fault, error) {
	fixed, err := faults.FixFiles(list)
	for _, fault := range fixed {
		line := styled.New(styled.Good, "fixed ").Add(styled.Plain, render.Place(fault.Location)+": "+fault.Fix.Title)
		if fault.Fix.Draft {
			line = line.Add(styled.Bad, " (a placeholder: finish it before you run the flow)")
		}
		a.stderr.Lines(line)
	}
	return fixed, err
}

// findings is the result of `combo check`, as its JSON has it.
type findings struct {
	OK     bool         `json:"ok"`
	Flows  []warnedFile `json:"flows"`
	Agents []warnedFile `json:"agents,omitempty"`
	Tests  []warnedFile `json:"tests,omitempty"`
}

// warnedFile is a file with its warnings, which leave it ok.
type warnedFile struct {
	checkedFile
	Warnings []faults.Fault `json:"warnings"`
}

func withWarnings(file checkedFile, warnings ...faults.Fault) warnedFile {
	return warnedFile{file, append([]faults.Fault{}, warnings...)}
}

func checkFiles(args []string, scripts bool) (findings, error) {
	p, err := openProject()
	if err != nil {
		return findings{}, err
	}
	checked, err := p.Check(args...)
	if err != nil {
		return findings{}, err
	}
	found := findings{Flows: []warnedFile{}}
	for _, result := range checked.Flows {
		var missing []faults.Fault
		if scripts {
			missing = p.MissingScripts(result)
		}
		found.Flows = append(found.Flows, withWarnings(checkedFlowFile(result, missing), result.Warnings...))
	}
	for _, agent := range checked.Agents {
		found.Agents = append(found.Agents, withWarnings(checkedAgentFile(agent)))
	}
	for _, file := range checked.Tests {
		own := append([]faults.Fault{}, flowtest.Load(file).Faults...)
		checked := checkedFile{Name: file.Flow.Name, File: faults.ShortPath(file.File.Path), OK: len(own) == 0, Faults: own}
		found.Tests = append(found.Tests, withWarnings(checked))
	}
	found.OK = len(found.faults()) == 0
	return found, nil
}

// faults has the agents' first, since those cause faults in the flows that name them.
func (f findings) faults() []faults.Fault {
	var list []faults.Fault
	for _, file := range slices.Concat(f.Agents, f.Flows, f.Tests) {
		list = append(list, file.Faults...)
	}
	return list
}

// all has the faults, then the warnings.
func (f findings) all() []faults.Fault {
	list := f.faults()
	for _, file := range f.Flows {
		list = append(list, file.Warnings...)
	}
	return list
}

func (f findings) verdict(list []faults.Fault, fixing bool) []styled.Line {
	what := styled.Count(len(f.Flows), "flow")
	if len(f.Agents) > 0 {
		what += " and " + styled.Count(len(f.Agents), "agent")
	}
	if len(f.Tests) > 0 {
		what = strings.Replace(what, " and ", ", ", 1) + " and " + styled.Count(len(f.Tests), "test file")
	}
	switch {
	case len(f.Flows)+len(f.Agents)+len(f.Tests) == 0:
		return []styled.Line{styled.New(styled.Plain, "This project has no flow or agent of its own. `combo init` writes a first one.")}
	case len(list) == 0:
		return []styled.Line{styled.New(styled.Good, "✓ ").Add(styled.Plain, "no fault in "+what)}
	}
	advice := "`combo explain " + string(list[0].Code) + "` gives the rule"
	// Two faults may share one fix.
	repairs := map[*faults.Fix]bool{}
	for _, fault := range list {
		if faults.Fixable(fault) {
			repairs[fault.Fix] = true
		}
	}
	if len(repairs) > 0 && !fixing {
		advice += ", and --fix makes " + styled.Count(len(repairs), "repair")
	}
	mark := styled.New(styled.Bad, "✗ ")
	if f.OK {
		mark = styled.New(styled.Warning, "! ")
	}
	return []styled.Line{mark.Add(styled.Plain, f.tally()+" in "+what), styled.New(styled.Faint, "  "+advice)}
}

// tally counts what was found, as in "1 fault and 2 warnings".
func (f findings) tally() string {
	var counts []string
	faulty := len(f.faults())
	if faulty > 0 {
		counts = append(counts, styled.Count(faulty, "fault"))
	}
	if warned := len(f.all()) - faulty; warned > 0 {
		counts = append(counts, styled.Count(warned, "warning"))
	}
	return strings.Join(counts, " and ")
}
