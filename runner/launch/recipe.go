package launch

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/compose"
	"github.com/combo-flows/combo/runner/rundir"
	"github.com/combo-flows/combo/runner/script"
	"github.com/combo-flows/combo/runner/swarm"
)

// Recipe describes, as data, a job that combo's own commands start. One of Agent, Swarm, Script and Desk is set.
// It is part of a run's manifest, so a field is never renamed.
type Recipe struct {
	Agent  *AgentRecipe  `json:"agent,omitempty"`
	Swarm  *SwarmRecipe  `json:"swarm,omitempty"`
	Script *ScriptRecipe `json:"script,omitempty"`
	// Desk is set by [OpenDesk].
	Desk bool `json:"desk,omitempty"`
	// Delegates names the agents that the `subagent` tool may start. With none, they are [Policy.Delegates].
	Delegates []string `json:"delegates,omitempty"`

	// desk takes the calls of a desk's first life.
	desk compose.Workflow
}

// AgentRecipe is one turn of an agent.
type AgentRecipe struct {
	Name string `json:"name"`
	// Schema, unless empty, is the JSON Schema of its answer. Session, unless empty, is as [Session.Key].
	Schema  string `json:"schema,omitempty"`
	Session string `json:"session,omitempty"`
}

// SwarmRecipe is a [swarm.Swarm], whose members are named.
type SwarmRecipe struct {
	Members []string `json:"members"`
	Rounds  int      `json:"rounds,omitempty"`
	Claims  []string `json:"claims,omitempty"`
	Hold    int      `json:"hold,omitempty"`
	Agree   bool     `json:"agree,omitempty"`
}

// ScriptRecipe is a script, whose text is in the snapshot. The job's input is its `args`, as JSON.
type ScriptRecipe struct {
	// Path names it in errors.
	Path string `json:"path"`

	file *source.File
	// saved is nil unless it came from a `workflows` folder.
	saved *script.Saved
}

// RecipeOf returns the recipe of a script that the caller has written, or has chosen by its path.
func RecipeOf(s *script.Script) *ScriptRecipe { return &ScriptRecipe{Path: s.File.Path, file: s.File} }

// RecipeOfSaved is [RecipeOf] for one that was found by its name, and so may be a project's that is not trusted.
func RecipeOfSaved(saved script.Saved) *ScriptRecipe {
	recipe := RecipeOf(saved.Script)
	recipe.saved = &saved
	return recipe
}

// IsScript reports whether a run is of a script.
func IsScript(dir *rundir.Dir) bool { return recipeIn(dir).Script != nil }

// recipeIn returns a run's recipe, which is empty when it has none that can be read.
func recipeIn(dir *rundir.Dir) (recipe Recipe) {
	_ = json.Unmarshal(dir.Recipe, &recipe)
	return recipe
}

// complete settles, for a first life, what a later one must not decide anew.
func (recipe *Recipe) complete(r *Run) error {
	if len(recipe.Delegates) == 0 {
		for _, a := range r.options.Policy.Delegates(r.project) {
			// An MCP tool can do anything, so its holder is a delegate only for whoever names it.
			if !a.Definition.Can(catalog.CallsMCP) {
				recipe.Delegates = append(recipe.Delegates, a.Definition.Name)
			}
		}
	}
	if recipe.Script != nil && recipe.Script.saved != nil {
		return r.trust().script(*recipe.Script.saved)
	}
	return nil
}

// build gives a job its name, its workflow and its delegates.
func (recipe *Recipe) build(r *Run, w *jobWork) (err error) {
	if w.Delegates, err = w.agents.getAll(recipe.Delegates); err != nil {
		return err
	}
	// One that was not kept was not needed until now, and its file may have gone or broken since.
	if r.isLater {
		w.Delegates = slices.DeleteFunc(w.Delegates, func(a compose.Agent) bool {
			return a.Check() != nil || w.agents.trusts(a.Definition) != nil
		})
	}
	switch {
	case recipe.Agent != nil:
		return recipe.Agent.build(r, w)
	case recipe.Swarm != nil:
		return recipe.Swarm.build(r, w)
	case recipe.Script != nil:
		return recipe.Script.build(r, w)
	case recipe.Desk:
		w.Name, w.SharedTree, w.Workflow = "mcp", true, recipe.desk
		if r.isLater {
			w.Workflow = compose.Func(w.finishCalls)
		}
		return nil
	}
	return runner.Refusef("the run is of a kind that needs a newer combo")
}

func (recipe *AgentRecipe) build(r *Run, w *jobWork) error {
	a, err := w.agents.get(recipe.Name)
	if err != nil {
		return err
	}
	if recipe.Schema != "" {
		if a.Answer, err = compose.Schema([]byte(recipe.Schema)); err != nil {
			return &runner.BadValue{What: "schema", Err: err}
		}
	}
	w.Name, w.Workflow = "agent "+recipe.Name, a
	if recipe.Session == "" {
		return nil
	}
	w.Workflow = Session{Key: recipe.Session, Agent: a}
	// The turn checks this too, but by then there is a failed run, which no resume could mend.
	if owner := rundir.SessionAgent(r.project.Root, recipe.Session); owner != "" {
		return checkOwner(recipe.Session, owner, a.Definition.Name)
	}
	return nil
}

// build has every action on the board journaled, and all but the reads shown.
func (recipe *SwarmRecipe) build(r *Run, w *jobWork) error {
	members, err := w.agents.getAll(recipe.Members)
	announce := func(notice swarm.Notice) {
		shown := notice.String()
		if notice.Action == swarm.Read {
			shown = ""
		}
		r.Note("board", notice.Member, shown, notice)
	}
	w.Name = "swarm"
	w.Workflow = swarm.Swarm{
		Members: members, Rounds: recipe.Rounds, Claims: recipe.Claims, Hold: recipe.Hold, Agree: recipe.Agree, Announce: announce,
	}
	return err
}

func (recipe *ScriptRecipe) build(r *Run, w *jobWork) error {
	if len(r.options.Engine) == 0 {
		return runner.Refusef("a script needs an engine: see launch.Options.Engine")
	}
	if r.isLater {
		text, err := r.Dir.Program()
		if err != nil {
			return err
		}
		recipe.file = source.NewFile(recipe.Path, text)
	}
	s, err := script.Parse(recipe.file)
	if err != nil {
		return err
	}
	note := func(kind, text string) {
		shown := text
		if kind == "phase" {
			shown = "── " + text
		}
		r.Note(kind, "", shown, text)
	}
	w.Name, w.SharedTree = s.Name, true
	w.Workflow = compose.Func(func(ctx context.Context, scope *compose.Scope, args string) compose.Result {
		result := s.Run(ctx, script.Options{
			Engine: r.options.Engine, Scope: scope, Profile: w.agents.discover, Args: json.RawMessage(args), Cwd: r.Dir.WorkDir(), Note: note,
		})
		w.script = &result
		return result.Result
	})
	return nil
}
