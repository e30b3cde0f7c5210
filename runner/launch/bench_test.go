package launch_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/combo-flows/combo/runner/launch"
)

const visits = 1000

func startMap(b *testing.B, concurrency int) *launch.Run {
	b.Helper()
	p := open(b, map[string]string{".pi/flows/f.md": fmt.Sprintf(`---
name: f
description: d
input: [string]
nodes:
  - { id: each, map-from: input, max: %d, concurrency: %d, do: [{ id: work, agent: scout, reads: [item] }] }
---
## work
Work.
`, visits, concurrency)})
	options := onInstant()
	options.Concurrency = concurrency
	return must(launch.Start(b.Context(), p, launch.Request{Flow: "f", Input: slices.Repeat([]any{"an item"}, visits), Options: options}))
}

func perVisit(b *testing.B, spent time.Duration, unit string) {
	b.ReportMetric(float64(spent.Microseconds())/float64(b.N*visits), unit)
}

// BenchmarkJournaledVisit times visits one after another, and then their disk writes alone.
func BenchmarkJournaledVisit(b *testing.B) {
	var whole, disk time.Duration
	for b.Loop() {
		run := startMap(b, 1)
		began := time.Now()
		must(run.Walk(b.Context(), nil))
		whole += time.Since(began)
		disk += rewrite(run.Dir.Path, b.TempDir(), int(run.Flushes()))
	}
	perVisit(b, whole, "µs/visit")
	perVisit(b, disk, "disk-µs/visit")
	perVisit(b, whole-disk, "beyond-µs/visit")
}

// rewrite writes a run's journal and transcripts again, a line at a time and with as many flushes, and times that.
func rewrite(from, to string, flushes int) time.Duration {
	lines := func(path string) [][]byte { return slices.Collect(bytes.Lines(must(os.ReadFile(path)))) }
	create := func(name string, lines [][]byte) *os.File {
		file := must(os.OpenFile(filepath.Join(to, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))
		for _, line := range lines {
			must(file.Write(line))
		}
		return file
	}
	facts, conversation := lines(filepath.Join(from, "journal.jsonl")), lines(filepath.Join(from, "transcripts", "scout#1.jsonl"))
	folder, journal := must(os.Open(to)), create("journal", nil)
	defer folder.Close()
	defer journal.Close()
	began := time.Now()
	for i := range visits {
		transcript := create(fmt.Sprint(i), conversation)
		_, _, _ = transcript.Sync(), folder.Sync(), transcript.Close()
		for n := i * len(facts) / visits; n < (i+1)*len(facts)/visits; n++ {
			must(journal.Write(facts[n]))
			if (n+1)*flushes/len(facts) > n*flushes/len(facts) {
				_ = journal.Sync()
			}
		}
	}
	return time.Since(began)
}

// BenchmarkSharedSyncs counts the journal's flushes.
func BenchmarkSharedSyncs(b *testing.B) {
	for _, concurrency := range []int{1, 12, 200} {
		b.Run(fmt.Sprint("concurrency=", concurrency), func(b *testing.B) {
			var whole time.Duration
			var flushes int64
			for b.Loop() {
				run := startMap(b, concurrency)
				began := time.Now()
				must(run.Walk(b.Context(), nil))
				whole, flushes = whole+time.Since(began), flushes+run.Flushes()
			}
			perVisit(b, whole, "µs/visit")
			b.ReportMetric(float64(flushes)/float64(b.N*visits), "flushes/visit")
		})
	}
}
