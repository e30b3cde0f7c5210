package git

import (
	"context"
	"strings"
)

// staged returns what the index holds at each path.
func (t tree) staged(ctx context.Context) (map[string]version, error) {
	out, err := t.git(ctx, "ls-files", "-z", "--stage")
	versions := map[string]version{}
	for _, record := range records(out) {
		entry, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(entry)
		versions[name] = versionOf(fields[0], fields[1])
	}
	return versions, err
}

// setInIndex gives each path its version after a change. No file is read or written.
func (t tree) setInIndex(ctx context.Context, changes []change) error {
	var removed, added []string
	for _, c := range changes {
		if c.After.ID == "" {
			removed = append(removed, c.Path)
		} else {
			added = append(added, c.After.Mode+" "+c.After.ID+"\t"+c.Path)
		}
	}
	// Removals go first, since a file may take the place of a folder.
	anyID := t.repo.objectID("blob", nil)
	for i, name := range removed {
		removed[i] = "0 " + anyID + "\t" + name
	}
	return t.updateIndex(ctx, append(removed, added...), "--index-info")
}
