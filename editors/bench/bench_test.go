// Package bench times combo-ls beside @actions/languageserver, the language
// server for GitHub Actions workflows, on files of equal length. The flow's project has 2,000 past runs:
//
//	go test ./editors/bench -bench . -benchtime 15x
//
// It needs Node.js and npm, and installs the peer on first use. The two servers
// take turns, each figure is a median, and "times" is the peer's figure divided
// by that of combo-ls. "lenses" is the wait for the first lenses, which read those runs.
// Memory is the peak resident size, read on Linux only.
package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/combo-flows/combo/editors/internal/rig"
)

// editsPerStart is enough for most of them to meet a peer that Node.js has already optimised.
const editsPerStart = 30

func BenchmarkSideBySide(b *testing.B) {
	programs := rig.Programs(b)
	server, peer := []string{filepath.Join(programs, "combo-ls"), "--stdio"}, peerCommand(b)
	for _, lines := range []int{100, 2000} {
		b.Run(fmt.Sprintf("lines=%d", lines), func(b *testing.B) {
			flow := newSubject(b, server, ".pi/flows/pipeline.md", "markdown", flowOf(lines))
			addPastRuns(b, filepath.Join(programs, "combo"), flow)
			workflow := newSubject(b, peer, ".github/workflows/pipeline.yml", "yaml", workflowOf(lines))
			var ours, theirs samples
			for b.Loop() {
				ours.take(b, flow)
				theirs.take(b, workflow)
			}
			b.ReportMetric(0, "ns/op")
			report(b, "start", "ms", ours.start, theirs.start)
			b.ReportMetric(median(ours.lenses), "lenses-combo-ms")
			report(b, "edit", "ms", ours.edit, theirs.edit)
			report(b, "memory", "MB", ours.memory, theirs.memory)
		})
	}
}

func peerCommand(b *testing.B) []string {
	script, err := filepath.Abs("node_modules/@actions/languageserver/bin/actions-languageserver")
	must(b, err)
	if _, err := os.Stat(script); err != nil {
		rig.Run(b, exec.CommandContext(b.Context(), rig.Need(b, "npm"), "ci", "--ignore-scripts"))
	}
	return []string{rig.Need(b, "node"), script, "--stdio"}
}

type samples struct{ start, lenses, edit, memory []float64 }

func (s *samples) take(b *testing.B, of subject) {
	var c *client
	s.start = append(s.start, milliseconds(func() { c = open(b, of) }))
	defer c.stop()
	if of.language == "markdown" {
		s.lenses = append(s.lenses, milliseconds(c.awaitLastRun))
	}
	for range editsPerStart {
		s.edit = append(s.edit, milliseconds(c.edit))
	}
	s.memory = append(s.memory, c.peakMegabytes())
}

func milliseconds(work func()) float64 {
	began := time.Now()
	work()
	return time.Since(began).Seconds() * 1000
}

func report(b *testing.B, what, unit string, ours, theirs []float64) {
	if median(ours) > 0 {
		b.ReportMetric(median(ours), what+"-combo-"+unit)
		b.ReportMetric(median(theirs), what+"-peer-"+unit)
		b.ReportMetric(median(theirs)/median(ours), what+"-times")
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
