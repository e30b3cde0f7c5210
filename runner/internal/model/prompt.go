package model

import (
	"fmt"
	"strings"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/runner/agent"
)

// SystemPrompt returns that of an agent working in dir. It holds nothing that changes between requests, such as
// the time, so that prompt caches hit.
func SystemPrompt(a *catalog.Agent, dir string) string {
	var parts []string
	if a.Prompt != "" {
		parts = append(parts, a.Prompt)
	}
	if len(a.Skills) > 0 {
		lines := []string{"You have these skills. When one fits the work, read its file first; the paths in it start from its folder."}
		for _, skill := range a.Skills {
			lines = append(lines, fmt.Sprintf("- %s: %s (%s)", skill.Name, skill.Description, skill.File.Path))
		}
		parts = append(parts, strings.Join(lines, "\n"))
	}
	if dir != "" {
		parts = append(parts, "Your working directory is "+dir)
	}
	return strings.Join(append(parts, agent.LanguageRule), "\n\n")
}

// callReminder is the one more request of a typed turn that ended in prose. Not every server obeys `tool_choice`.
func callReminder(tool string) string {
	return fmt.Sprintf("Prose does not count as an answer here. Call the `%s` tool now, with your answer as its arguments.", tool)
}
