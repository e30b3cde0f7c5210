package styled

import (
	"fmt"
	"strings"
)

// FirstOf writes the first of some names, and counts the rest.
func FirstOf(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
