package agent_test

import (
	"testing"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/runner/agent"
)

func TestEachModelGivesWayOnlyToAStrongerOne(t *testing.T) {
	a := &catalog.Agent{Model: "p/own"}
	models := agent.Models{Run: "p/run", Node: "p/node", Flow: "p/flow", Parent: "p/parent", Default: "p/default"}
	for _, strongest := range []*string{&models.Run, &models.Node, &models.Flow, &a.Model, &models.Parent, &models.Default} {
		if got := models.For(a); got != *strongest {
			t.Errorf("got %q, want %q", got, *strongest)
		}
		*strongest = ""
	}
}

func TestACLITakesOnlyAModelThatItCanRun(t *testing.T) {
	for want, models := range map[string]agent.Models{
		"":               {Run: "openai/run", Node: "openai/node", Flow: "flow", Parent: "anthropic/parent", Default: "anthropic/default"},
		"anthropic/run":  {Run: "anthropic/run", Node: "node"},
		"node":           {Run: "openai/run", Node: "node"},
		"anthropic/flow": {Run: "openai/run", Flow: "anthropic/flow"},
	} {
		if got := models.For(&catalog.Agent{Backend: catalog.Claude}); got != want {
			t.Errorf("%+v gives %q, want %q", models, got, want)
		}
	}
}
