package rundir

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/combo-flows/combo/runner/journal"
)

func TestAWriterWarnsThenRefusesWhatAReaderWould(t *testing.T) {
	d := &Dir{Path: t.TempDir()}
	if err := os.WriteFile(d.join(journalFile), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	w, err := d.Lock()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = w.Close() }()
	items := make([]any, 20_000)
	for i := range items {
		items[i] = map[string]any{}
	}
	written, warned := 0, 0
	for ; err == nil; written++ {
		if w.Room(nil) != nil {
			warned++
		}
		err = w.Append(&journal.MapItems{Path: fmt.Sprint(written), Items: items})
	}
	if !errors.As(err, new(*journal.TooLarge)) || warned < 2 {
		t.Fatalf("after %d entries and %d warnings: %v", written, warned, err)
	}
	if entries, err := d.Entries(); err != nil || len(entries) != written-1 {
		t.Errorf("read %d of %d entries: %v", len(entries), written-1, err)
	}
}
