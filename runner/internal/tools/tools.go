// Package tools holds the tools that agents work with: read, grep, find, ls,
// write, edit and bash.
//
// The file tools stay inside one tree, and every path passes through one
// function, [tree.resolve], which holds the rules. Only bash is not confined.
// Every output is capped, and says so when it was cut.
package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/internal/process"
)

// Box makes the tools of one run. Its zero value is ready, and it is safe for concurrent use.
type Box struct {
	// RunDirs are out of every file tool's reach, as any ".pi/runs" always is.
	RunDirs []string
	// Readable are folders that read reaches even so: those that hold the rest of a cut value.
	Readable []string
	// Processes runs bash. When it is nil, bash inherits every variable.
	Processes *process.Runner
	// Redact, unless nil, returns a text as a model gets it, with keys blanked.
	Redact func(string) string
	// Witness, unless nil, returns the witness of a visit's work in a tree, or nil when that has none.
	Witness func(dir, visit string) Witness
	// Root is the project's tree, of which a turn's may be a copy. When it is empty, it is the turn's own.
	Root string
	// Rules, unless nil, returns what the run goes by beside ".pi", ".agents" and ".mcp.json",
	// such as its scripts: paths from Root, or absolute ones. No file tool changes any of those.
	Rules func() []string
	// AllowRuleEdits lifts that ban.
	AllowRuleEdits bool

	// nested holds, by a tree's path, the func() []string that gives its [nestedRules].
	nested sync.Map
	// made holds, by its path, the version that the tools last gave each file with a secret's name.
	made sync.Map
}

// For returns the tools that an agent holds for one turn, in the order of its
// list. A name that is not of this package, such as "subagent", is left out.
func (b *Box) For(work *agent.Work) []agent.Tool {
	return b.treeOf(work, work).tools(work.Agent.Tools)
}

func (b *Box) treeOf(work *agent.Work, kept conversation) *tree {
	t := &tree{box: b, dir: work.Dir, skills: work.Agent.Skills, seen: &seen{conversation: kept}, witness: b.witnessOf(work.Dir, work.Visit)}
	t.rules = sync.OnceValue(func() []string { return b.RulePaths(work) })
	return t
}

func (t *tree) tools(names []string) []agent.Tool {
	var tools []agent.Tool
	for _, name := range names {
		switch name {
		case "read":
			tools = append(tools, readOnly(noting(t.seen, name, readDescription, readSchema, t.read)))
		case "grep":
			tools = append(tools, readOnly(define(name, grepDescription, grepSchema, t.grep)))
		case "find":
			tools = append(tools, readOnly(define(name, findDescription, findSchema, t.find)))
		case "ls":
			tools = append(tools, readOnly(define(name, lsDescription, lsSchema, t.ls)))
		case "write":
			tools = append(tools, noting(t.seen, name, writeDescription, writeSchema, t.write))
		case "edit":
			tools = append(tools, noting(t.seen, name, editDescription, editSchema, t.edit))
		case "bash":
			tools = append(tools, define(name, bashDescription, bashSchema, t.bash))
		}
	}
	return tools
}

// tree is where one agent's tools work.
type tree struct {
	box     *Box
	dir     string
	skills  []catalog.Skill
	seen    *seen
	witness Witness
	// rules returns [Box.RulePaths], which are looked for once a turn.
	rules func() []string
}

func define[Args any](name, description, schema string, run func(context.Context, Args) (string, error)) agent.Tool {
	return agent.Tool{Name: name, Description: description, Schema: json.RawMessage(schema), Run: decoded(run)}
}

func decoded[Args any](run func(context.Context, Args) (string, error)) func(context.Context, json.RawMessage) (string, error) {
	return func(ctx context.Context, arguments json.RawMessage) (string, error) {
		var args Args
		if err := json.Unmarshal(arguments, &args); err != nil {
			return "", fmt.Errorf("the arguments cannot be read: %w", err)
		}
		return run(ctx, args)
	}
}

func readOnly(tool agent.Tool) agent.Tool {
	tool.ReadOnly = true
	return tool
}
