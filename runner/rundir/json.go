package rundir

import (
	"github.com/combo-flows/combo/faults/durable"
	"github.com/combo-flows/combo/faults/source"
)

func replaceJSON(path string, value any) error {
	data, err := source.JSON(value, "  ")
	if err != nil {
		return err
	}
	return durable.Replace(path, data, 0o600)
}
