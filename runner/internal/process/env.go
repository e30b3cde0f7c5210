package process

import (
	"os"
	"slices"
	"strings"
)

// shortestSecret keeps a placeholder key, such as "none", from hiding unrelated variables.
const shortestSecret = 16

// scrub removes from an environment the secrets, under whatever name they also
// stand, and what describes another command's repository or check.
func (r *Runner) scrub(env []string) []string {
	var keys []string
	for _, name := range r.Secrets {
		if key := os.Getenv(name); len(key) >= shortestSecret {
			keys = append(keys, key)
		}
	}
	env = slices.DeleteFunc(env, func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return belongsToCaller(name) ||
			slices.ContainsFunc(r.Secrets, func(secret string) bool { return strings.EqualFold(secret, name) }) ||
			slices.ContainsFunc(keys, func(key string) bool { return strings.Contains(value, key) })
	})
	if r.Records != "" {
		env = append(env, r.mark())
	}
	return env
}

// belongsToCaller reports whether a variable is one that git sets for a hook, or
// that combo sets for a check. Inherited, it would point a child at the wrong tree.
func belongsToCaller(name string) bool {
	switch name {
	case "GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
		"GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_INTERNAL_SUPER_PREFIX", "GIT_CONFIG", "GIT_CONFIG_PARAMETERS",
		"GIT_AUTHOR_DATE", "GIT_REFLOG_ACTION", "GIT_EXTERNAL_DIFF", "GIT_DIFF_OPTS",
		"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
		"COMBO_ROOT", "COMBO_INPUT", "COMBO_INPUT_FILE", "COMBO_ITEM", "COMBO_ITEM_FILE":
		return true
	}
	return false
}
